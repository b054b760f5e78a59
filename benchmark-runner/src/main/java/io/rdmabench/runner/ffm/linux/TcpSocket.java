package io.rdmabench.runner.ffm.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.Downcalls;
import io.rdmabench.runner.ffm.Errno;
import io.rdmabench.runner.ffm.Libc;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * A TCP socket that never blocks. Java's own cannot be bound to an interface. Constants are from
 * sys/socket.h, netinet/tcp.h and errno.h.
 */
public final class TcpSocket implements AutoCloseable {
  static final int SOCK_STREAM = 1;
  static final int SOCK_NONBLOCK = 0x800;
  static final int SOCK_CLOEXEC = 0x80000;
  static final int SO_REUSEADDR = 2;
  static final int SO_LINGER = 13;
  static final int IPPROTO_TCP = 6;
  static final int TCP_NODELAY = 1;
  static final int MSG_NOSIGNAL = 0x4000;
  static final int SHUT_WR = 1;
  static final int EPERM = 1;
  static final int EAGAIN = 11;
  static final int EADDRINUSE = 98;
  static final int ECONNABORTED = 103;
  static final int EINPROGRESS = 115;

  private static final MemorySegment SEND = Libc.LIBRARY.symbol("send");
  private static final MemorySegment RECEIVE = Libc.LIBRARY.symbol("recv");

  final int descriptor;
  private boolean isClosed;

  /** A connection that a listener has taken, and the address that it came from. */
  public record Accepted(TcpSocket socket, InetAddress source) {}

  private TcpSocket(int descriptor) {
    this.descriptor = descriptor;
  }

  /** Returns null if the port is taken. The caller closes the socket. */
  public static @Nullable TcpSocket listen(
      InetSocketAddress own, String networkInterface, int backlog) {
    TcpSocket socket = open(own, networkInterface);
    try {
      socket.setOption(InetSockets.SOL_SOCKET, SO_REUSEADDR, 1, Integer.BYTES);
      if (socket.callWith("bind", own) == 0
          && (int) Libc.LIBRARY.call("listen", socket.descriptor, backlog) == 0) {
        return socket;
      } else if (Downcalls.errno() != EADDRINUSE) {
        throw Errno.failure("bind", Downcalls.errno());
      }
    } catch (RuntimeException e) {
      socket.close();
      throw e;
    }
    socket.close();
    return null;
  }

  /**
   * Starts to connect. Until that is done, {@link #send} moves nothing, and it throws if it fails.
   */
  public static TcpSocket connect(
      NativeScope scope, InetAddress own, String networkInterface, InetSocketAddress peer) {
    TcpSocket socket = open(peer, networkInterface);
    scope.onClose(socket::close);
    if (socket.callWith("bind", new InetSocketAddress(own, 0)) != 0) {
      throw Errno.failure("bind", Downcalls.errno());
    } else if (socket.callWith("connect", peer) != 0 && Downcalls.errno() != EINPROGRESS) {
      throw broken();
    }
    return socket;
  }

  /** Returns null if nobody waits. The caller closes the socket. */
  public @Nullable Accepted accept() {
    try (var scope = new NativeScope()) {
      long address = scope.allocate(InetSockets.SockaddrIn6.BYTES);
      long length = scope.allocate(Long.BYTES);
      NativeMemory.setLong(length, InetSockets.SockaddrIn6.BYTES);
      int accepted =
          (int)
              Libc.LIBRARY.call(
                  "accept4", descriptor, address, length, SOCK_NONBLOCK | SOCK_CLOEXEC);
      if (accepted >= 0) {
        return new Accepted(new TcpSocket(accepted), InetSockets.addressIn(address));
      } else if (Downcalls.errno() == EAGAIN || Downcalls.errno() == ECONNABORTED) {
        return null;
      }
      throw Errno.failure("accept4", Downcalls.errno());
    }
  }

  /** Sends small messages at once, and does not wait to fill a packet. */
  public void setNoDelay() {
    setOption(IPPROTO_TCP, TCP_NODELAY, 1, Integer.BYTES);
  }

  /** Returns how many bytes the kernel took, which may be 0. */
  public long send(long address, long bytes) {
    long sent = Downcalls.withErrno(SEND, descriptor, address, bytes, MSG_NOSIGNAL, 0, 0);
    return sent >= 0 ? sent : noneOrThrow();
  }

  /** Returns how many bytes came, which may be 0, or -1 after the peer's last. */
  public long receive(long address, long bytes) {
    long received = Downcalls.withErrno(RECEIVE, descriptor, address, bytes, 0, 0, 0);
    return received > 0 ? received : received == 0 ? -1 : noneOrThrow();
  }

  /** Tells the peer that nothing follows what has been sent. */
  public void finishSending() {
    if ((int) Libc.LIBRARY.call("shutdown", descriptor, SHUT_WR) != 0) {
      throw broken();
    }
  }

  /** Drops what is not yet sent, which would otherwise load the link in the next measurement. */
  @Override
  public void close() {
    if (!isClosed) {
      isClosed = true;
      // The two ints of a struct linger: on, and no time.
      trySetOption(InetSockets.SOL_SOCKET, SO_LINGER, 1, Long.BYTES);
      Libc.LIBRARY.call("close", descriptor);
    }
  }

  private static TcpSocket open(InetSocketAddress ofFamily, String networkInterface) {
    int family = InetSockets.familyOf(ofFamily);
    int descriptor =
        (int) Libc.LIBRARY.call("socket", family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0) {
      throw Errno.failure("socket", Downcalls.errno());
    }
    var socket = new TcpSocket(descriptor);
    try (var scope = new NativeScope()) {
      byte[] name = networkInterface.getBytes(UTF_8);
      int result =
          (int)
              Libc.LIBRARY.call(
                  "setsockopt",
                  descriptor,
                  InetSockets.SOL_SOCKET,
                  InetSockets.SO_BINDTODEVICE,
                  scope.copyOf(name),
                  name.length);
      int errno = Downcalls.errno();
      // Before Linux 5.7 it takes CAP_NET_RAW. Without that, the routes choose the interface.
      if (result != 0 && errno != EPERM) {
        socket.close();
        throw Errno.failure("setsockopt(SO_BINDTODEVICE)", errno);
      }
    }
    return socket;
  }

  private int callWith(String function, InetSocketAddress address) {
    try (var scope = new NativeScope()) {
      return (int)
          Libc.LIBRARY.call(
              function,
              descriptor,
              InetSockets.sockaddr(scope, address, 0),
              InetSockets.SockaddrIn6.BYTES);
    }
  }

  private void setOption(int level, int option, long value, int bytes) {
    if (!trySetOption(level, option, value, bytes)) {
      throw Errno.failure("setsockopt", Downcalls.errno());
    }
  }

  private boolean trySetOption(int level, int option, long value, int bytes) {
    try (var scope = new NativeScope()) {
      long address = scope.allocate(Long.BYTES);
      NativeMemory.setLong(address, value);
      return (int) Libc.LIBRARY.call("setsockopt", descriptor, level, option, address, bytes) == 0;
    }
  }

  private static long noneOrThrow() {
    if (Downcalls.errno() != EAGAIN) {
      throw broken();
    }
    return 0;
  }

  private static MeasurementException broken() {
    return new MeasurementException(
        Problem.Cause.Unreachable,
        "A TCP connection failed: %s.".formatted(Errno.describe(Downcalls.errno())),
        Reason.TcpUnreachable.remedy());
  }
}
