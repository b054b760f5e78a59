package io.rdmabench.runner.host.port;

import io.rdmabench.model.host.PortLink;
import io.rdmabench.runner.ffm.verbs.VerbsDevice;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Decodes the InfiniBand specification's codes for a link's width and speed. */
final class LinkCodes {
  private static final Map<Integer, Integer> LANES = Map.of(1, 1, 2, 4, 4, 8, 8, 12, 16, 2);

  private LinkCodes() {}

  static Optional<Integer> lanes(int widthCode) {
    return Optional.ofNullable(LANES.get(widthCode));
  }

  /** Decodes active_speed, which has one bit for each speed, from the slowest up. */
  static Optional<PortLink.Speed> speed(int speedCode) {
    List<PortLink.Speed> speeds = List.of(PortLink.Speed.values());
    return IntStream.range(0, speeds.size())
        .filter(bit -> speedCode == 1 << bit)
        .mapToObj(speeds::get)
        .findFirst();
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
