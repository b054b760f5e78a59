package io.rdmabench.analysis.results;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.rdmabench.analysis.diagnose.CounterAnalysis;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.judge.WorkloadGrader;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.rounds.PlannedRounds;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Workload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Takes a run's outcomes one by one, and keeps only what the judge needs of each. */
public final class OutcomeReader {
  /** Large messages on many queue pairs say most about bandwidth, and small ones about latency. */
  static final Comparator<Workload> MAX_TELLING_FIRST =
      comparing((Workload workload) -> workload.settings().measure() == Measure.Latency)
          .thenComparingLong(workload -> sign(workload) * workload.messageSizeBytes())
          .thenComparingLong(workload -> sign(workload) * workload.queuePairs());

  public final Expectations expectations = new Expectations();
  public final SetupProblems problems = new SetupProblems();
  public final MeasurementWarnings caveats = new MeasurementWarnings();
  public final LinkRateCheck linkRates = new LinkRateCheck();
  public final Map<String, TestCoverage> tests = new LinkedHashMap<>();
  public final List<WorkloadCriteria> bars;
  public final CounterAnalysis sightings;

  private final Plan plan;
  private final Set<String> dropped;
  private final Set<String> busy;
  private final Map<PortId, PortId> ports = new HashMap<>();
  private final Map<Key, Integer> positions = new HashMap<>();
  private final List<List<Reading>> readings = new ArrayList<>();
  private final PlannedIncasts incasts;
  private final Map<Target, List<PortPair>> senders = new HashMap<>();
  private boolean hasRetests;

  private record Key(String test, long messageSizeBytes, int queuePairs) {}

  private record Target(int workload, PortId port) {}

  public OutcomeReader(
      PlannedRounds schedule, Fabric fabric, RunCheckpoint ledger, Stream<Outcome> outcomes) {
    plan = schedule.plan();
    incasts = new PlannedIncasts(schedule);
    sightings = new CounterAnalysis(fabric);
    dropped = ledger.excludedNodes();
    busy = ledger.busyNodes();
    fabric.ports().keySet().forEach(port -> ports.put(port, port));
    plan.tests().forEach(test -> tests.put(test.name(), new TestCoverage(test, plan)));
    bars =
        IntStream.range(0, plan.workloads().size())
            .mapToObj(position -> WorkloadCriteria.of(plan, position, fabric))
            .toList();
    for (Workload workload : plan.workloads()) {
      positions.put(
          new Key(workload.test(), workload.messageSizeBytes(), workload.queuePairs()),
          readings.size());
      readings.add(new ArrayList<>());
    }
    outcomes.forEach(this::take);
    incasts.forEach(
        (sum, links) -> {
          senders.put(new Target(sum.workload(), sum.link().server()), links);
          if (linkRates.admitsSum(sum, bars.get(sum.workload()))) {
            take(sum);
          }
        });
    incasts.forEachUnsummed(
        (workload, target) -> {
          if (ports.containsKey(target) && !busy.contains(target.node())) {
            testOf(workload).lackSum(target);
          }
        });
  }

  /**
   * Nodes where someone's job started. Their figures may have met its traffic, and count for
   * nothing.
   */
  public Set<String> busyNodes() {
    return busy;
  }

  public boolean hasRetests() {
    return hasRetests;
  }

  public boolean isIncast(int workload) {
    return plan.testOf(workload).isIncast();
  }

  public TestCoverage testOf(int workload) {
    return requireNonNull(tests.get(plan.workloads().get(workload).test()));
  }

  public List<PortId> measuredPorts() {
    return tests.values().stream()
        .flatMap(test -> test.measuredPorts().stream())
        .distinct()
        .sorted(comparing(PortId::node).thenComparing(PortId::rail))
        .toList();
  }

  /** The links that must run again in order to repeat a reading. */
  public List<PortPair> linksBehind(int workload, PortPair link) {
    return senders.getOrDefault(new Target(workload, link.server()), List.of(link));
  }

  public List<WorkloadGrader> compare() {
    return IntStream.range(0, bars.size())
        .boxed()
        .sorted(comparing(plan.workloads()::get, MAX_TELLING_FIRST))
        .map(
            position ->
                new WorkloadGrader(plan, position, bars.get(position), readings.get(position)))
        .toList();
  }

  private void take(Outcome outcome) {
    int workload =
        requireNonNull(
            positions.get(
                new Key(outcome.test(), outcome.messageSizeBytes(), outcome.queuePairs())));
    var link =
        new PortPair(
            requireNonNull(ports.get(outcome.client().id())),
            requireNonNull(ports.get(outcome.server().id())));
    hasRetests |= outcome.retest();
    if (link.touches(busy)) {
      return;
    }
    boolean disturbed =
        sightings.add(
            outcome,
            new CounterAnalysis.Circumstances(
                isIncast(workload), bars.get(workload).isShortOfCeiling(outcome, link)));
    switch (outcome) {
      case Problem problem when SetupProblems.isEvidence(problem) ->
          readings
              .get(workload)
              .add(new Reading(link.client(), link.server(), 0, problem.retest(), false, problem));
      case Problem problem -> {
        // A runner that was lost has a finding of its own.
        if (!link.touches(dropped)) {
          problems.add(problem);
        }
      }
      case Measurement measured -> take(workload, link, measured, disturbed);
    }
  }

  private void take(int workload, PortPair link, Measurement measured, boolean disturbed) {
    if (!measured.retest()) {
      testOf(workload).count(link);
      caveats.add(measured, link, bars.get(workload));
    }
    if (!linkRates.admits(measured, link, bars.get(workload))) {
      return;
    }
    if (isIncast(workload)) {
      incasts.add(workload, link, measured, disturbed);
    } else {
      take(
          new Sample(
              workload,
              link,
              measured.retest(),
              disturbed,
              measured.bandwidthGbps() == null ? null : measured.bandwidthGbps().mean(),
              measured.messagesPerSecond(),
              measured.latencyMicros()));
    }
  }

  private void take(Sample sample) {
    int workload = sample.workload();
    readings
        .get(workload)
        .add(
            new Reading(
                sample.link().client(),
                sample.link().server(),
                sample.figure(plan.workloads().get(workload)),
                sample.retest(),
                sample.disturbed(),
                null));
    if (!sample.retest()) {
      testOf(workload).add(sample);
      expectations.add(sample, bars.get(workload));
    }
  }

  private static long sign(Workload workload) {
    return workload.settings().measure() == Measure.Latency ? 1 : -1;
  }
}
