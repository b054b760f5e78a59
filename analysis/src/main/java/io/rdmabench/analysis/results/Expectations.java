package io.rdmabench.analysis.results;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.joining;

import io.rdmabench.analysis.ceiling.Loss;
import io.rdmabench.analysis.plan.SpecThreshold;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.Sample;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.workload.Settings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks the first reading of each pair or storage client against the user's {@code expect}. One
 * miss fails the run, because the user set the threshold. Only a reading that our own pause spoiled
 * is replaced by a later one.
 */
public final class Expectations {
  private static final int MAX_EXAMPLES = 3;

  /** For each test, the first reason why an expectation could not be judged. */
  private final Map<String, Finding> unjudged = new LinkedHashMap<>();

  private final Map<Finding, Loss> missed = new LinkedHashMap<>();
  private final Set<String> unclearedNodes = new HashSet<>();

  private record Miss(PairResult row, Metric metric, double value, double threshold) {}

  /**
   * The finding for a slow reading that met foreign traffic. The description is a whole sentence.
   */
  public static Finding besideForeignTraffic(Subject subject, String description) {
    return Reason.LowBesideForeignTraffic.about(
        subject,
        description
            + " Its ports carried traffic that was not ours, so it neither passes nor fails.");
  }

  /** Checks one workload, and grades the rows that miss. */
  public void check(
      ResultSeries series,
      List<SpecThreshold> expectations,
      Function<PairResult, @Nullable Double> ceilingGbps) {
    check(series, expectations, ceilingGbps, _ -> false);
  }

  /** The same, where some readings are void. A row that has only those is not checked. */
  public void check(
      ResultSeries series,
      List<SpecThreshold> expectations,
      Function<PairResult, @Nullable Double> ceilingGbps,
      Predicate<Sample> isVoid) {
    expectations.forEach(expected -> checkOne(series, expected, ceilingGbps, isVoid));
  }

  /** Whether a reading misses an expectation, and would meet all if our thread had not paused. */
  public static boolean areMissedOnlyByPause(Reading reading, WorkloadCriteria criteria) {
    return areMissed(reading, criteria, reading.sample()::value)
        && !areMissedWithoutPause(reading, criteria);
  }

  static boolean areMissedWithoutPause(Reading reading, WorkloadCriteria criteria) {
    return areMissed(reading, criteria, reading::valueWithoutPause);
  }

  private static boolean areMissed(
      Reading reading, WorkloadCriteria criteria, ToDoubleFunction<Metric> value) {
    for (SpecThreshold expected : criteria.expectations()) {
      Metric metric = metricOf(expected, WorkloadId.of(criteria.workload()), reading.sample());
      Double threshold = thresholdOf(expected, criteria.ceilingGbps(criteria.ceilingOf(reading)));
      if (threshold != null
          && reading.sample().values().containsKey(metric)
          && metric.score(value.applyAsDouble(metric), threshold) < 1) {
        return true;
      }
    }
    return false;
  }

  /** The ends of every pair that missed an expectation. */
  public Set<String> unclearedNodes() {
    return unclearedNodes;
  }

  public Stream<Finding> findings() {
    return Stream.concat(unjudged.values().stream(), missed.keySet().stream());
  }

  /** For each missed expectation, what its worst reading lost. */
  public Map<Finding, Loss> losses() {
    return missed;
  }

  /** In the unit of its metric. Null if it is a percentage of the ceiling, and there is none. */
  static @Nullable Double thresholdOf(SpecThreshold expected, @Nullable Double ceilingGbps) {
    if (expected.kind() != SpecThreshold.Kind.MIN_PERCENT_OF_CEILING) {
      return expected.value();
    }
    return ceilingGbps == null ? null : ceilingGbps * expected.value() / 100;
  }

  private static Metric metricOf(SpecThreshold expected, WorkloadId workload, Sample sample) {
    boolean isRing = sample.settings() != null && sample.settings().allReduce();
    return switch (expected.kind()) {
      case MIN_GBPS, MIN_PERCENT_OF_CEILING ->
          isRing ? Metric.BusBandwidthGbps : Metric.BandwidthGbps;
      case MAX_TAIL_RATIO -> Metric.TailRatio;
      case MIN_MESSAGES_PER_SECOND -> workload.isStorage() ? Metric.Iops : Metric.MessagesPerSecond;
      case MAX_MEAN_MICROS -> Metric.MeanLatencyMicros;
      case MAX_P50_MICROS -> Metric.P50LatencyMicros;
      case MAX_P99_MICROS -> Metric.P99LatencyMicros;
    };
  }

