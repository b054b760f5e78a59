package io.rdmabench.runner.ffm.verbs;

import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.Downcalls;
import io.rdmabench.runner.ffm.Errno;
import io.rdmabench.runner.ffm.Libc;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import java.util.Objects;

/**
 * A buffer in host memory. Its pages are faulted in at allocation, which puts them on the calling
 * thread's NUMA node.
 */
public record HostBuffer(long address, long bytes) implements MessageBuffer {
  private static final long MAP_FAILED = -1;

  public static HostBuffer allocate(NativeScope scope, long bytes, boolean hugePages) {
    int pageSize =
        hugePages
            ? Libc.MAP_HUGETLB
                | (Long.numberOfTrailingZeros(Workload.HUGE_PAGE_BYTES) << Libc.MAP_HUGE_SHIFT)
            : 0;
    int flags = Libc.MAP_PRIVATE | Libc.MAP_ANONYMOUS | Libc.MAP_POPULATE | pageSize;
    long address =
        Libc.LIBRARY.call("mmap", 0, bytes, Libc.PROT_READ | Libc.PROT_WRITE, flags, -1, 0);
    if (address == MAP_FAILED) {
      throw MeasurementException.setup(
          "%s of %s could not be allocated: %s."
              .formatted(
                  Sizes.format(bytes),
                  hugePages ? "huge pages" : "memory",
                  Errno.describe(Downcalls.errno())),
          hugePages
              ? "Reserve %d more 2 MiB pages (sysctl vm.nr_hugepages), or leave memory.hugePages out."
                  .formatted(bytes / Workload.HUGE_PAGE_BYTES)
              : "Use smaller messages or fewer queue pairs.");
    }
    scope.onClose(() -> Libc.LIBRARY.call("munmap", address, bytes));
    return new HostBuffer(address, bytes);
  }

  /** Reads a byte that the card may be writing. */
  public byte getAcquire(long offset) {
    return NativeMemory.byteAcquire(address + offset);
  }

  public void setRelease(long offset, byte value) {
    NativeMemory.setByteRelease(address + offset, value);
  }

  @Override
  public void write(long offset, byte[] from, int length) {
    NativeMemory.write(address + Objects.checkFromIndexSize(offset, length, bytes), from, length);
  }

  @Override
  public void read(long offset, byte[] into, int length) {
    NativeMemory.read(address + Objects.checkFromIndexSize(offset, length, bytes), into, length);
  }

  @Override
  public long register(ProtectionDomain pd, int access) {
    return pd.regMrAt(address, bytes, access);
  }
}
