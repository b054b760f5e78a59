package io.rdmabench.analysis.results;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.analysis.fabric.Ceiling;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.SpecThreshold;
import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.Sample;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one workload is judged by: the ceilings of the links, the user's expectations, and the
 * tolerance.
 *
 * @param position the workload's index in the plan
 * @param tolerance how much worse than its reference a value may be, as a fraction
 */
public record WorkloadCriteria(
    int position,
    Workload workload,
    TestPlan test,
    List<SpecThreshold> expectations,
    double tolerance,
    Fabric fabric) {

  /** The threshold for settings that can fill a link, unless an expectation covers them. */
  public static final double MIN_SHARE_OF_CEILING = 0.85;

  private static final long LARGE_MESSAGE_BYTES = 64 * Sizes.KIB;

  /** More than 800 Gb/s keeps in flight over a 10 µs round trip. */
  private static final long MIN_BYTES_IN_FLIGHT = Sizes.MIB;

  private static final long MIN_TOTAL_BYTES = 256 * Sizes.MIB;

  static List<WorkloadCriteria> of(Plan plan, Fabric fabric) {
    var all = new ArrayList<WorkloadCriteria>();
    for (Workload workload : plan.workloads()) {
      TestPlan test = plan.testOf(all.size());
      all.add(
          new WorkloadCriteria(
              all.size(),
              workload,
              test,
              test.thresholds().stream().filter(each -> each.covers(workload)).toList(),
              Metric.of(workload.settings().measure()).isLatency()
                  ? plan.latencyTolerance()
                  : plan.bandwidthTolerance(),
              fabric));
    }
    return all;
  }

  public boolean isLatency() {
    return Metric.of(workload.settings().measure()).isLatency();
  }

  public @Nullable Ceiling ceilingOf(PortPair pair) {
    return Ceiling.lower(
        fabric.port(pair.client()).ceiling(), fabric.port(pair.server()).ceiling());
  }

  /** The ceiling for the workload's bandwidth, which in a bidirectional test is a sum. */
  public @Nullable Double ceilingGbps(@Nullable Ceiling ceiling) {
    return ceiling == null ? null : ceiling.payloadGbps() * workload.settings().summedDirections();
  }

  public boolean canFillLink() {
    Settings settings = workload.settings();
    long bytesPerRound = workload.messageSizeBytes() * workload.queuePairs();
    int depth =
        Math.min(
            settings.txDepth(), requireNonNullElse(settings.outstandingReads(), Integer.MAX_VALUE));
    return settings.measure() == Measure.Bandwidth
        && settings.rateLimitPerSecond() == null
        && workload.messageSizeBytes() >= LARGE_MESSAGE_BYTES
        && workload.queuePairs() > 1
        && bytesPerRound * depth >= MIN_BYTES_IN_FLIGHT
        && (settings.iterations() == null
            || (double) bytesPerRound * settings.iterations() >= MIN_TOTAL_BYTES);
  }

  /** The worst value of the workload's metric that passes under this ceiling, if there is one. */
  public Optional<Double> threshold(@Nullable Ceiling ceiling) {
    if (expectations.isEmpty()) {
      return defaultThreshold(ceiling);
    }
    Stream<Double> all = expectations.stream().flatMap(each -> implied(each, ceiling).stream());
    return isLatency() ? all.min(naturalOrder()) : all.max(naturalOrder());
  }

  /** Whether the sample's settings could have filled its link, and did not. */
  boolean isBelowCeiling(Sample sample) {
    Double gbps = sample.values().get(Metric.BandwidthGbps);
    return gbps != null && gbps < defaultThreshold(ceilingOf(sample.pair())).orElse(0.0);
  }

  private Optional<Double> defaultThreshold(@Nullable Ceiling ceiling) {
    return Optional.ofNullable(ceilingGbps(ceiling))
        .filter(_ -> canFillLink())
        .map(gbps -> MIN_SHARE_OF_CEILING * gbps);
  }

  /** What an expectation implies for the workload's metric. */
  private Optional<Double> implied(SpecThreshold expected, @Nullable Ceiling ceiling) {
    Optional<Double> value =
        Optional.ofNullable(Expectations.thresholdOf(expected, ceilingGbps(ceiling)));
    return switch (expected.kind()) {
      case MIN_GBPS, MIN_PERCENT_OF_CEILING -> value.filter(_ -> !isLatency());
      case MIN_MESSAGES_PER_SECOND ->
          value.filter(_ -> !isLatency()).map(rate -> rate * workload.messageSizeBytes() * 8e-9);
      case MAX_P50_MICROS -> value.filter(_ -> isLatency());
      case MAX_MEAN_MICROS, MAX_P99_MICROS -> Optional.empty();
    };
  }
}
