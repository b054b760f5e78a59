package io.rdmabench.model.timeline;

import static java.util.Comparator.comparingDouble;

import io.rdmabench.crds.status.TestSummary.Spread;
import io.rdmabench.crds.units.Figures;
import java.time.Instant;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What all ports did in one pass, or in several that follow each other. A spread is over the ports
 * and the passes, and a count is their sum.
 *
 * @param bandwidthGbps the lower of what a port sent and what it received
 * @param worstPort the one with the lowest bandwidth, or else the highest latency
 * @param errors absent, like the link flaps and the lost packets, if none was counted and no port
 *     could count them all
 * @param failures how often a pair's traffic failed
 */
public record Period(
    int firstPass,
    int lastPass,
    @Nullable Instant endedAt,
    double seconds,
    @Nullable Spread bandwidthGbps,
    @Nullable Spread latencyMicros,
    @Nullable String worstPort,
    @Nullable Long errors,
    @Nullable Long linkFlaps,
    @Nullable Long lostPackets,
    long failures,
    @Nullable Spread cardCelsius,
    @Nullable Spread moduleCelsius) {

  private record PortInPass(PortHistory port, Pass pass) {
    OptionalDouble of(Quantity quantity) {
      return port.in(pass, quantity);
    }

    OptionalDouble gbps() {
      return port.gbpsIn(pass);
    }
  }

  /** Divides a timeline into at most this many periods, of which only the last may be shorter. */
  public static List<Period> of(Timeline timeline, int maxCount) {
    List<PortHistory> ports = timeline.ports();
    int length = Math.max(1, Math.ceilDiv(timeline.passes().size(), maxCount));
    return timeline.passes().stream()
        .gather(Gatherers.windowFixed(length))
        .map(passes -> of(timeline, ports, passes))
        .toList();
  }

  private static Period of(Timeline timeline, List<PortHistory> ports, List<Pass> passes) {
    List<PortInPass> all =
        ports.stream()
            .flatMap(port -> passes.stream().map(pass -> new PortInPass(port, pass)))
            .toList();
    boolean countsErrors = ports.stream().anyMatch(port -> port.whyErrorsAreUnknown().isEmpty());
    boolean countsLoss = ports.stream().anyMatch(port -> port.whyLossIsUnknown().isEmpty());
    return new Period(
        passes.getFirst().number(),
        passes.getLast().number(),
        passes.getLast().endedAt(),
        Figures.rounded(passes.stream().mapToDouble(Pass::seconds).sum()),
        spread(all, PortInPass::gbps),
        spread(all, each -> each.of(Quantity.LATENCY_MICROS)),
        worstOf(all),
        count(all, Quantity.ERRORS, countsErrors),
        count(all, Quantity.LINK_FLAPS, countsErrors),
        count(all, Quantity.LOST_PACKETS, countsLoss),
        passes.stream().mapToLong(timeline::failuresIn).sum(),
        spread(all, each -> each.of(Quantity.CARD_CELSIUS)),
        spread(all, each -> each.of(Quantity.MODULE_CELSIUS)));
  }

  private static @Nullable String worstOf(List<PortInPass> all) {
    Stream<PortInPass> timed =
        all.stream().filter(each -> each.of(Quantity.LATENCY_MICROS).isPresent());
    return all.stream()
        .filter(each -> each.gbps().isPresent())
        .min(comparingDouble(each -> each.gbps().orElseThrow()))
        .or(
            () ->
                timed.max(comparingDouble(each -> each.of(Quantity.LATENCY_MICROS).orElseThrow())))
        .map(each -> each.port().port().label())
        .orElse(null);
  }

  private static @Nullable Spread spread(
      List<PortInPass> all, Function<PortInPass, OptionalDouble> figure) {
    return Spread.of(all.stream().map(figure).flatMapToDouble(OptionalDouble::stream)).orElse(null);
  }

  private static @Nullable Long count(List<PortInPass> all, Quantity quantity, boolean isCounted) {
    long sum = Math.round(all.stream().mapToDouble(each -> each.of(quantity).orElseThrow()).sum());
    return sum > 0 || isCounted ? sum : null;
  }
}
