package io.rdmabench.runner.ffm.linux;

import io.rdmabench.runner.ffm.Errno;
import io.rdmabench.runner.ffm.Libc;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.Struct;
import io.rdmabench.runner.ffm.StructField;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The system calls on block devices that Java has no API for. Each may block on the device.
 * Constants are from errno.h, fcntl.h and linux/loop.h.
 */
public final class BlockDevices {
  static final int EBUSY = 16;
  static final int ENXIO = 6;

  static final int O_EXCL = 0x80;

  static final int LOOP_GET_STATUS64 = 0x4C05;

  private BlockDevices() {}

  /** The result of an exclusive open. */
  public sealed interface OpenResult {}

  /**
   * A disk opened with O_EXCL. Until it is closed, the kernel lets nobody mount the disk or a
   * partition of it, add it to a volume or pool, or open it exclusively, as mkfs does.
   */
  public record ExclusiveHandle(int descriptor) implements OpenResult {
    public void close() {
      Libc.LIBRARY.call("close", descriptor);
    }
  }

  /** Why an exclusive open failed. */
  public enum OpenFailure implements OpenResult {
    BUSY,
    GONE
  }

  public static OpenResult openExclusively(Path device) {
    int descriptor = Libc.open(device.toString(), O_EXCL);
    if (descriptor >= 0) {
      return new ExclusiveHandle(descriptor);
    }
    return switch (-descriptor) {
      case EBUSY -> OpenFailure.BUSY;
      case Errno.ENOENT, Errno.ENODEV, ENXIO -> OpenFailure.GONE;
      default -> throw Errno.failure("Opening " + device, -descriptor);
    };
  }

  /**
   * Returns the device number behind a loop device, or 0 for a plain file. The backing path in
   * sysfs is no substitute, since it may belong to another mount namespace.
   */
  public static Optional<Long> deviceUnderLoop(Path loop) {
    int descriptor = Libc.open(loop.toString(), 0);
    if (descriptor < 0) {
      return Optional.empty();
    }
    try (var scope = new NativeScope()) {
      scope.onClose(() -> Libc.LIBRARY.call("close", descriptor));
      long status = scope.allocate(LoopInfo.BYTES);
      return (int) Libc.LIBRARY.call("ioctl", descriptor, LOOP_GET_STATUS64, status) == 0
          ? Optional.of(LoopInfo.LO_RDEVICE.get(status))
          : Optional.empty();
    }
  }

  @Struct("loop_info64")
  interface LoopInfo {
    int BYTES = 232;
    StructField LO_RDEVICE = new StructField("lo_rdevice", 16, 8);
  }
}
