package io.rdmabench.analysis.diagnose;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Observations;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Detects traffic of other programs: more on a port's counters than our measurement explains. */
final class ForeignTraffic {
  /** More than the headers of any transport's packet, and more than an acknowledgement. */
  private static final long MAX_HEADER_BYTES = 128;

  private static final double MIN_SHARE_OF_LINK = 0.05;

  /** For a device that counts only packets, whose share of the link cannot be known. */
  private static final double MIN_SHARE_OF_OWN_PACKETS = 0.25;

  private static final long MIN_PACKETS = 1000;

  /** The kernel caches the counters for this long, and reading them takes about as long. */
  private static final double USUAL_LAG_SECONDS = 0.01;

  /** Broadcom's firmware updates its byte counts once a second. */
  private static final double BROADCOM_LAG_SECONDS = 1;

  private ForeignTraffic() {}

  /** Describes the amount of foreign traffic, if there was enough to lower a result. */
  static Optional<String> describe(Measurement measured, Port port, Counters rises) {
    // Retransmissions are our own traffic, and no counter says how many bytes they took.
    if (retransmitted(measured.clientObservations())
        || retransmitted(measured.serverObservations())) {
      return Optional.empty();
    }
    long messages = measured.messages() + requireNonNullElse(measured.lostMessages(), 0L);
    if (rises.bytes() != null && port.hasHardwareRate()) {
      double linkGbps = port.rateOrZeroGbps();
      double ownBytes = maxBytes(measured, messages) + maxStaleBytes(measured, port);
      double gbps = (rises.bytes().larger() - ownBytes) * 8e-9 / measured.seconds();
      return gbps > MIN_SHARE_OF_LINK * linkGbps
          ? Optional.of(Figures.gbps(Math.min(gbps, linkGbps)) + " or more")
          : Optional.empty();
    }
    double ownPackets = maxPackets(measured, messages);
    double foreign = rises.packets() == null ? 0 : rises.packets().larger() - ownPackets;
    return foreign > Math.max(MIN_PACKETS, MIN_SHARE_OF_OWN_PACKETS * ownPackets)
        ? Optional.of("%d packets or more".formatted((long) foreign))
        : Optional.empty();
  }

  static long packetsPerMessage(Measurement measured) {
    return Math.max(1, Math.ceilDiv(measured.messageSizeBytes(), measured.route().mtuBytes()));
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
  private static double maxStaleBytes(Measurement measured, Port port) {
    boolean isBroadcom = requireNonNullElse(port.card().driver(), "").startsWith("bnxt");
    double lagSeconds = isBroadcom ? BROADCOM_LAG_SECONDS : USUAL_LAG_SECONDS;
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
    return messagesOnPort(measured, messages) * measured.messageSizeBytes()
        + maxPackets(measured, messages) * MAX_HEADER_BYTES;
  }

  /** Allows for an acknowledgement of every packet, and for a request for every read. */
  private static double maxPackets(Measurement measured, long messages) {
    return messagesOnPort(measured, messages) * (2 * packetsPerMessage(measured) + 1);
  }

  /** In a loopback ping-pong, the port sends the replies too. */
  private static double messagesOnPort(Measurement measured, long messages) {
    boolean sendsReplies =
        measured.client().equals(measured.server()) && measured.settings().pingPongs();
    return (sendsReplies ? 2.0 : 1.0) * messages;
  }
}
