package io.rdmabench.analysis.results;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.analysis.switches.TracedRoutes;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.model.measurement.Bandwidth;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.results.IncastSum;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.Sample;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps what the table does not: each experiment, and the remarks on the planned readings. */
public final class ReadingLog {
  /** A queue pair below this share of the mean had a worse path than the others. */
  private static final double MIN_EVEN_SHARE = 0.75;

  private static final double MIN_PAUSED_SHARE = 0.005;
  private static final double MAX_PAUSED_SHARE = 0.99;
  private static final double MIN_WORST_INTERVAL_SHARE = 0.25;
  private static final double MIN_STALL_MICROS = 1000;
  private static final double MAX_P99_PER_P50 = 100;

  /** Bounds the heap. So many flows have crossed every link of the largest fabric. */
  private static final int MAX_UNEVEN_READINGS = 100_000;

  private final Map<WorkloadId, List<Reading>> experiments = new HashMap<>();
  private final Map<WorkloadId, Map<PortPair, RemarksInRound>> planned = new HashMap<>();
  private final Map<WorkloadId, PassRemarks> passRemarks = new HashMap<>();
  private final Map<WorkloadId, WorkloadCriteria> burnIns = new HashMap<>();
  private final Map<IncastRound, Reading> incastFlows = new HashMap<>();
  private final Map<WorkloadId, List<Reading>> traced = new HashMap<>();
  private final List<Outcome> tracedOutcomes = new ArrayList<>();
  private int unevenReadings;

  private record RemarksInRound(int round, Reading.Remarks remarks) {}

  private record IncastRound(WorkloadId workload, PortId target, int round) {}

  public List<Reading> experimentsOf(WorkloadId workload) {
    return experiments.getOrDefault(workload, List.of());
  }

  /**
   * They are kept apart from the other experiments, since they only locate what those have proved.
   */
  public List<Reading> tracedOf(WorkloadId workload) {
    return traced.getOrDefault(workload, List.of());
  }

  public List<Outcome> tracedOutcomes() {
    return tracedOutcomes;
  }

  /** A planned sample as a reading. */
  public Reading planned(WorkloadId workload, Sample sample) {
    RemarksInRound last = planned.getOrDefault(workload, Map.of()).get(sample.pair());

    return new Reading(
        workload.test(),
        sample,
        null,
        last != null && last.round() == sample.round() ? last.remarks() : Reading.Remarks.NONE);
  }

  public PassRemarks passRemarksOf(WorkloadId workload) {
    return passRemarks.computeIfAbsent(workload, _ -> new PassRemarks());
  }

  void add(Outcome outcome, Sample sample, WorkloadCriteria criteria) {
    WorkloadId workload = WorkloadId.of(outcome);
    Experiment experiment = outcome.experiment();
    if (criteria.test().burnIn() != null) {
      burnIns.put(workload, criteria);
    }
    if (TracedRoutes.isTraced(outcome)) {
      tracedOutcomes.add(outcome);
    }
    if (outcome instanceof Measurement
        && (outcome.is(Experiment.Kind.UnderLoad) || outcome.is(Experiment.Kind.Load))) {
      // The two slow each other on purpose. Only a failure says something against a part.
      return;
    }
    if (!(outcome instanceof Measurement measured)) {
      add(workload, new Reading(outcome.test(), sample, experiment, Reading.Remarks.NONE));
    } else if (criteria.test().isIncast()) {
      incastFlows.merge(
          new IncastRound(workload, outcome.server().id(), outcome.round()),
          new Reading(
              outcome.test(),
              sample,
              experiment,
              new Reading.Remarks(pausedShare(measured), null, null, 1)),
          BinaryOperator.maxBy(comparingDouble(flow -> flow.remarks().pausedShare())));
    } else if (experiment != null && experiment.bothWays()) {
      addEachDirection(measured, sample);
    } else {
      add(workload, new Reading(outcome.test(), sample, experiment, remarksOn(measured, criteria)));
    }
  }

  /** Adds an incast's sum, with the experiment and the longest pause of its flows. */
  void add(IncastSum sum) {
    Sample sample = sum.sample();
    Reading flow =
        incastFlows.remove(new IncastRound(sum.workload(), sample.server().id(), sample.round()));
    if (flow != null) {
      add(sum.workload(), new Reading(flow.test(), sample, flow.experiment(), flow.remarks()));
    }
  }

  private void add(WorkloadId workload, Reading reading) {
    Reading.Remarks remarks = reading.remarks();
    WorkloadCriteria burnIn = burnIns.get(workload);
    if (burnIn != null && reading.experiment() == null) {
      passRemarksOf(workload).add(reading, burnIn);
    }
    if (reading.experiment() != null) {
      (reading.isTraced() ? traced : experiments)
          .computeIfAbsent(workload, _ -> new ArrayList<>())
          .add(reading);
    } else if (remarks.pausedShare() > 0
        || remarks.stall() != null
        || (remarks.slowest() != null
            && (burnIn != null || ++unevenReadings <= MAX_UNEVEN_READINGS))) {
      planned
          .computeIfAbsent(workload, _ -> new HashMap<>())
          .merge(
              reading.pair(),
              new RemarksInRound(reading.round(), remarks),
              BinaryOperator.maxBy(comparingInt(RemarksInRound::round)));
    }
  }

