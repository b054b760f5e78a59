package io.rdmabench.runner.ffm.linux;

import io.rdmabench.model.host.IpAddress;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.Struct;
import io.rdmabench.runner.ffm.StructField;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** What IPv4 and IPv6 sockets share, from sys/socket.h and netinet/in.h. */
public final class InetSockets {
  static final int AF_INET = 2;
  static final int AF_INET6 = 10;
  static final int SOCK_DGRAM = 2;
  static final int SOL_SOCKET = 1;
  static final int SO_BINDTODEVICE = 25;

  private InetSockets() {}

  @Struct("sockaddr_in")
  interface SockaddrIn {
    StructField FAMILY = new StructField("sin_family", 0, 2);
    StructField PORT = new StructField("sin_port", 2, 2);
    StructField ADDRESS = new StructField("sin_addr", 4, 4);
  }

  @Struct("sockaddr_in6")
  interface SockaddrIn6 {
    int BYTES = 28;
    StructField FLOW_INFO = new StructField("sin6_flowinfo", 4, 4);
    StructField ADDRESS = new StructField("sin6_addr", 8, 16);
  }

  static int familyOf(InetSocketAddress address) {
    return address.getAddress() instanceof Inet6Address ? AF_INET6 : AF_INET;
  }

  /**
   * Returns a struct with room for either family. The two have their first two fields in common.
   */
  public static long sockaddr(NativeScope scope, InetSocketAddress address, int flowLabel) {
    long struct = scope.allocate(SockaddrIn6.BYTES);
    SockaddrIn.FAMILY.set(struct, familyOf(address));
    SockaddrIn.PORT.set(struct, Short.reverseBytes((short) address.getPort()));
    if (familyOf(address) == AF_INET6) {
      SockaddrIn6.FLOW_INFO.set(struct, Integer.reverseBytes(flowLabel));
    }
    byte[] bytes = address.getAddress().getAddress();
    NativeMemory.write(addressFieldOf(struct).addressIn(struct), bytes, bytes.length);
    return struct;
  }

  static InetAddress addressIn(long sockaddr) {
    StructField field = addressFieldOf(sockaddr);
    return InetAddress.ofLiteral(
        IpAddress.text(NativeMemory.bytesAt(field.addressIn(sockaddr), field.sizeBytes())));
  }

  private static StructField addressFieldOf(long sockaddr) {
    return SockaddrIn.FAMILY.get(sockaddr) == AF_INET6 ? SockaddrIn6.ADDRESS : SockaddrIn.ADDRESS;
  }
}
