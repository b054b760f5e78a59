package io.rdmabench.runner.ffm;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;

/**
 * The few C library calls that Java has no API for. Constants are from fcntl.h, sys/mman.h and
 * poll.h.
 */
public final class Libc {
  public static final NativeLibrary LIBRARY =
      new NativeLibrary("libc.so.6", "rdmabench needs a Linux with glibc.");

  public static final int PROT_READ = 1;
  public static final int PROT_WRITE = 2;
  public static final int MAP_PRIVATE = 2;
  public static final int MAP_ANONYMOUS = 0x20;
  public static final int MAP_POPULATE = 0x8000;
  public static final int MAP_HUGETLB = 0x40000;
  public static final int MAP_HUGE_SHIFT = 26;
  static final int POLLIN = 1;

  private static final int CPU_SET_WORDS = 128;

  private Libc() {}

  /** Returns the CPUs that the calling thread may run on. */
  public static BitSet getAffinity() {
    try (var scope = new NativeScope()) {
      byte[] mask = new byte[CPU_SET_WORDS * Long.BYTES];
      long address = scope.allocate(mask.length);
      LIBRARY.callChecked("sched_getaffinity", 0, mask.length, address);
      NativeMemory.read(address, mask, mask.length);
      return BitSet.valueOf(mask);
    }
  }

  /** Binds the calling thread, and the threads that it starts, to these CPUs. */
  public static void setAffinity(BitSet cpus) {
    try (var scope = new NativeScope()) {
      byte[] mask = Arrays.copyOf(cpus.toByteArray(), CPU_SET_WORDS * Long.BYTES);
      long address = scope.allocate(mask.length);
      NativeMemory.write(address, mask, mask.length);
      LIBRARY.callChecked("sched_setaffinity", 0, mask.length, address);
    }
  }

  /** Calls a function that returns a file descriptor, which the scope will close. */
  public static int openDescriptor(NativeScope scope, String function, long... arguments) {
    int descriptor = (int) LIBRARY.call(function, arguments);
    if (descriptor < 0) {
      throw Errno.failure(function, Downcalls.errno());
    }
    scope.onClose(() -> LIBRARY.call("close", descriptor));
    return descriptor;
  }

  /** Waits in poll(2) for a file descriptor to become readable, without allocating. */
  public static final class Poller {
    /** The timeout is short, so that a waiting thread soon notices an abort or a deadline. */
    private static final int WAIT_MILLIS = 100;

    private final MemorySegment poll = LIBRARY.symbol("poll");
    private final long request;

    public Poller(NativeScope scope, int descriptor) {
      request = scope.allocate(PollFd.BYTES);
      PollFd.FD.set(request, descriptor);
      PollFd.EVENTS.set(request, POLLIN);
    }

    public boolean awaitReadable() {
      return (int) Downcalls.withErrno(poll, request, 1, WAIT_MILLIS, 0, 0, 0) > 0;
    }
  }

  @Struct("pollfd")
  interface PollFd {
    int BYTES = 8;
    StructField FD = new StructField("fd", 0, 4);
    StructField EVENTS = new StructField("events", 4, 2);
  }
}