  /** Each direction is booked on the pair that would move its data that way by itself. */
  private void addEachDirection(Measurement measured, Sample both) {
    Measurement.Directions directions = requireNonNull(measured.directions());
    boolean reads = measured.settings().operation() == Operation.Read;
    for (boolean reversed : List.of(false, true)) {
      Bandwidth bandwidth =
          (reversed == reads ? directions.clientToServer() : directions.serverToClient())
              .bandwidthGbps();
      var sample =
          new Sample(
              reversed ? both.server() : both.client(),
              reversed ? both.client() : both.server(),
              both.round(),
              true,
              both.validity(),
              Map.of(Metric.BandwidthGbps, bandwidth.mean()),
              null,
              null);
      var remarks = new Reading.Remarks(pausedShare(measured), null, slowestOf(bandwidth), 1);
      add(
          WorkloadId.of(measured),
          new Reading(measured.test(), sample, measured.experiment(), remarks));
    }
  }

  private static Reading.Remarks remarksOn(Measurement measured, WorkloadCriteria criteria) {
    Measurement.Directions both = measured.directions();
    List<Bandwidth> directions =
        (both == null
                ? Stream.ofNullable(measured.bandwidthGbps())
                : Stream.of(both.clientToServer(), both.serverToClient())
                    .map(Measurement.Flow::bandwidthGbps))
            .toList();
    // Our own pauses may all have fallen in the worst minute.
    double runningShare = 1 - Math.min(MAX_PAUSED_SHARE, pausedSeconds(measured) / 60);
    return new Reading.Remarks(
        pausedShare(measured),
        // A software device stalls whenever its CPU is busy.
        criteria.ceilingOf(measured.pair()) == null ? null : stallIn(measured, criteria),
        directions.stream()
            .flatMap(each -> Stream.ofNullable(slowestOf(each)))
            .min(comparingDouble(Reading.SlowestQueuePair::share))
            .orElse(null),
        directions.stream()
            .mapToDouble(
                each ->
                    requireNonNullElse(each.worstMinute(), each.mean())
                        / each.mean()
                        / runningShare)
            .reduce(1, Math::min));
  }

  private static Reading.@Nullable SlowestQueuePair slowestOf(Bandwidth bandwidth) {
    List<Double> rates = bandwidth.byQueuePair();
    if (rates == null) {
      return null;
    }
    double slowest = Collections.min(rates);
    double share = slowest * rates.size() / bandwidth.mean();
    return share < MIN_EVEN_SHARE
        ? new Reading.SlowestQueuePair(rates.indexOf(slowest), share)
        : null;
  }

  private static @Nullable Double stallIn(Measurement measured, WorkloadCriteria criteria) {
    Bandwidth bandwidth = measured.bandwidthGbps();
    Latency latency = measured.latencyMicros();
    if (criteria.workload().canFillLink() && bandwidth != null) {
      double intervalMicros = 1e6 * requireNonNullElse(bandwidth.intervalSeconds(), 0.0);
      return bandwidth.min() < MIN_WORST_INTERVAL_SHARE * bandwidth.mean()
              && longestPauseMicros(measured) < intervalMicros / 4
          ? bandwidth.min()
          : null;
    }
    return criteria.isLatency()
            && latency != null
            && measured.settings().rateLimitPerSecond() == null
            && latency.p99() > Math.max(MIN_STALL_MICROS, MAX_P99_PER_P50 * latency.p50())
            && longestPauseMicros(measured) < latency.p99() / 2
        ? latency.p99()
        : null;
  }

  private static double pausedShare(Measurement measured) {
    double share = pausedSeconds(measured) / measured.seconds();
    return share < MIN_PAUSED_SHARE ? 0 : Math.min(share, MAX_PAUSED_SHARE);
  }

  private static double pausedSeconds(Measurement measured) {
    return endsOf(measured).mapToDouble(ReadingLog::pausedMicros).max().orElseThrow() / 1e6;
  }

  private static double longestPauseMicros(Measurement measured) {
    return endsOf(measured)
        .mapToDouble(
            end -> Math.max(requireNonNullElse(end.longestPauseMicros(), 0.0), pausedMicros(end)))
        .max()
        .orElseThrow();
  }

  private static double pausedMicros(EndpointStats end) {
    return (double) requireNonNullElse(end.pausedMicros(), 0L);
  }

  private static Stream<EndpointStats> endsOf(Measurement measured) {
    return Stream.concat(
        Stream.of(measured.clientConditions()), Stream.ofNullable(measured.serverConditions()));
  }
}
