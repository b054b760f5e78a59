package io.rdmabench.model.topology;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_DEFAULT;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A switch, an adapter or a router, as a subnet, a dump or LLDP describes it. All its text is
 * untrusted.
 *
 * @param id on InfiniBand the node GUID, as 16 hexadecimal digits; on Ethernet the chassis ID
 * @param description the node description, or on Ethernet the system name. It may be empty.
 * @param deviceId its chip, such as 0xd2f2; 0 if unknown
 * @param lid that of a switch; 0 if unknown. The LIDs of an adapter are on its ports.
 * @param portCount 0 if unknown
 * @param host for an adapter, its host, where that is known for certain
 * @param device its RDMA device on that host
 * @param ports all that have a cable, and the idle ones of which something was read
 * @param forwarding absent unless it was read, and under adaptive routing
 */
public record TopologyNode(
    String id,
    Kind kind,
    String description,
    @Nullable String systemImageGuid,
    @JsonInclude(NON_DEFAULT) int deviceId,
    @JsonInclude(NON_DEFAULT) int lid,
    @JsonInclude(NON_DEFAULT) int portCount,
    @Nullable String host,
    @Nullable String device,
    List<TopologyPort> ports,
    @Nullable ForwardingTable forwarding,
    @JsonInclude(NON_DEFAULT) boolean adaptiveRouting) {

  /** The node types. An aggregation node is the SHARP unit inside a switch. */
  public enum Kind {
    Switch,
    Adapter,
    Router,
    AggregationNode;

    /** From NodeInfo, whose types are 1 for an adapter, 2 for a switch and 3 for a router. */
    public static Kind of(int nodeType, String description) {
      return switch (nodeType) {
        case 2 -> Switch;
        case 3 -> Router;
        default -> description.contains("Aggregation Node") ? AggregationNode : Adapter;
      };
    }
  }

  /** A node of which nothing more is known. */
  public static TopologyNode of(
      String id, Kind kind, String description, List<TopologyPort> ports) {
    return new TopologyNode(id, kind, description, null, 0, 0, 0, null, null, ports, null, false);
  }

  public static String guid(long value) {
    return HexFormat.of().toHexDigits(value);
  }

  @JsonIgnore
  public boolean isSwitch() {
    return kind == Kind.Switch;
  }

  public Optional<TopologyPort> port(String name) {
    return ports.stream().filter(port -> port.name().equals(name)).findFirst();
  }

  public TopologyNode withPorts(List<TopologyPort> newer) {
    return new TopologyNode(
        id,
        kind,
        description,
        systemImageGuid,
        deviceId,
        lid,
        portCount,
        host,
        device,
        newer,
        forwarding,
        adaptiveRouting);
  }

  public TopologyNode withForwarding(@Nullable ForwardingTable table) {
    return new TopologyNode(
        id,
        kind,
        description,
        systemImageGuid,
        deviceId,
        lid,
        portCount,
        host,
        device,
        ports,
        table,
        adaptiveRouting);
  }

  public TopologyNode inHost(String itsHost, String itsDevice) {
    return new TopologyNode(
        id,
        kind,
        description,
        systemImageGuid,
        deviceId,
        lid,
        portCount,
        itsHost,
        itsDevice,
        ports,
        forwarding,
        adaptiveRouting);
  }
}
