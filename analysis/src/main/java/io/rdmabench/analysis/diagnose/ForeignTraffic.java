package io.rdmabench.analysis.diagnose;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.workload.PortId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Detects traffic of other programs: more on a port's counters than our measurement explains. */
final class ForeignTraffic {
  /** More than the headers of any transport's packet, and more than an acknowledgement. */
  private static final long MAX_HEADER_BYTES = 128;

  static final double MIN_SHARE_OF_LINK = 0.05;

  /** For a device that counts only packets, whose share of the link cannot be known. */
  private static final double MIN_SHARE_OF_OWN_PACKETS = 0.25;

  private static final long MIN_PACKETS = 1000;

  /** The kernel caches the counters for this long, and reading them takes about as long. */
  private static final double USUAL_LAG_SECONDS = 0.01;

  /** Reading the thousands of ethtool counters of an mlx5 interface takes up to this long. */
  private static final double ETHTOOL_LAG_SECONDS = 0.05;

  /**
   * Broadcom's firmware updates its byte counts once a second, as many drivers do an interface's.
   */
  private static final double POLLED_LAG_SECONDS = 1;

  /** A physical port also counts each frame's checksum, which the RDMA counters may leave out. */
  private static final double FRAMING_FACTOR = 1.05;

  private static final Counters.Traffic NONE = new Counters.Traffic(0, 0);

  private ForeignTraffic() {}

  /**
   * The ports of a run that may be on one physical port with another: functions of one port, the
   * halves of a Socket Direct or Multi-Host card, and partitions that some makes show as functions.
   */
  static Set<PortId> portsThatMayShare(Fabric fabric) {
    var byPlace = new HashMap<String, List<PortId>>();
    var slotsByCard = new HashMap<String, Set<String>>();
    fabric
        .ports()
        .forEach(
            (id, each) -> {
              Port port = each.port();
              if (each.endpoint().hasDevice()) {
                String place = id.node() + "/" + (isMlx5(port) ? port.physicalPort() : port.slot());
                byPlace.computeIfAbsent(place, _ -> new ArrayList<>()).add(id);
                slotsByCard
                    .computeIfAbsent(cardOf(id, port), _ -> new HashSet<>())
                    .add(id.node() + "/" + port.slot());
              }
            });
    var sharing = new HashSet<PortId>();
    for (List<PortId> ids : byPlace.values()) {
      String card = cardOf(ids.getFirst(), fabric.port(ids.getFirst()).port());
      if (ids.size() > 1 || slotsByCard.getOrDefault(card, Set.of()).size() > 1) {
        sharing.addAll(ids);
      }
    }
    return sharing;
  }

  private static String cardOf(PortId id, Port port) {
    return requireNonNullElse(port.card().systemImageGuid(), id.node() + "/" + port.slot());
  }

  /**
   * Describes the amount of foreign traffic, if there was enough to lower a result.
   *
   * @param mayShare whether the physical port may carry another measurement of ours
   */
  static Optional<String> describe(
      Measurement measured, Port port, Counters rises, boolean mayShare) {
    // Retransmissions are our own traffic, and no counter says how many bytes they took.
    boolean retransmitted =
        retransmitted(measured.clientObservations())
            || retransmitted(measured.serverObservations());
    long messages = measured.messages() + requireNonNullElse(measured.lostMessages(), 0L);
    if (port.hasHardwareRate() && rises.packets() == null) {
      double ownBytes = maxBytes(measured, messages);
      double foreignBytes =
          onFunction(
              rises,
              measured.settings().transport(),
              retransmitted
                  ? Double.POSITIVE_INFINITY
                  : ownBytes + maxStaleBytes(measured, port, lagSeconds(port)));
      Counters.Traffic physical = rises.physicalBytes();
      if (physical != null && !mayShare) {
        double rdmaBytes =
            rises.bytes() == null
                ? Double.POSITIVE_INFINITY
                : FRAMING_FACTOR * rises.bytes().larger();
        double staleBytes =
            maxStaleBytes(measured, port, isMlx5(port) ? ETHTOOL_LAG_SECONDS : POLLED_LAG_SECONDS);
        double oursBytes = Math.max(ownBytes, retransmitted ? rdmaBytes : 0) + staleBytes;
        foreignBytes = Math.max(foreignBytes, physical.larger() - oursBytes);
      }
      double linkGbps = port.rateOrZeroGbps();
      double gbps = foreignBytes * 8e-9 / measured.seconds();
      return gbps > MIN_SHARE_OF_LINK * linkGbps
          ? Optional.of(Figures.gbps(Math.min(gbps, linkGbps)) + " or more")
          : Optional.empty();
    }
    double ownPackets = maxPackets(measured, messages);
    double foreign =
        rises.packets() == null || retransmitted ? 0 : rises.packets().larger() - ownPackets;
    return foreign > Math.max(MIN_PACKETS, MIN_SHARE_OF_OWN_PACKETS * ownPackets)
        ? Optional.of("%d packets or more".formatted((long) foreign))
        : Optional.empty();
  }

