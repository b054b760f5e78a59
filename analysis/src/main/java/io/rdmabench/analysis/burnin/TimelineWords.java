package io.rdmabench.analysis.burnin;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.timeline.Pass;
import io.rdmabench.model.timeline.PortHistory;
import io.rdmabench.model.timeline.Quantity;
import io.rdmabench.model.timeline.Timeline;
import io.rdmabench.model.workload.Endpoint;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Stream;

/** Puts the times and the readings of a burn-in into words. */
record TimelineWords(Timeline timeline, ResultSeries series) {
  private static final int MAX_PORTS = 6;

  /** Such as {@code pass 31 of 96, which ended at 2027-01-02T03:04:05Z}. */
  String pass(int round) {
    Pass pass = timeline.passOf(round);
    return "pass %d of %d%s"
        .formatted(
            pass.number(),
            timeline.passes().size(),
            pass.endedAt() == null ? "" : " (which ended at %s)".formatted(time(pass.endedAt())));
  }

  static String time(Instant at) {
    return at.truncatedTo(ChronoUnit.SECONDS).toString();
  }

  /** In which passes these readings lie, such as {@code in 3 passes, first in pass 31 of 96}. */
  String when(List<BadReading> readings) {
    int first = readings.stream().mapToInt(BadReading::round).min().orElseThrow();
    int count = passesOf(readings).size();
    if (count == 1) {
      return "in " + pass(first);
    }
    boolean toTheEnd = timeline.passOf(first).number() + count > timeline.passes().size();
    return toTheEnd
        ? "from %s to the end".formatted(pass(first))
        : "in %d passes, first in %s".formatted(count, pass(first));
  }

  /** A sentence about the lowest of these readings. */
  String worst(List<BadReading> lows) {
    BadReading worst = Collections.min(lows, BadReading.WORST_FIRST);
    Metric metric = series.metric();
    return "At worst, in pass %d, %s on %s gave %s, where it can give %s."
        .formatted(
            timeline.passOf(worst.round()).number(),
            series.workload().label(),
            worst.label(),
            metric.format(worst.value()),
            metric.format(worst.level()));
  }

  /** A sentence that starts with a space, if the port's card has a sensor. */
  String temperature(Endpoint port, List<BadReading> readings) {
    PortHistory history = timeline.port(port.id()).orElseThrow();
    Set<Pass> bad = passesOf(readings);
    OptionalDouble then = hottest(history, bad.stream());
    OptionalDouble otherwise =
        hottest(history, timeline.passes().stream().filter(not(bad::contains)));
    if (then.isEmpty()) {
      return "";
    }
    return " Its card reached %s °C then%s."
        .formatted(
            Figures.number(then.orElseThrow()),
            otherwise.isEmpty()
                ? ""
                : ", and %s °C in the other passes"
                    .formatted(Figures.number(otherwise.orElseThrow())));
  }

  /** The ports that are in most of these readings, the first in most. */
  static String commonestPorts(List<BadReading> readings) {
    Map<String, Long> counts =
        readings.stream()
            .flatMap(bad -> Stream.of(bad.history().client(), bad.history().server()))
            .collect(groupingBy(Endpoint::label, counting()));
    return Words.list(
        counts.entrySet().stream()
            .sorted(
                Map.Entry.<String, Long>comparingByValue()
                    .reversed()
                    .thenComparing(Map.Entry::getKey, Words.NATURAL_ORDER))
            .map(Map.Entry::getKey)
            .toList(),
        MAX_PORTS);
  }

  private Set<Pass> passesOf(List<BadReading> readings) {
    return readings.stream().map(bad -> timeline.passOf(bad.round())).collect(toSet());
  }

  private static OptionalDouble hottest(PortHistory history, Stream<Pass> passes) {
    return passes.flatMapToDouble(pass -> history.in(pass, Quantity.CARD_CELSIUS).stream()).max();
  }
}
