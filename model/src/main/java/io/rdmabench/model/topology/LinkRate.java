package io.rdmabench.model.topology;

import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink;

/** The width and the speed of an InfiniBand link. */
public record LinkRate(int lanes, PortLink.Speed speed) {
  public double dataGbps() {
    return lanes * speed.laneGbps(Port.LinkLayer.InfiniBand);
  }

  /** Such as {@code 4X NDR}. */
  public String label() {
    return lanes + "X " + speed;
  }
}
