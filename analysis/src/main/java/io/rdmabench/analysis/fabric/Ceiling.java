package io.rdmabench.analysis.fabric;

import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Port;
import java.util.Optional;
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
            Optional.ofNullable(port.card().pci())
                    .flatMap(Pci::maxLink)
                    .map(Pci.Link::payloadGbps)
                    .orElse(Double.POSITIVE_INFINITY)
                / portsInSlot));
  }

  public static @Nullable Ceiling lower(@Nullable Ceiling one, @Nullable Ceiling other) {
    return one == null || other == null ? null : one.payloadGbps <= other.payloadGbps ? one : other;
  }
}
