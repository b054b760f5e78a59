package io.rdmabench.analysis.results;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.function.Function.identity;

import io.rdmabench.analysis.diagnose.CounterAnalysis;
import io.rdmabench.analysis.diagnose.HostIssue;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.analysis.rounds.PlannedRounds;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.results.IncastSum;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.results.Sample;
import io.rdmabench.model.results.TableBuilder;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.timeline.Timeline;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads a run's outcomes once, into an ungraded table. On the way it decides whether each is valid,
 * and feeds the checks that need more of an outcome than the table keeps.
 */
public final class OutcomeReader {
  private static final int MAX_SETUP_PROBLEMS = 200;

  private final RepeatedFindings setupProblems = new RepeatedFindings();
  private final Map<Integer, WorkloadCriteria> fillingLink = new HashMap<>();
  private final MeasurementWarnings warnings =
      new MeasurementWarnings(each -> fillingLink.containsKey(each.position()));
  private final LinkRateCheck linkRates = new LinkRateCheck();
  private final Map<String, TestCoverage> tests = new LinkedHashMap<>();
  private final Map<WorkloadId, WorkloadCriteria> criteria = new HashMap<>();
  private final Map<IncastTarget, List<PortPair>> incastFlows = new HashMap<>();
  private final CounterAnalysis counters;
  private final Set<String> excludedNodes;
  private final Set<String> busyNodes;
  private final ResultTable table;
  private final ReadingLog readings = new ReadingLog();
  private final LoadLog loads = new LoadLog();

  private final Map<WorkloadId, Timeline> markedTimelines = new HashMap<>();

  private record IncastTarget(WorkloadId workload, PortId port) {}

  public OutcomeReader(
      PlannedRounds rounds, Fabric fabric, RunCheckpoint checkpoint, Stream<Outcome> outcomes) {
    Plan plan = rounds.plan();
    counters = new CounterAnalysis(fabric);
    excludedNodes = checkpoint.excludedNodes();
    busyNodes = checkpoint.busyNodes();
    long[] planned =
        rounds.measurementsPerWorkload(pair -> fabric.has(pair) && !pair.touches(busyNodes));
    for (TestPlan test : plan.tests()) {
      tests.put(
          test.name(),
          new TestCoverage(test, test.workloads().stream().mapToLong(i -> planned[i]).sum()));
    }
    List<WorkloadCriteria> all = WorkloadCriteria.of(rounds, fabric);
    all.forEach(each -> criteria.put(WorkloadId.of(each.workload()), each));

    all.forEach(
        each ->
            each.withSettingsToFillLink(plan)
                .ifPresent(filling -> fillingLink.put(each.position(), filling)));
    var builder = new TableBuilder(ThresholdListing.of(all, fabric));
    plan.tests().forEach(test -> builder.setMetric(test.name(), plan.metricOf(test)));
    plan.tests().stream()
        .filter(test -> test.burnIn() != null)
        .map(TestPlan::name)
        .forEach(builder::markBurnIn);
    outcomes.forEach(
        outcome -> {
          Sample sample = check(outcome);
          countForMarks(outcome);
          builder.add(outcome, sample);
          readings.add(outcome, sample, criteriaOf(WorkloadId.of(outcome)));
        });
    checkIncasts(rounds, fabric, builder.incastSums());
    builder.incastSums().forEach(readings::add);
    table = builder.build();
  }

  public ResultTable table() {
    return table;
  }

  public WorkloadCriteria criteriaOf(WorkloadId workload) {
    return requireNonNull(criteria.get(workload));
  }

  /** The criteria of the workload that stands in for this one to fill the link, if one does. */
  public Optional<WorkloadCriteria> fillingLinkFor(WorkloadId workload) {
    return Optional.ofNullable(fillingLink.get(criteriaOf(workload).position()));
  }

  public Collection<TestCoverage> tests() {
    return tests.values();
  }

  public CounterAnalysis counters() {
    return counters;
  }

  public LoadLog loads() {
    return loads;
  }

  /**
   * Present for a workload that was measured in a burn-in, or in a test with marks for its ports.
   */
  public Optional<Timeline> timelineOf(WorkloadId workload) {
    return table
        .series(workload)
        .flatMap(ResultSeries::timeline)
        .or(() -> Optional.ofNullable(markedTimelines.get(workload)));
  }

  public ReadingLog readings() {
    return readings;
  }

  public List<PortId> measuredPorts() {
    return tests.values().stream()
        .flatMap(test -> test.measuredPorts().stream())
        .distinct()
        .sorted(comparing(PortId::node).thenComparing(PortId::rail))
        .toList();
  }

  /** The pairs that must run in order to repeat a reading: its own, or all flows of its incast. */
  public List<PortPair> flowsOf(WorkloadId workload, PortPair pair) {
    return incastFlows.getOrDefault(new IncastTarget(workload, pair.server()), List.of(pair));
  }

  public Stream<Finding> findings() {
    return Stream.of(setupProblems.findings(), linkRates.findings(), warnings.findings())
        .flatMap(identity());
  }

  /** The warnings about one end, which may explain why it is slow. */
  public Stream<HostIssue> hostIssues() {
    return warnings.hostIssues();
  }

