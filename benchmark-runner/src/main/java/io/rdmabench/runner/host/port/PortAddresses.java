package io.rdmabench.runner.host.port;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.model.host.IpAddress;
import io.rdmabench.runner.ffm.verbs.VerbsDevice;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Finds the IP addresses of a port among this network namespace's. A pod may see GIDs whose
 * addresses are not its own.
 */
final class PortAddresses {
  private PortAddresses() {}

  /** Returns the addresses of a RoCE port, whose GIDs are IP addresses. */
  static List<IpAddress> matching(List<VerbsDevice.GidEntry> gids) {
    Set<String> values = gids.stream().map(slot -> slot.gid().value()).collect(toSet());
    return on(_ -> true).stream().filter(address -> values.contains(address.value())).toList();
  }

  /** Returns the addresses of an iWARP port, whose single GID only identifies an interface. */
  static List<IpAddress> onInterfacesOf(List<VerbsDevice.GidEntry> gids) {
    return on(
        candidate -> gids.stream().anyMatch(slot -> slot.interfaceIndex() == candidate.getIndex()));
  }

  static List<IpAddress> onInterfaces(List<String> names) {
    return names.isEmpty() ? List.of() : on(candidate -> names.contains(candidate.getName()));
  }

  private static List<IpAddress> on(Predicate<NetworkInterface> wanted) {
    try {
      return NetworkInterface.networkInterfaces()
          .filter(wanted)
          .flatMap(
              found ->
                  found.getInterfaceAddresses().stream()
                      .map(
                          address ->
                              new IpAddress(
                                  IpAddress.text(address.getAddress().getAddress()),
                                  address.getNetworkPrefixLength(),
                                  found.getName())))
          .toList();
    } catch (SocketException noInterfaces) {
      return List.of();
    }
  }
}
