package io.rdmabench.analysis.results;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.ceiling.Ceiling;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.SpecThreshold;
import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.analysis.rounds.PlannedRounds;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.Sample;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Workload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one workload is judged by: the ceilings of the links, the user's expectations, and the
 * tolerance.
 *
 * @param position the workload's index in the plan
 * @param tolerance how much worse than its reference a value may be, as a fraction
 * @param resize present if the workload is not the plan's own, but one that stands in for it
 * @param flowsByPort in an all-to-all, how many flows leave each port; else empty
 */
public record WorkloadCriteria(
    int position,
    Workload workload,
    TestPlan test,
    List<SpecThreshold> expectations,
    double tolerance,
    Fabric fabric,
    Experiment.@Nullable Resize resize,
    Map<PortId, Integer> flowsByPort) {

  /** The threshold for settings that can fill a link, unless an expectation covers them. */
  public static final double MIN_SHARE_OF_CEILING = 0.85;

  private static final int QUEUE_PAIRS_TO_FILL_LINK = 4;

  static List<WorkloadCriteria> of(PlannedRounds rounds, Fabric fabric) {
    Plan plan = rounds.plan();
    var flowsByTest = new HashMap<String, Map<PortId, Integer>>();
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
              fabric,
              null,
              flowsByTest.computeIfAbsent(test.name(), _ -> flowsByPort(test, rounds, fabric))));
    }
    return all;
  }

  private static Map<PortId, Integer> flowsByPort(
      TestPlan test, PlannedRounds rounds, Fabric fabric) {
    return test.pattern().type() != PatternSpec.Type.AllToAll
        ? Map.of()
        : rounds.roundOf(test.workloads().getFirst()).stream()
            .flatMap(group -> group.pairs().stream())
            .filter(fabric::has)
            .collect(toMap(PortPair::client, _ -> 1, Integer::sum));
  }

  public boolean isLatency() {
    return Metric.of(workload.settings().measure()).isLatency();
  }

  /**
   * The same with settings that can fill the link, if this workload's might have and may not. A low
   * figure then leaves open whether the settings or the link are the limit.
   */
  public Optional<WorkloadCriteria> withSettingsToFillLink(Plan plan) {
    Settings settings = workload.settings();
    Stream<Workload> alike =
        plan.workloads().stream()
            // A collective's flows can be low for many reasons, so its ports are always tried.
            .filter(
                other ->
                    other.streamsLargeMessages()
                        || (test.isCollective() && other.test().equals(test.name())))
            .filter(
                other ->
                    other.settings().operation() == settings.operation()
                        && other.settings().memory().equals(settings.memory()));
    Comparator<Workload> byLoad =
        comparing(Workload::canFillLink)
            .thenComparingLong(each -> each.messageSizeBytes() * each.queuePairs());
    if (canFillLink()
        || !expectations.isEmpty()
        || settings.transport() != Transport.RC
        || settings.operation().isAtomic()
        || settings.rateLimitPerSecond() != null
        || test.isIncast()
        || fabric.hasOpaquePeer()
        || !alike.max(byLoad).equals(Optional.of(workload))) {
      return Optional.empty();
    }
    int queuePairs = workload.queuePairs();
    var larger =
        new Experiment.Resize(
            workload.messageSizeBytes(),
            queuePairs,
            Sizes.MIB,
            queuePairs * Math.ceilDiv(QUEUE_PAIRS_TO_FILL_LINK, queuePairs));
    Workload filling = Experiment.of(Experiment.Kind.Alone).resizing(larger).applyTo(workload);
    return Optional.of(
        new WorkloadCriteria(
            position, filling, test, expectations, tolerance, fabric, larger, flowsByPort));
  }

  public @Nullable Ceiling ceilingOf(PortId port) {
    return fabric.port(port).ceilingFor(workload.settings().memory());
  }

  public @Nullable Ceiling ceilingOf(PortPair pair) {
    return Ceiling.lower(ceilingOf(pair.client()), ceilingOf(pair.server()));
  }

  /** The same in a planned round, in which each flow of an all-to-all has an equal share. */
  public @Nullable Ceiling shareOf(PortId port) {
    Ceiling whole = ceilingOf(port);
    int flows = flowsByPort.getOrDefault(port, 1);
    return whole == null || flows == 1
        ? whole
        : new Ceiling(whole.payloadGbps() / flows, whole.aloneGbps(), whole.onePathGbps());
  }

  public @Nullable Ceiling shareOf(PortPair pair) {
    return Ceiling.lower(shareOf(pair.client()), shareOf(pair.server()));
  }

  public @Nullable Ceiling ceilingOf(Reading reading) {
    return Experiment.runsAsPlanned(reading.experiment())
        ? shareOf(reading.pair())
        : ceilingOf(reading.pair());
  }

  /** The ceiling for a planned reading's bandwidth, which in a bidirectional test is a sum. */
  public @Nullable Double ceilingGbps(@Nullable Ceiling ceiling) {
    return ceilingGbps(ceiling, Ceiling::payloadGbps);
  }

  @Nullable Double ceilingGbps(@Nullable Ceiling ceiling, ToDoubleFunction<Ceiling> part) {
    return ceiling == null
        ? null
        : part.applyAsDouble(ceiling) * workload.settings().summedDirections();
  }

  public boolean canFillLink() {
    return workload.canFillLink();
  }

  /** The worst value of the workload's metric that passes under this ceiling, if there is one. */
  public Optional<Double> threshold(@Nullable Double ceilingGbps) {
    if (expectations.isEmpty()) {
      return defaultThreshold(ceilingGbps);
    }
    Stream<Double> all = expectations.stream().flatMap(each -> implied(each, ceilingGbps).stream());
    return isLatency() ? all.min(naturalOrder()) : all.max(naturalOrder());
  }

  /** Whether the sample's settings could have filled its link, and did not. */
  boolean isBelowCeiling(Sample sample) {
    Double gbps = sample.values().get(Metric.BandwidthGbps);
    return gbps != null
        && gbps < defaultThreshold(ceilingGbps(ceilingOf(sample.pair()))).orElse(0.0);
  }

  private Optional<Double> defaultThreshold(@Nullable Double ceilingGbps) {
    return Optional.ofNullable(ceilingGbps)
        .filter(_ -> canFillLink())
        .map(gbps -> MIN_SHARE_OF_CEILING * gbps);
  }

  /** What an expectation implies for the workload's metric. */
  private Optional<Double> implied(SpecThreshold expected, @Nullable Double ceilingGbps) {
    Optional<Double> value = Optional.ofNullable(Expectations.thresholdOf(expected, ceilingGbps));
    return switch (expected.kind()) {
      case MIN_GBPS, MIN_PERCENT_OF_CEILING -> value.filter(_ -> !isLatency());
      case MIN_MESSAGES_PER_SECOND ->
          value.filter(_ -> !isLatency()).map(rate -> rate * workload.messageSizeBytes() * 8e-9);
      case MAX_P50_MICROS -> value.filter(_ -> isLatency());
      case MAX_MEAN_MICROS, MAX_P99_MICROS, MAX_TAIL_RATIO -> Optional.empty();
    };
  }
}
