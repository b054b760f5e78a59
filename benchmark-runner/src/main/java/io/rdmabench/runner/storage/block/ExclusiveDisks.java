package io.rdmabench.runner.storage.block;

import io.rdmabench.runner.ffm.linux.BlockDevices;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * The disks that a test holds open with O_EXCL, so that nothing on this host can mount or claim
 * them.
 */
final class ExclusiveDisks implements AutoCloseable {
  private final Path devices;
  private final Function<Path, BlockDevices.OpenResult> open;
  private final Map<String, BlockDevices.ExclusiveHandle> held = new HashMap<>();
  private boolean closed;

  ExclusiveDisks(Path devices, Function<Path, BlockDevices.OpenResult> open) {
    this.devices = devices;
    this.open = open;
  }

  /** Opens a disk, and returns false if it is busy. It may block, so any thread may call it. */
  boolean hold(String disk) {
    if (holds(disk)) {
      return true;
    }
    BlockDevices.OpenResult opening = open.apply(devices.resolve(disk));
    if (opening instanceof BlockDevices.ExclusiveHandle exclusive) {
      keep(disk, exclusive);
    }
    return opening != BlockDevices.OpenFailure.BUSY;
  }

  synchronized boolean holds(String disk) {
    return held.containsKey(disk);
  }

  /**
   * Keeps the descriptor, or closes it if an open that timed out has returned after the test ended.
   */
  private synchronized void keep(String disk, BlockDevices.ExclusiveHandle exclusive) {
    if (closed) {
      exclusive.close();
    } else {
      held.put(disk, exclusive);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    held.values().forEach(BlockDevices.ExclusiveHandle::close);
    held.clear();
  }
}
