package io.rdmabench.analysis.cabling;

import static java.util.stream.Collectors.joining;

import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counter.Kind;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.CableEnd;
import io.rdmabench.model.topology.LinkRate;
import io.rdmabench.model.topology.TopologyPort;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads the error counters at both ends of each cable. Waits and discards come from congestion, and
 * say nothing against a cable.
 */
final class ErrorChecks {
  /** Plugging a cable in leaves some errors, and a switch's counters may be years old. */
  private static final long MIN_LARGE_TOTAL = 100;

  private static final long MIN_LARGE_TOTAL_OF_RETRAININGS = 10;

  /** Packets that an earlier switch has marked as bad, which were damaged on another cable. */
  private static final String DAMAGED_ELSEWHERE = "port_rcv_remote_physical_errors";

  private record Count(CableEnd end, Counter counter, long value, boolean isSaturated) {}

  private ErrorChecks() {}

  static List<CableIssue> of(Cabling cabling, @Nullable Duration counted) {
    return cabling.cables().stream()
        .filter(cabling::matters)
        .flatMap(cable -> issueOf(cabling, cable, counted).stream())
        .toList();
  }

  private static Optional<CableIssue> issueOf(
      Cabling cabling, Cable cable, @Nullable Duration counted) {
    List<Count> rises = countsOf(cable, TopologyPort::rise);
    if (rises.isEmpty()) {
      return ofTotals(cabling, cable);
    } else if (counted == null) {
      return Optional.empty();
    }
    LinkRate link = cable.link();
    double bits = link == null ? 0 : link.dataGbps() * 1e6 * counted.toMillis();
    double failing = Counter.failingErrors(bits);
    boolean fails =
        rises.stream()
            .anyMatch(
                rise ->
                    rise.counter().kind() == Kind.LinkFlap
                        || (rise.counter().kind() == Kind.BadCable && rise.value() >= failing));
    return Optional.of(
        cabling.issue(
            cable,
            fails ? Reason.CableErrors : Reason.SwitchErrorsRising,
            "The errors of %s are rising: %s."
                .formatted(cable.label(), describe(rises, rise -> "+" + rise.value())),
            largest(rises)));
  }

  private static Optional<CableIssue> ofTotals(Cabling cabling, Cable cable) {
    // A host's link goes down whenever the host starts.
    List<Count> totals =
        countsOf(cable, TopologyPort::counters).stream()
            .filter(
                total ->
                    cable.joinsSwitches()
                        || total.counter().kind() != Kind.LinkFlap
                        || total.value() >= MIN_LARGE_TOTAL)
            .toList();
    if (totals.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        cabling.issue(
            cable,
            totals.stream().anyMatch(ErrorChecks::isLarge)
                ? Reason.SwitchPortErrors
                : Reason.PastSwitchErrors,
            "%s has errors of unknown age: %s.%s"
                .formatted(
                    cable.label(),
                    describe(
                        totals, total -> total.value() + (total.isSaturated() ? " or more" : "")),
                    totals.stream().anyMatch(Count::isSaturated)
                        ? " A counter that is full shows no new errors until it is cleared."
                        : ""),
            largest(totals)));
  }

  private static boolean isLarge(Count total) {
    // The narrow counters count events that each stop the link.
    boolean countsRetrainings = total.counter().bits() > 0 && total.counter().bits() <= Byte.SIZE;
    return total.value() >= (countsRetrainings ? MIN_LARGE_TOTAL_OF_RETRAININGS : MIN_LARGE_TOTAL);
  }

  private static List<Count> countsOf(
      Cable cable, Function<TopologyPort, @Nullable Counters> reading) {
    var counts = new ArrayList<Count>();
    for (CableEnd end : List.of(cable.near(), cable.far())) {
      Counters counters = reading.apply(end.port());
      if (counters == null) {
        continue;
      }
      counters
          .events()
          .forEach(
              (name, value) ->
                  Counter.named(name)
                      .filter(counter -> value > 0 && isOfCable(counter))
                      .ifPresent(
                          counter ->
                              counts.add(
                                  new Count(
                                      end,
                                      counter,
                                      value,
                                      counters.unknown().get(name)
                                          == Counters.UnknownCause.Saturated))));
    }
    return counts;
  }

  private static boolean isOfCable(Counter counter) {
    return EnumSet.of(Kind.BadCable, Kind.Damage, Kind.LinkFlap).contains(counter.kind())
        && !counter.name().equals(DAMAGED_ELSEWHERE);
  }

  private static String describe(List<Count> counts, Function<Count, String> figure) {
    return counts.stream()
        .map(
            each ->
                "%s %s at %s"
                    .formatted(each.counter().name(), figure.apply(each), each.end().label()))
        .collect(joining(", "));
  }

  private static double largest(List<Count> counts) {
    return counts.stream().mapToDouble(Count::value).max().orElse(0);
  }
}