  /** The least that a port carried in its busier direction, for any flow or program. */
  static double countedBytes(Measurement measured, Port port, Counters rises) {
    return onFunction(
        rises, measured.settings().transport(), lagSeconds(port) * port.rateOrZeroGbps() / 8e-9);
  }

  /** The most that a flow put on a port. No counter says how many bytes were retransmitted. */
  static double maxOwnBytes(Measurement measured) {
    return retransmitted(measured.clientObservations())
            || retransmitted(measured.serverObservations())
        ? Double.POSITIVE_INFINITY
        : maxBytes(measured, measured.messages() + requireNonNullElse(measured.lostMessages(), 0L));
  }

  /** The function's RDMA and its interface's traffic beyond ours, in the busier direction. */
  private static double onFunction(Counters rises, Transport transport, double ownBytes) {
    Counters.Traffic rdma = requireNonNullElse(rises.bytes(), NONE);
    Counters.Traffic other = requireNonNullElse(rises.interfaceBytes(), NONE);
    if (!transport.isRdma()) {
      // Our TCP is on the interface's counters, or with IPoIB on the port's own.
      return Math.max(0, rdma.plus(other).larger() - ownBytes);
    }
    return Math.max(
        Math.max(0, rdma.sent() - ownBytes) + other.sent(),
        Math.max(0, rdma.received() - ownBytes) + other.received());
  }

  private static double lagSeconds(Port port) {
    boolean isBroadcom = requireNonNullElse(port.card().driver(), "").startsWith("bnxt");
    return isBroadcom ? POLLED_LAG_SECONDS : USUAL_LAG_SECONDS;
  }

  private static boolean isMlx5(Port port) {
    return "mlx5_core".equals(port.card().driver());
  }

  private static boolean retransmitted(@Nullable Observations seen) {
    Counters rises = seen == null ? null : seen.counters();
    return rises != null
        && !(rises.of(Counter.Kind.Loss).isEmpty()
            && rises.of(Counter.Kind.ReceiverNotReady).isEmpty());
  }

  /**
   * The most bytes that a stale first reading can add. They are those of our warm-up, and before it
   * of another measurement of ours, which may have filled the link.
   */
  private static double maxStaleBytes(Measurement measured, Port port, double lagSeconds) {
    double warmUpSeconds = 0;
    long warmUpMessages = 0;
    for (EndpointStats end :
        Arrays.asList(measured.clientConditions(), measured.serverConditions())) {
      if (end != null && end.warmUp() != null) {
        warmUpSeconds = Math.max(warmUpSeconds, end.warmUp().seconds());
        warmUpMessages += end.warmUp().messages();
      }
    }
    double linkBytesPerSecond = port.rateOrZeroGbps() / 8e-9;
    double earlierBytes = Math.max(0, lagSeconds - warmUpSeconds) * linkBytesPerSecond;
    return Math.min(
        lagSeconds * linkBytesPerSecond, maxBytes(measured, warmUpMessages) + earlierBytes);
  }

  private static double maxBytes(Measurement measured, long messages) {
    return messagesOnPort(measured, messages) * measured.bytesOfMessage()
        + maxPackets(measured, messages) * MAX_HEADER_BYTES;
  }

  /** Allows for an acknowledgement of every packet, and for a request for every read. */
  private static double maxPackets(Measurement measured, long messages) {
    // A checked message may bring a notice, a read of the receiver's count and the answers to both.
    int extra = measured.settings().verifyEveryMessage() ? 5 : 1;
    return messagesOnPort(measured, messages) * (2 * measured.packetsPerMessage() + extra);
  }

  /** In a loopback ping-pong, the port sends the replies too. */
  private static double messagesOnPort(Measurement measured, long messages) {
    boolean sendsReplies =
        measured.client().equals(measured.server()) && measured.settings().pingPongs();
    return (sendsReplies ? 2.0 : 1.0) * messages;
  }
}
