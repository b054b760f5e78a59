package io.rdmabench.runner.host.port;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.model.host.IpAddress;
import io.rdmabench.runner.ffm.verbs.VerbsDevice;
import java.net.InetAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Finds the IP addresses of a port among this network namespace's. A pod may see GIDs whose
 * addresses are not its own.
 */
public final class PortAddresses {
  private PortAddresses() {}

  /** Returns an address with its subnet and its interface, if it is one of this namespace. */
  public static Optional<IpAddress> find(InetAddress address) {
    return on(_ -> true).stream().filter(own -> own.address().equals(address)).findFirst();
  }

  /** Returns the addresses of a RoCE port, whose GIDs are IP addresses. */
  static List<IpAddress> matching(List<VerbsDevice.GidEntry> gids) {
    Set<String> values = gids.stream().map(entry -> entry.gid().value()).collect(toSet());
    return on(_ -> true).stream().filter(address -> values.contains(address.value())).toList();
  }

  /** Returns the addresses of an iWARP port, whose single GID only identifies an interface. */
  static List<IpAddress> onInterfacesOf(List<VerbsDevice.GidEntry> gids) {
    return on(
        candidate ->
            gids.stream().anyMatch(entry -> entry.interfaceIndex() == candidate.getIndex()));
  }

  /** Returns the addresses of an InfiniBand port, which are on its IPoIB interfaces. */
  static List<IpAddress> onInterfaces(List<String> names) {
    return names.isEmpty() ? List.of() : on(candidate -> names.contains(candidate.getName()));
  }

  private static List<IpAddress> on(Predicate<NetworkInterface> wanted) {
    var addresses = new ArrayList<IpAddress>();
    try {
      for (NetworkInterface netdev : NetworkInterface.networkInterfaces().filter(wanted).toList()) {
        for (InterfaceAddress address : netdev.getInterfaceAddresses()) {
          String text = IpAddress.text(address.getAddress().getAddress());
          addresses.add(new IpAddress(text, address.getNetworkPrefixLength(), netdev.getName()));
        }
      }
      return addresses;
    } catch (SocketException noInterfaces) {
      return List.of();
    }
  }
}
