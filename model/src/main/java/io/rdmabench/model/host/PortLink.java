package io.rdmabench.model.host;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_EMPTY;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state and settings of a port's physical link.
 *
 * @param physicalState the kernel's word, such as LinkUp, Polling or Disabled
 * @param speed the speed of each lane; only on InfiniBand, and only while the link is up
 * @param ableSpeed the fastest that the port is known to offer
 * @param pause on Ethernet, if the driver reports it
 * @param pfcPriorities the priorities with priority flow control, if the driver reports them
 * @param bond where the network interface is a bond, or a VLAN on one
 * @param guid the port GUID of an InfiniBand port on a live host, as 16 hexadecimal digits
 * @param cables on Ethernet, those of which something is known
 */
public record PortLink(
    @Nullable String physicalState,
    @Nullable Integer lanes,
    @Nullable Speed speed,
    @Nullable Speed ableSpeed,
    @Nullable String networkInterface,
    @Nullable Pause pause,
    @Nullable List<Integer> pfcPriorities,
    @Nullable Bond bond,
    @Nullable String guid,
    @JsonInclude(NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY) List<PortCable> cables) {

  /** A link of which nothing beyond the host is known. */
  public PortLink(
      @Nullable String physicalState,
      @Nullable Integer lanes,
      @Nullable Speed speed,
      @Nullable Speed ableSpeed,
      @Nullable String networkInterface,
      @Nullable Pause pause,
      @Nullable List<Integer> pfcPriorities,
      @Nullable Bond bond) {
    this(
        physicalState,
        lanes,
        speed,
        ableSpeed,
        networkInterface,
        pause,
        pfcPriorities,
        bond,
        null,
        List.of());
  }

  public PortLink withCables(List<PortCable> newer) {
    return new PortLink(
        physicalState,
        lanes,
        speed,
        ableSpeed,
        networkInterface,
        pause,
        pfcPriorities,
        bond,
        guid,
        newer);
  }

  /** FDR's 54.55 Gb/s is sold as 56, so a rate within this share of another counts as equal. */
  private static final double SAME_RATE_SHARE = 0.96;

  public static boolean isLowerRate(double gbps, double referenceGbps) {
    return gbps < SAME_RATE_SHARE * referenceGbps;
  }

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

    /** On Ethernet the name stands for the data rate, so line coding is not deducted. */
    public double laneGbps(Port.LinkLayer layer) {
      return layer == Port.LinkLayer.Ethernet ? nominalGbps : dataGbps;
    }
  }

  /**
   * The network interfaces of a bond, by whether each has a link.
   *
   * @param membersOnStandby those of the members with a link that carry no traffic for now
   */
  public record Bond(
      List<String> membersUp,
      List<String> membersDown,
      @JsonInclude(NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY) List<String> membersOnStandby) {}

  /** Whether the port obeys global pause frames, and whether it sends them. */
  public record Pause(boolean receive, boolean transmit) {}
}