  /** The nodes that had a result above their link rate. */
  public Set<String> unclearedNodes() {
    return linkRates.unclearedNodes();
  }

  private void countForMarks(Outcome outcome) {
    WorkloadId workload = WorkloadId.of(outcome);
    TestPlan test = criteriaOf(workload).test();
    if (!outcome.retest() && test.burnIn() == null && !test.portLimits().isEmpty()) {
      markedTimelines.computeIfAbsent(workload, _ -> new Timeline()).add(outcome);
    }
  }

  private Sample check(Outcome outcome) {
    Sample sample = Sample.of(outcome, busyNodes);

    if (sample.validity() == Sample.Validity.BUSY) {
      return sample;
    }
    WorkloadCriteria own = criteriaOf(WorkloadId.of(outcome));
    boolean disturbed = counters.add(outcome, circumstancesOf(outcome, sample, own));
    loads.add(outcome);
    switch (outcome) {
      case Problem problem -> {
        // The loss of a runner is reported once, and not again for each of its pairs. An experiment
        // that could not be set up leaves its suspect unconfirmed, and that is what is reported.
        // So is a ring that broke, though each of its links says so in its own name.
        String kind =
            own.test().isCollective() && problem.cause() == Problem.Cause.Aborted
                ? problem.test()
                : problem.message();
        if (!sample.isEvidence()
            && (!problem.retest()
                || problem.is(Experiment.Kind.UnderLoad)
                || problem.is(Experiment.Kind.Load))
            && !problem.pair().touches(excludedNodes)
            && setupProblems.hasRoomFor(kind, MAX_SETUP_PROBLEMS)) {
          setupProblems.add(kind, count -> notMeasured(problem, count));
        }
      }
      case Measurement measured -> {
        if (!measured.retest()) {
          testOf(measured.test()).count(measured.pair());
          warnings.add(measured, own);
        }
        if (!linkRates.allows(measured, sample, own)) {
          return sample.with(Sample.Validity.INVALID);
        }
      }
    }
    return disturbed ? sample.with(Sample.Validity.DISTURBED) : sample;
  }

  private static CounterAnalysis.Circumstances circumstancesOf(
      Outcome outcome, Sample sample, WorkloadCriteria own) {
    Experiment experiment = outcome.experiment();
    boolean sharesBoth =
        outcome.is(Experiment.Kind.UnderLoad)
            || outcome.is(Experiment.Kind.Load)
            || (own.test().isCollective() && !Experiment.isQuiet(experiment));
    return new CounterAnalysis.Circumstances(
        sharesBoth,
        sharesBoth || own.test().isIncast(),
        (experiment == null || experiment.keepsSettings()) && own.isBelowCeiling(sample));
  }

  /** The finding for problems that are no fault of the fabric, such as a refused setting. */
  private static Finding notMeasured(Problem first, int count) {
    String more = count == 1 ? "" : ", nor %d more".formatted(count - 1);
    String message =
        "%s on %s was not measured%s. %s"
            .formatted(first.workloadLabel(), first.pairLabel(), more, first.message());
    Subject subject = Subject.pair(first.client(), first.server()).inTest(first.test());
    return first.reason().about(subject, message, first.remedy());
  }

  /** Invalidates each sum that lacks a flow, and notes the targets that have no complete sum. */
  private void checkIncasts(PlannedRounds rounds, Fabric fabric, Collection<IncastSum> sums) {
    Map<IncastTarget, Integer> plannedFlows = plannedFlows(rounds);
    var unsummed = new LinkedHashSet<>(plannedFlows.keySet());
    for (IncastSum sum : sums) {
      Sample sample = sum.sample();
      var target = new IncastTarget(sum.workload(), sample.server().id());
      if (!sample.isEvidence() || sum.flows().size() < plannedFlows.getOrDefault(target, 0)) {
        sum.invalidate();
        continue;
      }
      incastFlows.put(target, sum.flows());
      if (!sample.retest()) {
        unsummed.remove(target);
      }
      if (!linkRates.allowsSum(sample, criteriaOf(sum.workload()))) {
        sum.invalidate();
      }
    }
    for (IncastTarget target : unsummed) {
      if (fabric.ports().containsKey(target.port()) && !busyNodes.contains(target.port().node())) {
        testOf(target.workload().test()).addMissingSum(target.port());
      }
    }
  }

  private static Map<IncastTarget, Integer> plannedFlows(PlannedRounds rounds) {
    Plan plan = rounds.plan();
    Map<IncastTarget, Integer> flows = new LinkedHashMap<>();
    if (plan.tests().stream().anyMatch(TestPlan::isIncast)) {
      rounds
          .roundsFrom(0)
          .flatMap(List::stream)
          .forEach(
              group -> {
                int position = group.workloads().getFirst();
                if (plan.testOf(position).isIncast()) {
                  WorkloadId workload = WorkloadId.of(plan.workloads().get(position));
                  PortId target = group.pairs().getFirst().server();
                  flows.put(new IncastTarget(workload, target), group.pairs().size());
                }
              });
    }
    return flows;
  }

  private TestCoverage testOf(String name) {
    return requireNonNull(tests.get(name));
  }
}
