package io.rdmabench.analysis.fabric;

import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.host.Port;

/** The remedies that depend on a port's state, for checks of a rail and of a single host. */
public final class PortRemedies {
  /** What an Ethernet MTU needs beyond the RDMA MTU, for the headers of RoCE. */
  private static final int ROCE_MTU_HEADROOM_BYTES = 104;

  private PortRemedies() {}

  public static String forInactive(Port port) {
    if (port.hasLink()) {
      return "The link is up, but no subnet manager has configured it. Start one, such as opensm.";
    }
    return switch (port.physicalState().orElse("")) {
      case "Polling" ->
          "Nothing answers on its cable. If it should be in use, check that cable and its switch"
              + " port.";
      case "Disabled" ->
          port.isInfiniBand()
              ? "If it should be in use, enable it with ibportstate, and check its transceiver."
              : "If it should be in use, bring its interface up with ip link, and check its cable"
                  + " and its switch port.";
      default -> Reason.PortDown.remedy();
    };
  }

  public static String forMtu(int expectedBytes) {
    return "%s On Ethernet, an RDMA MTU of %d needs %d or more."
        .formatted(
            Reason.MtuDiffers.remedy(), expectedBytes, expectedBytes + ROCE_MTU_HEADROOM_BYTES);
  }
}
