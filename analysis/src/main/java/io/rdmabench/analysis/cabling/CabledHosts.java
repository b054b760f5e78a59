package io.rdmabench.analysis.cabling;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.rdmabench.model.finding.Words;
import io.rdmabench.model.topology.Cable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The hosts whose adapters give both a host and a device, and the leaves that they are on. */
final class CabledHosts {
  private final Map<String, List<CabledPort>> portsByHost;
  private final Map<String, List<CabledPort>> portsByLeaf;

  CabledHosts(Cabling cabling) {
    List<CabledPort> ports =
        cabling.cables().stream()
            .filter(cable -> cable.far().node().isSwitch())
            .flatMap(
                cable ->
                    cabling.hostOf(cable.near().node()).stream()
                        .filter(adapter -> adapter.device() != null)
                        .map(adapter -> new CabledPort(adapter, nameOf(adapter, cable), cable)))
            .sorted(comparing(CabledPort::name, Words.NATURAL_ORDER))
            .toList();
    portsByHost = ports.stream().collect(groupingBy(CabledPort::host, TreeMap::new, toList()));
    portsByLeaf = ports.stream().collect(groupingBy(CabledPort::leaf));
  }

  private static String nameOf(HostAdapter adapter, Cable cable) {
    String number = cable.near().port().name();
    return adapter.device() + (number.equals("1") ? "" : ":" + number);
  }

  /** The ports of each host, in the order of their names. */
  Collection<List<CabledPort>> all() {
    return portsByHost.values();
  }

  List<CabledPort> portsOf(String host) {
    return portsByHost.getOrDefault(host, List.of());
  }

  /** The ports on its leaf that are named in its way, itself among them. */
  List<CabledPort> beside(CabledPort port) {
    return portsByLeaf.getOrDefault(port.leaf(), List.of()).stream()
        .filter(other -> other.naming().equals(port.naming()))
        .toList();
  }

  /** The leaf on which most hosts that share this one's leaves have their port of that name. */
  Optional<String> usualLeaf(List<CabledPort> host, String name) {
    return Votes.commonest(
        host.stream()
            .flatMap(own -> beside(own).stream().filter(other -> !other.host().equals(own.host())))
            .flatMap(other -> portNamed(other.host(), name).stream())
            .map(CabledPort::leaf));
  }

  Optional<CabledPort> portNamed(String host, String name) {
    return portsOf(host).stream().filter(port -> port.name().equals(name)).findFirst();
  }

  static List<String> namesOf(List<CabledPort> host) {
    return host.stream().map(CabledPort::name).toList();
  }
}
