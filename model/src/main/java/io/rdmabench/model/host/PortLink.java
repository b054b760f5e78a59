package io.rdmabench.model.host;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a port says of the link that its cable has made.
 *
 * @param physicalState the kernel's word, such as LinkUp, Polling or Disabled
 * @param speed that of each lane; on InfiniBand alone, and only while the link is up
 * @param ableSpeed the fastest that the port is known to offer
 * @param pause on Ethernet, where the driver tells
 * @param pfcPriorities those with priority flow control, where the driver tells
 * @param bond where the network interface is a bond, or a VLAN on one
 */
public record PortLink(
    @Nullable String physicalState,
    @Nullable Integer lanes,
    @Nullable Speed speed,
    @Nullable Speed ableSpeed,
    @Nullable String networkInterface,
    @Nullable Pause pause,
    @Nullable List<Integer> pfcPriorities,
    @Nullable Bond bond) {
  /** InfiniBand's generations, the slowest first. */
  public enum Speed {
    SDR(2, 2.5),
    DDR(4, 5),
    QDR(8, 10),
    FDR10(10, 10),
    FDR(14.0625 * 64 / 66, 14),
    EDR(25, 25),
    HDR(50, 50),
    NDR(100, 100),
    XDR(200, 200);

    private final double dataGbps;
    private final double nominalGbps;

    Speed(double dataGbps, double nominalGbps) {
      this.dataGbps = dataGbps;
      this.nominalGbps = nominalGbps;
    }

    /** On Ethernet the name only spells the link's speed, so no line coding comes off. */
    public double laneGbps(Port.LinkLayer layer) {
      return layer == Port.LinkLayer.Ethernet ? nominalGbps : dataGbps;
    }
  }

  /** The network interfaces of a bond, by whether each has a link. */
  public record Bond(List<String> membersUp, List<String> membersDown) {}

  /** Whether the port heeds global pause frames, and whether it sends them. */
  public record Pause(boolean receive, boolean transmit) {}
}
