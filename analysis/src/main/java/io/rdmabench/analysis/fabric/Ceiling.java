package io.rdmabench.analysis.fabric;

import io.rdmabench.crds.host.Card;
import io.rdmabench.crds.host.Gid;
import io.rdmabench.crds.host.Port;
import org.jspecify.annotations.Nullable;

/**
 * The most payload that a port should move in one direction.
 *
 * @param linkRateGbps the rate that its link should have trained at, whatever it did
 */
public record Ceiling(double linkRateGbps, double payloadGbps) {
  private static final int INFINIBAND_HEADER_BYTES = 26;

  /** RoCE v2 over IPv4, with Ethernet's preamble, checksum and gap. */
  private static final int ROCE_HEADER_BYTES = 82;

  private static final int IPV6_EXTRA_BYTES = 20;

  /** 256 bytes of payload in each PCIe packet, and 24 around it. */
  private static final double PCIE_PAYLOAD_SHARE = 256.0 / 280;

  /** The ports of one slot run at once, so each gets its share of the slot. */
  static Ceiling of(
      double linkRateGbps, int mtuBytes, Port port, @Nullable Gid gid, int portsInSlot) {
    int headerBytes =
        port.linkLayer() == Port.LinkLayer.InfiniBand
            ? INFINIBAND_HEADER_BYTES
            : ROCE_HEADER_BYTES + (gid != null && gid.value().contains(":") ? IPV6_EXTRA_BYTES : 0);
    return new Ceiling(
        linkRateGbps,
        Math.min(
            linkRateGbps * mtuBytes / (mtuBytes + headerBytes),
            pcieGbps(port.card().pci()) / portsInSlot));
  }

  public static @Nullable Ceiling lower(@Nullable Ceiling one, @Nullable Ceiling other) {
    return one == null || other == null ? null : one.payloadGbps <= other.payloadGbps ? one : other;
  }

  private static double pcieGbps(Card.@Nullable Pci pci) {
    if (pci == null || pci.maxGigatransfersPerSecond() == null || pci.maxLanes() == null) {
      return Double.POSITIVE_INFINITY;
    }
    double lineCoding = pci.maxGigatransfersPerSecond() < 8 ? 8.0 / 10 : 128.0 / 130;
    return pci.maxGigatransfersPerSecond() * pci.maxLanes() * lineCoding * PCIE_PAYLOAD_SHARE;
  }
}
