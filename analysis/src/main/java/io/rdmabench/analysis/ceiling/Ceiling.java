package io.rdmabench.analysis.ceiling;

import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Port;
import org.jspecify.annotations.Nullable;

/**
 * The most payload that a port can move in one direction.
 *
 * @param payloadGbps what it can count on while all ports of its node run: its share of the
 *     tightest thing that it crosses, and no more than one member of a bond
 * @param aloneGbps while no other port of its node runs, over all members of a bond
 * @param onePathGbps the same, over one member
 */
public record Ceiling(double payloadGbps, double aloneGbps, double onePathGbps) {
  private static final int INFINIBAND_HEADER_BYTES = 26;

  private static final int GRH_BYTES = 40;

  /** RoCE v2 over IPv4, with Ethernet's preamble, checksum and gap. */
  private static final int ROCE_HEADER_BYTES = 82;

  private static final int IPV6_EXTRA_BYTES = 20;

  /** The ceiling of a port's cables, before the limits inside its host. */
  public static Ceiling ofLink(double linkRateGbps, int mtuBytes, Port port, @Nullable Gid gid) {
    int ipExtraBytes = gid != null && gid.value().contains(":") ? IPV6_EXTRA_BYTES : 0;
    int headerBytes =
        port.isInfiniBand()
            ? INFINIBAND_HEADER_BYTES + (gid == null ? 0 : GRH_BYTES)
            : ROCE_HEADER_BYTES + ipExtraBytes;
    double wireGbps = linkRateGbps * mtuBytes / (mtuBytes + headerBytes);
    int standby = port.bond().map(bond -> bond.membersOnStandby().size()).orElse(0);
    return new Ceiling(wireGbps, wireGbps * Math.max(1, port.linksUp() - standby), wireGbps);
  }

  /** The ceiling of a pair, which is absent unless both of its ports have one. */
  public static @Nullable Ceiling lower(@Nullable Ceiling one, @Nullable Ceiling other) {
    return one == null || other == null
        ? null
        : new Ceiling(
            Math.min(one.payloadGbps, other.payloadGbps),
            Math.min(one.aloneGbps, other.aloneGbps),
            Math.min(one.onePathGbps, other.onePathGbps));
  }

  /** Whether it takes several flows, on different members of a bond, to reach it. */
  public boolean needsSeveralPaths() {
    return aloneGbps > onePathGbps;
  }
}
