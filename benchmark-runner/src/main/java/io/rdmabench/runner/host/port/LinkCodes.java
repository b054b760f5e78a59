package io.rdmabench.runner.host.port;

import io.rdmabench.model.host.PortLink;
import io.rdmabench.runner.ffm.verbs.VerbsDevice;
import java.util.Map;
import java.util.Optional;

/** Decodes the InfiniBand specification's codes for a link's width and speed. */
final class LinkCodes {
  private static final Map<Integer, Integer> LANES = Map.of(1, 1, 2, 4, 4, 8, 8, 12, 16, 2);

  private LinkCodes() {}

  static Optional<Integer> lanes(int widthCode) {
    return Optional.ofNullable(LANES.get(widthCode));
  }

  /** Decodes active_speed, which has one bit for each speed, from the slowest up. */
  static Optional<PortLink.Speed> speed(int speedCode) {
    PortLink.Speed[] speeds = PortLink.Speed.values();
    int bit = Integer.numberOfTrailingZeros(speedCode);
    return bit < speeds.length && speedCode == 1 << bit
        ? Optional.of(speeds[bit])
        : Optional.empty();
  }

  /**
   * Returns the fastest speed in a port's two capability masks. They have no bit for EDR, nor for
   * any speed below FDR.
   */
  static Optional<PortLink.Speed> supportedSpeed(long capFlags, long capFlags2) {
    if ((capFlags2 & VerbsDevice.IBV_PORT_LINK_SPEED_XDR_SUP) != 0) {
      return Optional.of(PortLink.Speed.XDR);
    } else if ((capFlags2 & VerbsDevice.IBV_PORT_LINK_SPEED_NDR_SUP) != 0) {
      return Optional.of(PortLink.Speed.NDR);
    } else if ((capFlags2 & VerbsDevice.IBV_PORT_LINK_SPEED_HDR_SUP) != 0) {
      return Optional.of(PortLink.Speed.HDR);
    }
    return Optional.of(PortLink.Speed.FDR)
        .filter(_ -> (capFlags & VerbsDevice.IBV_PORT_EXTENDED_SPEEDS_SUP) != 0);
  }
}
