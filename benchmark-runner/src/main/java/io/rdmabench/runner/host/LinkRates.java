package io.rdmabench.runner.host;

import io.rdmabench.crds.host.Port;
import java.util.Map;
import java.util.Optional;

/** Turns a port's width and speed codes into its data rate. */
final class LinkRates {
  private static final Map<Integer, Integer> LANES = Map.of(1, 1, 2, 4, 4, 8, 8, 12, 16, 2);

  private LinkRates() {}

  static Optional<Double> dataRateGbps(Port.LinkLayer layer, int widthCode, int speedCode) {
    // On Ethernet the codes only spell the link's speed, so no line coding comes off.
    boolean ethernet = layer == Port.LinkLayer.Ethernet;
    double laneGbps =
        switch (speedCode) {
          case 1 -> ethernet ? 2.5 : 2; // SDR
          case 2 -> ethernet ? 5 : 4; // DDR
          case 4 -> ethernet ? 10 : 8; // QDR
          case 8 -> 10; // FDR10
          case 16 -> ethernet ? 14 : 14.0625 * 64 / 66; // FDR
          case 32 -> 25; // EDR
          case 64 -> 50; // HDR
          case 128 -> 100; // NDR
          case 256 -> 200; // XDR
          default -> 0;
        };
    return Optional.of(laneGbps * LANES.getOrDefault(widthCode, 0)).filter(rate -> rate > 0);
  }
}
