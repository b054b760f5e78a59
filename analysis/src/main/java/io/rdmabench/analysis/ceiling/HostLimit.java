package io.rdmabench.analysis.ceiling;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Port;
import java.util.ArrayList;
import java.util.List;

/**
 * Something between a node's memory and the fabric that has a rate, and that its ports may share.
 *
 * @param id tells it from the node's others of its kind
 * @param gbps the payload that it should carry in one direction, even if it trained lower
 * @param trainedGbps what it carries as it has trained
 */
public record HostLimit(Kind kind, String id, double gbps, double trainedGbps) {

  /** From the fabric inwards. */
  public enum Kind {
    /** The cables, which virtual functions and the halves of a Socket Direct card share. */
    PHYSICAL_PORT,
    CARD_LINK,
    /** Traffic for a GPU below the same switch does not cross it. */
    SWITCH_UPLINK
  }

  /** All that a port's traffic crosses in its host. */
  public static List<HostLimit> crossedBy(Port port, Host host, Ceiling ofLink) {
    var limits = new ArrayList<HostLimit>();
    limits.add(
        new HostLimit(
            Kind.PHYSICAL_PORT, cableOf(port, host), ofLink.aloneGbps(), ofLink.aloneGbps()));
    List<Pci.Hop> path = port.card().pci() == null ? List.of() : port.card().pci().path();
    // A hypervisor emulates the bridges, so their links mean nothing.
    int hops = host.isVirtualMachine() ? Math.min(1, path.size()) : path.size();
    for (int i = 0; i < hops; i += 2) {
      Pci.Link own = path.get(i).able();
      if (own == null) {
        continue;
      }
      Pci.Link above = i + 1 < hops ? path.get(i + 1).able() : null;
      Pci.Link supported = above == null ? own : own.min(above);
      Pci.Link trained = requireNonNullElse(path.get(i).trained(), supported);
      // A card in too small a slot is a mistake, so a card is held to its own ability.
      Pci.Link expected = i == 0 ? own : supported;
      limits.add(
          new HostLimit(
              i == 0 ? Kind.CARD_LINK : Kind.SWITCH_UPLINK,
              Pci.slotOf(path.get(i).address()),
              expected.payloadGbps(),
              trained.payloadGbps()));
    }
    return limits;
  }

  /**
   * The halves of a Socket Direct card have one system image GUID, and the same function number for
   * the same cable. A guest's function numbers are made up, and Omni-Path gives all cards one GUID.
   */
  private static String cableOf(Port port, Host host) {
    String guid = port.card().systemImageGuid();
    return guid == null
            || !"mlx5_core".equals(port.card().driver())
            || port.card().pci() == null
            || host.isVirtualMachine()
        ? port.physicalPort()
        : guid + port.physicalPort().substring(port.slot().length());
  }

  /** Continues a sentence such as "Two ports share". */
  public String describe() {
    return switch (kind) {
      case PHYSICAL_PORT -> "one physical port";
      case CARD_LINK -> "the PCIe link of the card " + id;
      case SWITCH_UPLINK -> "the uplink of the PCIe switch " + id;
    };
  }
}
