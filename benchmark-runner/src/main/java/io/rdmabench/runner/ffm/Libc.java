package io.rdmabench.runner.ffm;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * The few C library calls that Java has no API for. Constants are from fcntl.h, sys/mman.h,
 * sys/socket.h and poll.h.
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
  static final int O_RDONLY = 0;
  static final int O_NONBLOCK = 0x800;
  static final int O_CLOEXEC = 0x80000;
  static final int SOCK_CLOEXEC = 0x80000;

  private static final int CPU_SET_BYTES = 1024;

  private Libc() {}

  /** Returns the CPUs that the calling thread may run on. */
  public static BitSet getAffinity() {
    try (var scope = new NativeScope()) {
      long mask = scope.allocate(CPU_SET_BYTES);
      LIBRARY.callChecked("sched_getaffinity", 0, CPU_SET_BYTES, mask);
      return BitSet.valueOf(NativeMemory.bytesAt(mask, CPU_SET_BYTES));
    }
  }

  /** Binds the calling thread, and the threads that it starts, to these CPUs. */
  public static void setAffinity(BitSet cpus) {
    try (var scope = new NativeScope()) {
      long mask = scope.copyOf(Arrays.copyOf(cpus.toByteArray(), CPU_SET_BYTES));
      LIBRARY.callChecked("sched_setaffinity", 0, CPU_SET_BYTES, mask);
    }
  }

  /** Opens a file read-only and non-blocking, and returns its descriptor or the negated errno. */
  public static int open(String path, int extraFlags) {
    try (var scope = new NativeScope()) {
      int flags = O_RDONLY | O_NONBLOCK | O_CLOEXEC | extraFlags;
      int descriptor = (int) LIBRARY.call("open", scope.copyOf(path.getBytes(UTF_8)), flags);
      return descriptor < 0 ? -Downcalls.errno() : descriptor;
    }
  }

  /** Opens a socket, which the scope will close. */
  public static int socket(NativeScope scope, int family, int type, int protocol) {
    int descriptor = (int) LIBRARY.call("socket", family, type | SOCK_CLOEXEC, protocol);
    if (descriptor < 0) {
      throw Errno.failure("socket", Downcalls.errno());
    }
    scope.onClose(() -> LIBRARY.call("close", descriptor));
    return descriptor;
  }

  /** Opens an eventfd, which the scope will close. Writing to it wakes a thread that polls it. */
  public static int eventDescriptor(NativeScope scope) {
    int descriptor = (int) LIBRARY.call("eventfd", 0, O_CLOEXEC);
    if (descriptor < 0) {
      throw Errno.failure("eventfd", Downcalls.errno());
    }
    scope.onClose(() -> LIBRARY.call("close", descriptor));
    return descriptor;
  }

  /**
   * Sleeps until one of these descriptors is readable or has an error.
   *
   * @param timeoutMillis negative for no limit
   */
  public static void awaitAny(List<Integer> descriptors, int timeoutMillis) {
    try (var scope = new NativeScope()) {
      long requests = scope.allocate((long) descriptors.size() * PollFd.BYTES);
      for (int i = 0; i < descriptors.size(); i++) {
        long request = requests + (long) i * PollFd.BYTES;
        PollFd.FD.set(request, descriptors.get(i));
        PollFd.EVENTS.set(request, POLLIN);
      }
      LIBRARY.call("poll", requests, descriptors.size(), timeoutMillis);
    }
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

    public static Duration longestWait() {
      return Duration.ofMillis(WAIT_MILLIS);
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