  private void checkOne(
      ResultSeries series,
      SpecThreshold expected,
      Function<PairResult, @Nullable Double> ceilingGbps,
      Predicate<Sample> isVoid) {

    var worst = new ArrayList<Miss>();
    int checked = 0;
    int misses = 0;
    for (PairResult row : series.rows()) {
      Sample first =
          row.samples().stream()
              .filter(each -> each.isEvidence() && each.problem() == null && !isVoid.test(each))
              .findFirst()
              .orElse(null);
      if (!row.hasPlannedValue() || first == null) {
        continue;
      }
      Metric metric = metricOf(expected, series.workload(), first);
      if (!first.values().containsKey(metric)) {
        // The pair was not measured under load, which is reported as a gap.
        continue;
      }
      Double threshold = thresholdOf(expected, ceilingGbps.apply(row));
      if (threshold == null) {
        unjudged.computeIfAbsent(row.workload().test(), _ -> noCeiling(row, expected));
        continue;
      }
      checked++;
      double value = first.value(metric);
      if (metric.score(value, threshold) >= 1) {
        continue;
      }
      boolean disturbed = first.validity() == Sample.Validity.DISTURBED;
      if (!row.grade().fails()) {
        Grade grade = disturbed ? Grade.Disturbed : Grade.BelowThreshold;
        series.grade(row.pair(), _ -> row.showing(first).with(grade));
      }
      if (disturbed) {
        unjudged.computeIfAbsent(
            row.workload().test(), _ -> disturbed(row, expected, metric.format(value)));
        continue;
      }
      misses++;
      unclearedNodes.addAll(row.pair().nodes());
      worst.add(new Miss(row, metric, value, threshold));
      worst.sort(comparingDouble(miss -> metric.score(miss.value(), miss.threshold())));
      if (worst.size() > MAX_EXAMPLES) {
        worst.removeLast();
      }
    }
    if (misses > 0) {
      missed.put(finding(expected, worst, misses, checked), lossOf(worst.getFirst()));
    }
  }

  private static Loss lossOf(Miss miss) {
    Settings settings = miss.row().first().settings();
    return miss.metric() != Metric.BandwidthGbps || settings == null
        ? Loss.UNKNOWN
        : new Loss(
            miss.value() / settings.summedDirections(),
            miss.threshold() / settings.summedDirections(),
            false,
            false);
  }

  private static Finding noCeiling(PairResult row, SpecThreshold expected) {
    String test = row.workload().test();
    return Reason.NoCeiling.about(
        Subject.RUN.inTest(test),
        "%s expects %s%% of the ceiling, and %s has none: %s."
            .formatted(
                test,
                Figures.number(expected.value()),
                row.label(),
                row.workload().isStorage()
                    ? "no port was seen to carry it, or a software device did"
                    : "it is a software device, or its link's rate is unknown"));
  }

  private static Finding disturbed(PairResult row, SpecThreshold expected, String value) {
    return besideForeignTraffic(
        Subject.RUN.inTest(row.workload().test()),
        "%s missed its %s on %s, with %s."
            .formatted(row.workloadLabel(), expected.kind().field(), row.label(), value));
  }

  private static Finding finding(
      SpecThreshold expected, List<Miss> worst, int misses, int checked) {
    PairResult row = worst.getFirst().row();
    Metric metric = worst.getFirst().metric();
    // The storage itself may be at fault, so a miss there names no client.
    boolean storage = row.workload().isStorage();
    return Reason.BelowExpectation.about(
        misses == 1 && !storage ? row.subject() : Subject.RUN.inTest(row.workload().test()),
        "%s missed its %s of %s%s%s: %s%s."
            .formatted(
                row.workloadLabel(),
                metric == Metric.Iops ? "minIops" : expected.kind().field(),
                metric.format(worst.getFirst().threshold()),
                expected.kind() == SpecThreshold.Kind.MIN_PERCENT_OF_CEILING
                    ? " (%s%% of the ceiling)".formatted(Figures.number(expected.value()))
                    : "",
                checked == 1 ? "" : " in %d of %d measurements".formatted(misses, checked),
                misses > MAX_EXAMPLES ? "at worst " : "",
                worst.stream()
                    .map(miss -> metric.format(miss.value()) + " on " + miss.row().label())
                    .collect(joining(", "))),
        remedy(row, misses == checked));
  }

  private static String remedy(PairResult row, boolean allMissed) {
    if (row.workload().isStorage()) {
      return "See the layers of this test for whether the fabric or the storage is the limit.";
    } else if (!row.transport().isRdma()) {
      return "Check that the threshold suits the CPUs and the test's threads. If it does, look at"
          + " the interfaces' MTU, offloads and interrupts. Only an RDMA test judges the"
          + " hardware.";
    }
    return allMissed
        ? "Check that the threshold suits these cards and settings. If it does, look at what all"
            + " the pairs share: MTU, flow control, PCIe slots."
        : "Check the ports that these pairs have in common, and their cables.";
  }
}
