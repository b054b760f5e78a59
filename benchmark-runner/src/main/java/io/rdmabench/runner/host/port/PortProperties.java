package io.rdmabench.runner.host.port;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.model.topology.TopologyNode;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The properties of a port that both libibverbs and sysfs report.
 *
 * @param mtuBytes 0 from sysfs, which does not have it
 * @param gids absent where the table was not recorded
 */
record PortProperties(
    Port.State state,
    Port.LinkLayer linkLayer,
    @Nullable Integer lanes,
    PortLink.@Nullable Speed speed,
    PortLink.@Nullable Speed supportedSpeed,
    int mtuBytes,
    int lid,
    @Nullable List<Gid> gids,
    List<IpAddress> addresses,
    List<Integer> partitionKeys,
    boolean needsGrh) {
  /** On InfiniBand, the GID in slot 0 is the subnet's prefix and then the port's GUID. */
  Optional<String> portGuid() {
    return requireNonNullElse(gids, List.<Gid>of()).stream()
        .filter(gid -> gid.index() == 0)
        .findFirst()
        .map(gid -> TopologyNode.guid(ByteBuffer.wrap(gid.bytes()).getLong(Long.BYTES)));
  }

  /** Returns the data rate, except for a port that is down, whose reported rate means nothing. */
  Optional<Double> dataRateGbps() {
    return state == Port.State.Down || lanes == null || lanes == 0 || speed == null
        ? Optional.empty()
        : Optional.of(lanes * speed.laneGbps(linkLayer));
  }
}
