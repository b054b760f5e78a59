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
    Pci pci = port.card().pci();
    List<Pci.Span> spans = pci == null ? List.of() : pci.spans(host.isVirtualMachine());
    for (Pci.Span span : spans) {
      Pci.Hop below = span.downstream();
      if (below.able() == null) {
        continue;
      }
      boolean isCard = span.equals(spans.getFirst());
      Pci.Link supported = span.supported().orElseThrow();
      limits.add(
          new HostLimit(
              isCard ? Kind.CARD_LINK : Kind.SWITCH_UPLINK,
              Pci.slotOf(below.address()),
              // A card in too small a slot is a mistake, so a card is held to its own ability.
              (isCard ? below.able() : supported).payloadGbps(),
              requireNonNullElse(below.trained(), supported).payloadGbps()));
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
