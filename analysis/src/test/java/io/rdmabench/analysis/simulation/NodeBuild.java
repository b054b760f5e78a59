package io.rdmabench.analysis.simulation;

import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.PortLink;
import java.util.List;

/**
 * How a simulated node is built. The shapes are those of real machines, and the rates arithmetic.
 */
public enum NodeBuild {
  /** Each 400 Gb/s card has a slot of its own. */
  PLAIN,
  /** 200 Gb/s cards of an older model, each in a slot of its own. */
  OLDER,
  /** Two 200 Gb/s cards behind each PCIe 4 x16 uplink, as in A100 systems. */
  SHARED_UPLINK,
  /** The same in a guest, which is not shown the switch. */
  HIDDEN_UPLINK,
  /** Two devices, each with a PCIe 3 link of its own, on each 200 Gb/s cable. */
  SOCKET_DIRECT,
  /** Each device is a bond of two 200 Gb/s members. RoCE only. */
  BOND;

  private static final double PCIE_4_GT = 16;

  double cableGbps() {
    return this == PLAIN ? 400 : 200;
  }

  /** Whether ports 2i and 2i + 1 share something. */
  boolean pairsPorts() {
    return this == SHARED_UPLINK || this == HIDDEN_UPLINK || this == SOCKET_DIRECT;
  }

  Pci.Link slot() {
    return new Pci.Link(
        this == PLAIN || this == BOND ? 32 : this == SOCKET_DIRECT ? 8 : PCIE_4_GT, 16);
  }

  void describe(MadeUp.PortDraft port, int number) {
    port.rateGbps = cableGbps();
    port.gigatransfers = slot().gigatransfersPerSecond();
    port.model = this == PLAIN || this == BOND ? "MT4129" : "MT4123";
    switch (this) {
      case SHARED_UPLINK -> {
        port.uplink = slot();
        port.switchAddress = "0000:%02x:00.0".formatted(0x80 + number / 2);
      }
      case SOCKET_DIRECT -> port.systemImageGuid = "card" + number / 2;
      case BOND ->
          port.link =
              new PortLink(
                  "LinkUp",
                  null,
                  null,
                  null,
                  "bond" + number,
                  null,
                  null,
                  new PortLink.Bond(List.of("a" + number, "b" + number), List.of(), List.of()));
      default -> {}
    }
  }
}
