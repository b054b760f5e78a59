package io.rdmabench.runner.storage;

import io.rdmabench.runner.ffm.BlockDevices;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** The disks that a test holds open exclusively, so that nothing on this host can build on them. */
final class ExclusiveDisks implements AutoCloseable {
  private final Path devices;
  private final Function<Path, BlockDevices.Opening> open;
  private final Map<String, BlockDevices.Exclusive> held = new HashMap<>();
  private boolean closed;

  ExclusiveDisks(Path devices, Function<Path, BlockDevices.Opening> open) {
    this.devices = devices;
    this.open = open;
  }

  /** False if someone else has it. It may wait on the disk, so any thread may call it. */
  boolean hold(String disk) {
    if (holds(disk)) {
      return true;
    }
    BlockDevices.Opening opening = open.apply(devices.resolve(disk));
    if (opening instanceof BlockDevices.Exclusive exclusive) {
      keep(disk, exclusive);
    }
    return opening != BlockDevices.Refusal.BUSY;
  }

  synchronized boolean holds(String disk) {
    return held.containsKey(disk);
  }

  /** An open that was given up on may end after the test has. */
  private synchronized void keep(String disk, BlockDevices.Exclusive exclusive) {
    if (closed) {
      exclusive.close();
    } else {
      held.put(disk, exclusive);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    held.values().forEach(BlockDevices.Exclusive::close);
    held.clear();
  }
}
