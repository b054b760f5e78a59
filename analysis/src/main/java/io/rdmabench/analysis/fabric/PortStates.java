package io.rdmabench.analysis.fabric;

import io.rdmabench.model.host.Port;

/** Words for a port that is not as it should be, whether its rail or its own host shows that. */
public final class PortStates {
  public static final String RATE_REMEDY =
      "Reseat or replace its cable, and check the speed of its switch port.";

  public static final String BOND_REMEDY =
      "Check the cable and the switch port of each member that is down. /proc/net/bonding lists"
          + " them.";

  /** FDR's 54.55 Gb/s is sold as 56. */
  private static final double SAME_RATE_SHARE = 0.96;

  private PortStates() {}

  public static String remedy(Port port) {
    if (port.state() == Port.State.Initializing || port.state() == Port.State.Armed) {
      return "The link is up, but no subnet manager has configured it. Start one, such as opensm.";
    }
    return switch (port.physicalState().orElse("")) {
      case "Polling" ->
          "Nothing answers on its cable. If it should be in use, check that cable and its switch"
              + " port.";
      case "Disabled" ->
          port.linkLayer() == Port.LinkLayer.Ethernet
              ? "If it should be in use, bring its interface up with ip link, and check its cable"
                  + " and its switch port."
              : "If it should be in use, enable it with ibportstate, and check its transceiver.";
      default -> "Check its cable and its switch port, or choose an active port.";
    };
  }

  public static boolean isSlower(Port port, double dueGbps) {
    return port.dataRateGbps() != null && isSlower(port.dataRateGbps(), dueGbps);
  }

  static boolean isSlower(double gbps, double dueGbps) {
    return gbps < SAME_RATE_SHARE * dueGbps;
  }

  public static String mtuRemedy(int dueBytes) {
    return "Raise the MTU of its interface and its switch port. On Ethernet, an RDMA MTU of %d needs %d or more."
        .formatted(dueBytes, dueBytes + 104);
  }
}
