package io.rdmabench.runner.subnet;

import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink.Speed;
import io.rdmabench.model.topology.LinkRate;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a node says of one of its ports. */
final class PortInfo {
  private static final int HAS_EXTENDED_SPEEDS = 1 << 14;
  private static final int HAS_CAPABILITY_MASK_2 = 1 << 15;
  private static final int HAS_VENDOR_CLASS = 1 << 20;
  private static final int HAS_EXTENDED_SPEEDS_2 = 1 << 11;
  private static final int EXTENDED_SPEEDS_DISABLED = 30;
  private static final int LINK_UP = 5;

  /** In the order of their bits. */
  private static final List<Integer> LANES = List.of(1, 4, 8, 12, 2);

  /** The bits of LinkSpeed, then those of LinkSpeedExt, and then that of LinkSpeedExt2. */
  private static final List<Speed> SPEEDS =
      List.of(
          Speed.SDR, Speed.DDR, Speed.QDR, Speed.FDR, Speed.EDR, Speed.HDR, Speed.NDR, Speed.XDR);

  /** The kernel's words, from code 1 on. */
  private static final List<String> PHYSICAL_STATES =
      List.of(
          "Sleep",
          "Polling",
          "Disabled",
          "PortConfigurationTraining",
          "LinkUp",
          "LinkErrorRecovery",
          "Phy Test");

  private final ByteBuffer data;
  private final int capabilities;
  private final int capabilities2;

  /** For an adapter's port, or port 0 of a switch. */
  PortInfo(ByteBuffer data) {
    this(data, data);
  }

  private PortInfo(ByteBuffer data, ByteBuffer withCapabilities) {
    this.data = data;
    capabilities = withCapabilities.getInt(20);
    capabilities2 = has(HAS_CAPABILITY_MASK_2) ? withCapabilities.getChar(60) : 0;
  }

  /** A switch declares the capabilities of all its ports on port 0, which this one is. */
  PortInfo ofExternalPort(ByteBuffer itsData) {
    return new PortInfo(itsData, data);
  }

  /** It is 0 until a subnet manager has given one. */
  int lid() {
    return data.getChar(16);
  }

  /** With an LMC above 0, a port has several LIDs. */
  boolean hasLid(int lid) {
    int lmc = byteAt(34) & 7;
    return lid >> lmc == lid() >> lmc;
  }

  boolean hasVendorClass() {
    return has(HAS_VENDOR_CLASS);
  }

  Port.State state() {
    return switch (byteAt(32) & 0xf) {
      case 1 -> Port.State.Down;
      case 2 -> Port.State.Initializing;
      case 3 -> Port.State.Armed;
      case 4 -> Port.State.Active;
      default -> Port.State.Unknown;
    };
  }

  boolean hasLink() {
    return byteAt(33) >> 4 == LINK_UP;
  }

  String physicalState() {
    int code = byteAt(33) >> 4;
    return code >= 1 && code <= PHYSICAL_STATES.size() ? PHYSICAL_STATES.get(code - 1) : "Unknown";
  }

  /** The rate at which the link trained. FDR10 shows as QDR here. */
  @Nullable LinkRate active() {
    return hasLink()
        ? rate(byteAt(31), byteAt(35) >> 4, byteAt(62) >> 4, byteAt(56) >> 5 & 3)
        : null;
  }

  @Nullable LinkRate enabled() {
    int extended = byteAt(63) & 0x1f;
    return rate(
        byteAt(29),
        byteAt(35) & 0xf,
        extended == EXTENDED_SPEEDS_DISABLED ? 0 : extended,
        byteAt(56) & 3);
  }

  private @Nullable LinkRate rate(int widths, int speeds, int extended, int extended2) {
    int mask = speeds & 0x7;
    if (has(HAS_EXTENDED_SPEEDS)) {
      boolean isXdr = (capabilities2 & HAS_EXTENDED_SPEEDS_2) != 0 && extended2 != 0;
      mask |= (extended & 0xf) << 3 | (isXdr ? 1 << 7 : 0);
    }
    int lanes = 0;
    for (int bit = 0; bit < LANES.size(); bit++) {
      lanes = Math.max(lanes, (widths >> bit & 1) * LANES.get(bit));
    }
    int fastest = Integer.SIZE - 1 - Integer.numberOfLeadingZeros(mask);
    return lanes == 0 || mask == 0 ? null : new LinkRate(lanes, SPEEDS.get(fastest));
  }

  private boolean has(int capability) {
    return (capabilities & capability) != 0;
  }

  private int byteAt(int offset) {
    return Byte.toUnsignedInt(data.get(offset));
  }
}
