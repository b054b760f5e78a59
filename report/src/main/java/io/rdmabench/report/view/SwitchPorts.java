package io.rdmabench.report.view;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortCable;
import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.CableEnd;
import io.rdmabench.model.topology.Topology;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The switch port that each port of a host is cabled to, as LLDP or the subnet tells. */
public final class SwitchPorts {
  private final Map<Key, List<SwitchPort>> byHostPort = new HashMap<>();

  /** Both names are untrusted. */
  public record SwitchPort(String switchName, String port) {
    static SwitchPort of(PortCable.Neighbour neighbour) {
      String name = neighbour.systemName();
      return new SwitchPort(name.isEmpty() ? neighbour.chassisId() : name, neighbour.port());
    }

    String label() {
      return Names.ofPort(switchName, port);
    }
  }

  private record Key(String node, String device, String port) {}

  public SwitchPorts(List<Host> hosts, Topology topology) {
    var byGuid = new HashMap<String, List<SwitchPort>>();
    for (Cable cable : topology.switches().flatMap(topology::cablesOf).toList()) {
      var found = List.of(new SwitchPort(cable.near().nodeName(), cable.near().port().name()));
      CableEnd far = cable.far();
      if (far.node().host() != null && far.node().device() != null) {
        byHostPort.put(new Key(far.node().host(), far.node().device(), far.port().name()), found);
      }
      if (far.port().guid() != null) {
        byGuid.put(far.port().guid(), found);
      }
    }
    for (Host host : hosts) {
      for (Port port : host.ports()) {
        String guid = host.physicalPortOf(port).guid().orElse(null);
        List<SwitchPort> found = byGuid.getOrDefault(guid, neighboursOf(port));
        if (!found.isEmpty()) {
          byHostPort.put(new Key(host.node(), port.device(), String.valueOf(port.port())), found);
        }
      }
    }
  }

  /** A bond has one for each member. */
  public List<SwitchPort> of(String node, String device, int port) {
    return byHostPort.getOrDefault(new Key(node, device, String.valueOf(port)), List.of());
  }

  private static List<SwitchPort> neighboursOf(Port port) {
    return port.cables().stream()
        .map(PortCable::neighbour)
        .filter(Objects::nonNull)
        .map(SwitchPort::of)
        .toList();
  }
}
