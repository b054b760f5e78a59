package io.rdmabench.analysis.fabric;

import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Port;
import org.jspecify.annotations.Nullable;

/**
 * The most payload that a port can move in one direction.
 *
 * @param linkRateGbps the rate at which its link should have trained, even if it trained lower
 */
public record Ceiling(double linkRateGbps, double payloadGbps) {
  private static final int INFINIBAND_HEADER_BYTES = 26;

  /** RoCE v2 over IPv4, with Ethernet's preamble, checksum and gap. */
  private static final int ROCE_HEADER_BYTES = 82;

  private static final int IPV6_EXTRA_BYTES = 20;

  /** The ports of one PCIe slot are measured at once, so each gets an equal share of the slot. */
  static Ceiling of(
      double linkRateGbps, int mtuBytes, Port port, @Nullable Gid gid, int portsInSlot) {
    int ipExtraBytes = gid != null && gid.value().contains(":") ? IPV6_EXTRA_BYTES : 0;
    int headerBytes =
        port.isInfiniBand() ? INFINIBAND_HEADER_BYTES : ROCE_HEADER_BYTES + ipExtraBytes;
    double wireGbps = linkRateGbps * mtuBytes / (mtuBytes + headerBytes);
    return new Ceiling(linkRateGbps, Math.min(wireGbps, port.card().maxPcieGbps() / portsInSlot));
  }

  /** The ceiling of a pair, which is absent unless both of its ports have one. */
  public static @Nullable Ceiling lower(@Nullable Ceiling one, @Nullable Ceiling other) {
    return one == null || other == null ? null : one.payloadGbps <= other.payloadGbps ? one : other;
  }
}
