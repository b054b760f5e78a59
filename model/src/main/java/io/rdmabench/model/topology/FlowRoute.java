package io.rdmabench.model.topology;

import io.rdmabench.model.host.Counters;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The way on which one end of a measurement sends, as it was traced from there.
 *
 * @param flowLabel on RoCE, the label whose UDP source port the probes had
 * @param hops on InfiniBand, each port that the data leaves by, starting with that of the sender.
 *     On RoCE, each router. There are none if both ends are in one subnet.
 */
public record FlowRoute(@Nullable Integer flowLabel, List<Hop> hops) {
  /**
   * One step of a route.
   *
   * @param node on InfiniBand a node GUID. On RoCE the address from which the router answered, and
   *     absent if it did not.
   * @param port on InfiniBand, the port by which the data leaves it
   * @param sender how far the counters of that port rose during the measurement
   * @param receiver the same for the port at the other end of its cable
   */
  public record Hop(
      @Nullable String node,
      @Nullable String port,
      @Nullable Counters sender,
      @Nullable Counters receiver) {
    public static Hop router(@Nullable String address) {
      return new Hop(address, null, null, null);
    }
  }
}
