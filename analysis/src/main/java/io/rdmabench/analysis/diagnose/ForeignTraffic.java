package io.rdmabench.analysis.diagnose;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Observations;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells from a port's counters whether it carried more than a measurement can account for. */
final class ForeignTraffic {
  /** More than any transport puts around a packet, and than an acknowledgement takes. */
  private static final long HEADER_BYTES = 128;

  private static final double NOTABLE_SHARE_OF_LINK = 0.05;

  /** Where a device counts only packets, nothing says how much of its link they took. */
  private static final double NOTABLE_SHARE_OF_OWN_PACKETS = 0.25;

  private static final long MIN_NOTABLE_PACKETS = 1000;

  /** The kernel serves a reading for this long, and one takes about as long to make. */
  private static final double USUAL_LAG_SECONDS = 0.01;

  /** Broadcom's firmware hands its byte counts over once a second. */
  private static final double BROADCOM_LAG_SECONDS = 1;

  private ForeignTraffic() {}

  /** How much was not ours, in words, if that is enough to spoil a figure. */
  static Optional<String> at(Measurement measured, Port port, Counters seen) {
    // What is sent again is ours, and nothing says how much of it there was.
    boolean resent =
        Stream.of(true, false)
            .flatMap(
                atClient ->
                    CounterAnalysis.observations(measured, atClient)
                        .map(Observations::counters)
                        .stream())
            .anyMatch(
                counters ->
                    !counters.of(Counter.Kind.Loss).isEmpty()
                        || !counters.of(Counter.Kind.ReceiverNotReady).isEmpty());
    if (resent) {
      return Optional.empty();
    }
    long messages = measured.messages() + requireNonNullElse(measured.lostMessages(), 0L);
    Double linkGbps = port.dataRateGbps();
    if (seen.bytes() != null && linkGbps != null && !port.card().software()) {
      double ownBytes =
          mostBytes(measured, messages) + mostBytesBeforeLap(measured, port, linkGbps);
      double gbps = (seen.bytes().larger() - ownBytes) * 8e-9 / measured.seconds();
      return gbps > NOTABLE_SHARE_OF_LINK * linkGbps
          ? Optional.of(Figures.gbps(Math.min(gbps, linkGbps)) + " or more")
          : Optional.empty();
    }
    double ownPackets = mostPackets(measured, messages);
    return Optional.ofNullable(seen.packets())
        .map(packets -> packets.larger() - ownPackets)
        .filter(
            more -> more > Math.max(MIN_NOTABLE_PACKETS, NOTABLE_SHARE_OF_OWN_PACKETS * ownPackets))
        .map(more -> "%d packets or more".formatted(more.longValue()));
  }

  /**
   * A stale reading at the lap's start adds what came just before: our warm-up, and before that
   * another measurement of ours, which may have filled the link.
   */
  private static double mostBytesBeforeLap(Measurement measured, Port port, double linkGbps) {
    double lagSeconds =
        requireNonNullElse(port.card().driver(), "").startsWith("bnxt")
            ? BROADCOM_LAG_SECONDS
            : USUAL_LAG_SECONDS;
    List<EndpointStats.WarmUp> warmUps =
        Stream.concat(
                Stream.of(measured.clientConditions()),
                Stream.ofNullable(measured.serverConditions()))
            .flatMap(end -> Stream.ofNullable(end.warmUp()))
            .toList();
    double warmSeconds =
        warmUps.stream().mapToDouble(EndpointStats.WarmUp::seconds).max().orElse(0);
    double linkBytesPerSecond = linkGbps / 8e-9;
    return Math.min(
        lagSeconds * linkBytesPerSecond,
        mostBytes(measured, warmUps.stream().mapToLong(EndpointStats.WarmUp::messages).sum())
            + Math.max(0, lagSeconds - warmSeconds) * linkBytesPerSecond);
  }

  private static double mostBytes(Measurement measured, long messages) {
    return crossings(measured, messages) * measured.messageSizeBytes()
        + mostPackets(measured, messages) * HEADER_BYTES;
  }

  /** Each packet may be acknowledged, and each read is asked for. */
  private static double mostPackets(Measurement measured, long messages) {
    return crossings(measured, messages) * (2 * packetsPerMessage(measured) + 1);
  }

  /** A port that plays ping-pong with itself sends the answers too. */
  private static double crossings(Measurement measured, long messages) {
    boolean answersItself =
        measured.client().equals(measured.server()) && measured.settings().pingPongs();
    return (answersItself ? 2.0 : 1.0) * messages;
  }

  static long packetsPerMessage(Measurement measured) {
    return Math.max(1, Math.ceilDiv(measured.messageSizeBytes(), measured.route().mtuBytes()));
  }
}
