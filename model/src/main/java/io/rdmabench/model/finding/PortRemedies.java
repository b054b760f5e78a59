package io.rdmabench.model.finding;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;

/** The remedies that depend on a port's state, for checks of a rail and of a single host. */
public final class PortRemedies {
  /** What an Ethernet MTU needs beyond the RDMA MTU, for the headers of RoCE. */
  private static final int ROCE_MTU_HEADROOM_BYTES = 104;

  private PortRemedies() {}

  public static String forInactive(Host host, Port port) {
    if (isDownAlone(host, port)) {
      return "Its physical port is active, so the fault is in the virtual function's settings. "
          + forVirtualFunction(port);
    } else if (port.hasLink() && port.isInfiniBand()) {
      return "The link is up, but no subnet manager has configured it. "
          + (host.isVirtualMachine()
              ? "A guest cannot do that: tell whoever runs its host and the fabric."
              : port.isVirtualFunction() ? forVirtualFunction(port) : "Start one, such as opensm.");
    } else if (port.hasLink()) {
      return "The link is up, but its driver has not made the port active. Read the kernel log.";
    } else if (host.isVirtualMachine() && !port.card().software()) {
      return (port.isInfiniBand()
              ? ""
              : "If it should be in use, bring its interface up with ip link. ")
          + "A guest cannot see why a link is down. Ask whoever runs its host to check the physical"
          + " port, and the settings of the function that the guest was given.";
    } else if (port.isVirtualFunction() && host.physicalPortOf(port).isVirtualFunction()) {
      return forVirtualFunction(port) + " If it stays down, check its physical port.";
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

  /** Whether it is a virtual function that is not active, under a physical port that is. */
  public static boolean isDownAlone(Host host, Port port) {
    return !port.isActive() && host.physicalPortOf(port).isActive();
  }

  private static String forVirtualFunction(Port port) {
    return port.isInfiniBand()
        ? "If it should be in use, give it a node_guid and a port_guid with ip link set PF vf N,"
            + " set its state to auto, and bind its driver again. The subnet manager must have"
            + " virtualization on."
        : "If it should be in use, bring its interface up, and run ip link set PF vf N state auto.";
  }

  public static String forMtu(int expectedBytes) {
    return "%s On Ethernet, an RDMA MTU of %d needs %d or more."
        .formatted(
            Reason.MtuDiffers.remedy(), expectedBytes, expectedBytes + ROCE_MTU_HEADROOM_BYTES);
  }

  /** For a way between two ports that drops packets above a size. */
  public static String forPathMtu(int mtuBytes, int passingBytes) {
    return "Raise the MTU of every switch port on that way. On RoCE, that takes %d or more. Until then, set the rail's mtu to %d (-m on the command line)."
        .formatted(mtuBytes + ROCE_MTU_HEADROOM_BYTES, passingBytes);
  }
}
