package io.rdmabench.runner.engine.tcp;

import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.host.port.PortAddresses;
import io.rdmabench.runner.host.system.SystemFiles;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.List;
import java.util.stream.Stream;

/**
 * The network interface that holds a port's address.
 *
 * @param othersInSubnet the host's other interfaces in its subnet, if Linux may take its packets on
 *     those
 */
record TcpInterface(InetAddress address, String name, int mtuBytes, List<String> othersInSubnet) {
  private static final String IPV4_SETTINGS = "proc/sys/net/ipv4/conf/";

  static TcpInterface of(Endpoint end) {
    if (end.address() == null) {
      throw MeasurementException.setup(
          "The port has no IP address that the runner can use, other than a link-local one.",
          "Give its interface an address, or leave the TCP tests out. On InfiniBand, that is the"
              + " IPoIB interface, which needs the module ib_ipoib. In a pod, use the host's"
              + " network, or give the rail an attachment.");
    }
    InetAddress address = InetAddress.ofLiteral(end.address());
    IpAddress own = PortAddresses.find(address).orElseThrow(() -> gone(end));
    try {
      NetworkInterface found = NetworkInterface.getByName(own.networkInterface());
      if (found == null) {
        throw gone(end);
      }
      return new TcpInterface(address, found.getName(), found.getMTU(), othersInSubnetOf(own));
    } catch (SocketException e) {
      throw gone(end);
    }
  }

  /**
   * Such an interface answers ARP for our address by default. With a strict filter on the reverse
   * path, its route also makes Linux drop what comes in on ours.
   */
  private static List<String> othersInSubnetOf(IpAddress own) throws SocketException {
    boolean isStrict = setting(own.networkInterface(), "rp_filter") == 1;
    return NetworkInterface.networkInterfaces()
        .filter(
            other ->
                own.address() instanceof Inet4Address
                    && !other.getName().equals(own.networkInterface()))
        .filter(
            other ->
                other.getInterfaceAddresses().stream()
                    .map(each -> IpAddress.text(each.getAddress().getAddress()))
                    .anyMatch(
                        text ->
                            own.sharesSubnetWith(
                                new IpAddress(text, own.prefixLength(), other.getName()))))
        .map(NetworkInterface::getName)
        .filter(other -> isStrict || setting(other, "arp_ignore") == 0)
        .sorted()
        .toList();
  }

  /** The kernel takes the higher of an interface's value and that for all. */
  private static long setting(String networkInterface, String name) {
    return Stream.of("all", networkInterface)
        .mapToLong(each -> SystemFiles.LIVE.count(IPV4_SETTINGS + each + "/" + name).orElse(0L))
        .max()
        .orElseThrow();
  }

  private static MeasurementException gone(Endpoint end) {
    return MeasurementException.setup(
        "No interface of the runner's network has the port's address, %s.".formatted(end.address()),
        "Check that the address has not gone or moved. In a pod, use the host's network, or give"
            + " the rail an attachment.");
  }
}
