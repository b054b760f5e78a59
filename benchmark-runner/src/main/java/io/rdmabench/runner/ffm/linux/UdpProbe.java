package io.rdmabench.runner.ffm.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.model.host.IpAddress;
import io.rdmabench.runner.ffm.Downcalls;
import io.rdmabench.runner.ffm.Errno;
import io.rdmabench.runner.ffm.Libc;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.Struct;
import io.rdmabench.runner.ffm.StructField;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A UDP datagram that is sent for the ICMP error that it brings. It needs no privilege. Constants
 * are from netinet/in.h, linux/in6.h, linux/errqueue.h, linux/icmp.h and linux/icmpv6.h.
 *
 * @param from with port 0 for any port
 * @param flowLabel that of the IPv6 header, which routers may hash; 0 for any
 */
public record UdpProbe(
    String networkInterface,
    InetSocketAddress from,
    InetSocketAddress to,
    int trafficClass,
    int flowLabel) {
  static final int IPPROTO_IP = 0;
  static final int IP_TOS = 1;
  static final int IP_TTL = 2;
  static final int IP_RECVERR = 11;
  static final int IPPROTO_IPV6 = 41;
  static final int IPV6_UNICAST_HOPS = 16;
  static final int IPV6_RECVERR = 25;
  static final int IPV6_FLOWINFO_SEND = 33;
  static final int IPV6_TCLASS = 67;
  static final int MSG_ERRQUEUE = 0x2000;
  static final int SO_EE_ORIGIN_ICMP = 2;
  static final int SO_EE_ORIGIN_ICMP6 = 3;
  static final int ICMP_TIME_EXCEEDED = 11;
  static final int ICMPV6_TIME_EXCEED = 3;
  static final int ECONNREFUSED = 111;

  private static final int CONTROL_BYTES = 256;

  @Struct("iovec")
  interface Iovec {
    int BYTES = 16;
    StructField BASE = new StructField("iov_base", 0, 8);
    StructField LENGTH = new StructField("iov_len", 8, 8);
  }

  @Struct("msghdr")
  interface MsgHdr {
    int BYTES = 56;
    StructField VECTOR = new StructField("msg_iov", 16, 8);
    StructField VECTOR_COUNT = new StructField("msg_iovlen", 24, 8);
    StructField CONTROL = new StructField("msg_control", 32, 8);
    StructField CONTROL_LENGTH = new StructField("msg_controllen", 40, 8);
  }

  @Struct("cmsghdr")
  interface CmsgHdr {
    int BYTES = 16;
  }

  @Struct("sock_extended_err")
  interface SockExtendedErr {
    int BYTES = 16;
    StructField ERRNO = new StructField("ee_errno", 0, 4);
    StructField ORIGIN = new StructField("ee_origin", 4, 1);
    StructField TYPE = new StructField("ee_type", 5, 1);
  }

  /** An ICMP error, and the address that it came from. */
  public record Answer(Kind kind, String address) {
    /** What became of the datagram. */
    public enum Kind {
      Expired,
      Arrived,
      Unreachable
    }
  }

  /** Sends it with this time to live, and waits for the answer. */
  public Optional<Answer> send(int ttl, Duration timeout) {
    try (var scope = new NativeScope()) {
      int socket = open(scope, ttl);
      long payload = scope.copyOf(new byte[] {(byte) ttl});
      long target = InetSockets.sockaddr(scope, to, flowLabel);
      if (Libc.LIBRARY.call("sendto", socket, payload, 1, 0, target, InetSockets.SockaddrIn6.BYTES)
          < 0) {
        throw Errno.failure("sendto", Downcalls.errno());
      }
      Libc.awaitAny(List.of(socket), (int) timeout.toMillis());
      return receive(scope, socket, ttl);
    }
  }

  private int open(NativeScope scope, int ttl) {
    int socket = Libc.socket(scope, InetSockets.familyOf(to), InetSockets.SOCK_DGRAM, 0);
    Map<Integer, Integer> options =
        isIpv6()
            ? Map.of(
                IPV6_RECVERR,
                1,
                IPV6_UNICAST_HOPS,
                ttl,
                IPV6_TCLASS,
                trafficClass,
                IPV6_FLOWINFO_SEND,
                1)
            : Map.of(IP_RECVERR, 1, IP_TTL, ttl, IP_TOS, trafficClass);
    int level = isIpv6() ? IPPROTO_IPV6 : IPPROTO_IP;
    long value = scope.allocate(Long.BYTES);
    options.forEach(
        (option, setting) -> {
          NativeMemory.setLong(value, setting);
          Libc.LIBRARY.callChecked("setsockopt", socket, level, option, value, Integer.BYTES);
        });
    // The source address alone does not keep it from leaving by another rail.
    byte[] name = networkInterface.getBytes(UTF_8);
    Libc.LIBRARY.callChecked(
        "setsockopt",
        socket,
        InetSockets.SOL_SOCKET,
        InetSockets.SO_BINDTODEVICE,
        scope.copyOf(name),
        name.length);
    Libc.LIBRARY.callChecked(
        "bind", socket, InetSockets.sockaddr(scope, from, 0), InetSockets.SockaddrIn6.BYTES);
    return socket;
  }

  private Optional<Answer> receive(NativeScope scope, int socket, int ttl) {
    long quoted = scope.allocate(1);
    long vector = scope.allocate(Iovec.BYTES);
    Iovec.BASE.set(vector, quoted);
    Iovec.LENGTH.set(vector, 1);
    long control = scope.allocate(CONTROL_BYTES);
    long message = scope.allocate(MsgHdr.BYTES);
    MsgHdr.VECTOR.set(message, vector);
    MsgHdr.VECTOR_COUNT.set(message, 1);
    MsgHdr.CONTROL.set(message, control);
    MsgHdr.CONTROL_LENGTH.set(message, CONTROL_BYTES);
    long quotedBytes = Libc.LIBRARY.call("recvmsg", socket, message, MSG_ERRQUEUE);
    // Most routers quote the payload, which tells a late answer to an earlier probe.
    boolean isLate = quotedBytes > 0 && NativeMemory.byteAcquire(quoted) != ttl;
    long error = control + CmsgHdr.BYTES;
    int origin = isIpv6() ? SO_EE_ORIGIN_ICMP6 : SO_EE_ORIGIN_ICMP;
    return quotedBytes < 0 || isLate || SockExtendedErr.ORIGIN.get(error) != origin
        ? Optional.empty()
        : Optional.of(answerIn(error));
  }

  private Answer answerIn(long error) {
    byte[] sender = InetSockets.addressIn(error + SockExtendedErr.BYTES).getAddress();
    String address = IpAddress.text(sender);
    // A firewall on the target may give another error than that of a closed port.
    if (SockExtendedErr.ERRNO.get(error) == ECONNREFUSED
        || Arrays.equals(sender, to.getAddress().getAddress())) {
      return new Answer(Answer.Kind.Arrived, address);
    }
    int expired = isIpv6() ? ICMPV6_TIME_EXCEED : ICMP_TIME_EXCEEDED;
    boolean hasExpired = SockExtendedErr.TYPE.get(error) == expired;
    return new Answer(hasExpired ? Answer.Kind.Expired : Answer.Kind.Unreachable, address);
  }

  private boolean isIpv6() {
    return to.getAddress() instanceof Inet6Address;
  }
}
