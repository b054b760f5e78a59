package io.rdmabench.analysis.results;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rdmabench.analysis.judge.FaultFindings;
import io.rdmabench.analysis.plan.SpecThreshold;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Holds what was asked for against its pass marks. One miss fails the run: the user set the mark,
 * and needs no second opinion.
 */
public final class Expectations {
  private static final int EXAMPLES = 3;

  private final Map<Key, Tally> tallies = new LinkedHashMap<>();
  private final Map<String, Finding> unjudged = new LinkedHashMap<>();
  private final Set<String> doubtedNodes = new HashSet<>();

  private record Key(int workload, SpecThreshold limit) {}

  /** The shortfall is 1 at the mark, and lower the worse. */
  private record Miss(PortPair link, double seen, double due, double shortfall) {}

  private static final class Tally {
    final List<Miss> worst = new ArrayList<>();
    int held;
    int missed;
  }

  void add(Sample sample, WorkloadCriteria bars) {
    for (SpecThreshold limit : bars.limits()) {
      Optional<Double> due =
          limit.kind() == SpecThreshold.Kind.MIN_PERCENT_OF_CEILING
              ? bars.ceilingGbps(sample.link()).map(gbps -> gbps * limit.value() / 100)
              : Optional.of(limit.value());
      if (due.isEmpty()) {
        unjudged.computeIfAbsent(
            bars.workload().test(),
            test ->
                Reason.NoCeiling.about(
                    Subject.RUN.inTest(test),
                    "%s expects %s%% of the ceiling, and %s has none: it is a software device, or its link's rate is unknown."
                        .formatted(test, Figures.number(limit.value()), bars.label(sample.link())),
                    "Write the mark as a bandwidth, like 10Gb/s."));
        continue;
      }
      Tally tally = tallies.computeIfAbsent(new Key(sample.workload(), limit), _ -> new Tally());
      tally.held++;
      double seen = seen(sample, limit.kind());
      double shortfall = limit.kind().isLatency() ? due.get() / seen : seen / due.get();
      if (shortfall < 1 && sample.disturbed()) {
        unjudged.computeIfAbsent(
            bars.workload().test(),
            test ->
                FaultFindings.besideForeignTraffic(
                    Subject.RUN.inTest(test),
                    "%s missed its %s on %s, with %s."
                        .formatted(
                            bars.workload().label(),
                            limit.kind().field(),
                            bars.label(sample.link()),
                            format(limit.kind(), seen))));
      } else if (shortfall < 1) {
        tally.missed++;
        doubtedNodes.addAll(List.of(sample.link().client().node(), sample.link().server().node()));
        tally.worst.add(new Miss(sample.link(), seen, due.get(), shortfall));
        tally.worst.sort(comparingDouble(Miss::shortfall));
        tally.worst.subList(Math.min(EXAMPLES, tally.worst.size()), tally.worst.size()).clear();
      }
    }
  }

  /** The ends of every pair that missed a mark. */
  public Set<String> doubtedNodes() {
    return doubtedNodes;
  }

  public Stream<Finding> findings(List<WorkloadCriteria> bars) {
    return Stream.concat(
        unjudged.values().stream(),
        tallies.entrySet().stream()
            .filter(entry -> entry.getValue().missed > 0)
            .map(
                entry ->
                    finding(
                        bars.get(entry.getKey().workload()),
                        entry.getKey().limit(),
                        entry.getValue())));
  }

  private static Finding finding(WorkloadCriteria bars, SpecThreshold limit, Tally tally) {
    Miss worst = tally.worst.getFirst();
    String mark =
        "%s of %s%s"
            .formatted(
                limit.kind().field(),
                format(limit.kind(), worst.due()),
                limit.kind() == SpecThreshold.Kind.MIN_PERCENT_OF_CEILING
                    ? " (%s%% of the ceiling)".formatted(Figures.number(limit.value()))
                    : "");
    String examples =
        tally.worst.stream()
            .map(miss -> format(limit.kind(), miss.seen()) + " on " + bars.label(miss.link()))
            .collect(joining(", "));
    return Reason.BelowExpectation.about(
        tally.missed == 1 ? bars.subject(worst.link()) : Subject.RUN.inTest(bars.workload().test()),
        "%s missed its %s%s: %s%s."
            .formatted(
                bars.workload().label(),
                mark,
                tally.held == 1
                    ? ""
                    : " in %d of %d measurements".formatted(tally.missed, tally.held),
                tally.missed > EXAMPLES ? "at worst " : "",
                examples),
        tally.missed == tally.held
            ? "Check that the mark suits these cards and settings. If it does, look at what all the"
                + " pairs share: MTU, flow control, PCIe slots."
            : "Check the ports that these pairs have in common, and their cables.");
  }

  private static double seen(Sample sample, SpecThreshold.Kind kind) {
    return switch (kind) {
      case MIN_GBPS, MIN_PERCENT_OF_CEILING -> requireNonNull(sample.gbps());
      case MIN_MESSAGES_PER_SECOND -> sample.messagesPerSecond();
      case MAX_MEAN_MICROS -> requireNonNull(sample.latency()).mean();
      case MAX_P50_MICROS -> requireNonNull(sample.latency()).p50();
      case MAX_P99_MICROS -> requireNonNull(sample.latency()).p99();
    };
  }

  private static String format(SpecThreshold.Kind kind, double value) {
    return kind.isLatency()
        ? Figures.micros(value)
        : kind == SpecThreshold.Kind.MIN_MESSAGES_PER_SECOND
            ? Figures.messageRate(value)
            : Figures.gbps(value);
  }
}
