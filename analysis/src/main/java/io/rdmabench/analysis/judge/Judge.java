package io.rdmabench.analysis.judge;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.burnin.TimelineJudge;
import io.rdmabench.analysis.diagnose.Diagnosis;
import io.rdmabench.analysis.diagnose.HostIssue;
import io.rdmabench.analysis.experiment.Examination;
import io.rdmabench.analysis.experiment.Investigation;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.links.LinkInquiry;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.results.Coverage;
import io.rdmabench.analysis.results.Expectations;
import io.rdmabench.analysis.results.OutcomeReader;
import io.rdmabench.analysis.results.TestCoverage;
import io.rdmabench.analysis.results.WorkloadCriteria;
import io.rdmabench.analysis.rounds.PlannedRounds;
import io.rdmabench.analysis.rounds.SpineLoad;
import io.rdmabench.analysis.storage.StorageVerdict;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.workload.FlowGroup;
import io.rdmabench.model.workload.PortId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Grades what a run has measured so far, and gives either the experiments it needs or its verdict.
 */
public final class Judge {
  private final PlannedRounds rounds;
  private final Plan plan;
  private final Fabric fabric;
  private final RunCheckpoint checkpoint;
  private final OutcomeReader outcomes;
  private final Investigation found;
  private @Nullable LinkInquiry links;

  public Judge(
      PlannedRounds rounds, Fabric fabric, RunCheckpoint checkpoint, Stream<Outcome> stored) {
    this.fabric = fabric;
    this.checkpoint = checkpoint;
    this.rounds = rounds;
    plan = rounds.plan();
    outcomes = new OutcomeReader(rounds, fabric, checkpoint, stored);
    found = new Investigation(plan, fabric, outcomes, checkpoint);
  }

  /** The rounds of experiments that are due before the low readings can be judged. */
  public List<List<FlowGroup>> experiments() {
    List<List<FlowGroup>> due = found.nextRounds();
    return due.isEmpty() ? links().nextRounds() : due;
  }

  /** The parts that have failed so far, and the ports that were low with more than one peer. */
  public List<String> suspects() {
    return Stream.concat(
            Subject.suspectsIn(fabric.findings()).stream(),
            found.suspectPorts().map(port -> fabric.port(port).endpoint().label()))
        .distinct()
        .toList();
  }

  /** Whether the verdict is going to blame some part. */
  public boolean hasFaults() {
    return !found.faults().isEmpty()
        || Stream.concat(
                fabric.findings().stream().map(Reason::of),
                outcomes.counters().issues().map(HostIssue::reason))
            .anyMatch(Reason::fails);
  }

  /** It waits until the other experiments have ended, since those may yet change the faults. */
  private LinkInquiry links() {
    if (links == null) {
      links = new LinkInquiry(found, fabric.switches(), outcomes.readings(), plan.asksSwitches());
    }
    return links;
  }

  /**
   * Finishes the grading, and so may be called only once.
   *
   * @param given the findings that need no measurement, such as those about excluded nodes
   */
  public Verdict verdict(List<Finding> given, StorageVerdict storage) {
    ResultTable table = outcomes.table();
    new RowGrader(found).gradeAll();
    // These read the last pass, for which the timelines may put an earlier one in a row.
    List<Finding> loads = new LoadFindings(rounds, outcomes).findings();
    var timelines = new TimelineJudge(plan, fabric, outcomes, found, checkpoint);
    timelines.putMissesFirst();
    Expectations expectations = checkExpectations();
    storage
        .observations()
        .forEach(seen -> outcomes.counters().add(seen.observations(), seen.peer()));
    var diagnosis = Diagnosis.of(plan, fabric, timelines.withTimes(outcomes.counters().issues()));
    Set<String> measuredNodes = new HashSet<>(storage.measuredNodes());
    outcomes.measuredPorts().forEach(port -> measuredNodes.add(port.node()));

    var findings = new ArrayList<>(given);
    findings.addAll(fabric.findings());
    findings.addAll(SwitchFindings.of(plan, fabric.switches(), checkpoint));
    expectations.findings().forEach(findings::add);
    var losses = new LinkedHashMap<>(new FaultFindings(links(), fabric).findings());
    findings.addAll(losses.keySet());
    losses.putAll(expectations.losses());
    var open = new OpenFindings(found, checkpoint.runsBesideJobs());
    findings.addAll(open.findings());
    findings.addAll(timelines.findings());
    findings.addAll(new SharingFindings(found).findings());
    findings.addAll(loads);
    Optional<Finding> unloadedSpine = unloadedSpine(findings);
    unloadedSpine.ifPresent(findings::add);
    outcomes.findings().forEach(findings::add);
    findings.addAll(diagnosis.findings());
    Coverage.tooFewNodes(plan, measuredNodes.size(), "measured").ifPresent(findings::add);

    var coverage = new Coverage(plan, fabric, given);
    List<TestSummary> tests = summarize(coverage, findings);
    findings.addAll(storage.findings());
    tests.addAll(storage.summaries());

    Set<String> cleared = new HashSet<>(measuredNodes);
    cleared.removeIf(not(coverage::covers));
    cleared.removeAll(storage.unclearedNodes());
    cleared.removeAll(expectations.unclearedNodes());
    cleared.removeAll(outcomes.unclearedNodes());
    cleared.removeAll(timelines.unclearedNodes());
    open.disturbedNodes().forEach(cleared::remove);
    Verdict.removeAffected(cleared, findings, fabric::involves);

    findings.addAll(coverage.gaps());
    long measurements = tests.stream().mapToLong(TestSummary::measurements).sum();
    String scope =
        Figures.count(measuredNodes.size(), "node")
            + (plan.tests().isEmpty()
                ? ""
                : " and " + Figures.count(fabric.rails().size(), "rail"));
    Verdict verdict =
        Verdict.of(
            Tickets.fill(
                diagnosis.explain(
                    findings, outcomes.hostIssues(), expectations.unclearedNodes(), losses),
                fabric.switches()),
            checkpoint.stop() == RunCheckpoint.Stop.Cancelled,
            tests,
            cleared,
            "%s on %s passed%s.%s"
                .formatted(
                    Figures.count(measurements, "measurement"),
                    scope,
                    coverage.leftOut(),
                    unloadedSpine.isPresent() ? " The spine was not covered." : ""),
            table.plus(storage.results()));
    return verdict.phase() == Phase.Cancelled && timelines.hasBurnIn()
        ? verdict.failedIfProved()
        : verdict;
  }

  private Expectations checkExpectations() {
    var expectations = new Expectations();
    for (ResultSeries series : outcomes.table().series()) {
      WorkloadCriteria criteria = outcomes.criteriaOf(series.workload());
      Examination exam = found.examinationOf(criteria);
      expectations.check(
          series,
          criteria.expectations(),
          row -> criteria.ceilingGbps(criteria.shareOf(row.pair())),
          sample -> exam.isVoid(exam.readingOf(sample)));
    }
    return expectations;
  }

  private Optional<Finding> unloadedSpine(List<Finding> findings) {
    boolean wasDue = new SpineLoad(plan, fabric, checkpoint.participants()).workload().isPresent();
    if (!wasDue
        || checkpoint.stop() != null
        || findings.stream().anyMatch(finding -> Reason.of(finding) == Reason.SpineLoaded)) {
      return Optional.empty();
    }
    return Optional.of(
        checkpoint.runsBesideJobs()
            ? Reason.SpineNotLoaded.about(
                Subject.RUN,
                "The spine was not loaded or searched for slow paths, since the jobs of the busy"
                    + " nodes share it.")
            : Reason.SpineNotLoaded.about(
                Subject.RUN,
                "The rounds that load the spine gave no measurement.",
                "See problems in the JSON report for the cause."));
  }

  /** Summarizes the verbs tests, and adds what each left unmeasured to the coverage. */
  private List<TestSummary> summarize(Coverage coverage, List<Finding> findings) {
    Set<String> busyNodes = checkpoint.busyNodes();
    List<PortId> ports =
        fabric.ports().keySet().stream().filter(port -> !busyNodes.contains(port.node())).toList();
    boolean gapsAreExplained =
        checkpoint.stop() != null
            || !coverage.gaps().isEmpty()
            || findings.stream().anyMatch(Reason::preventsPass);

    var summaries = new ArrayList<TestSummary>();
    for (TestCoverage test : outcomes.tests()) {
      boolean hasGap = coverage.addTest(test, ports, gapsAreExplained);
      Set<Grade> grades =
          outcomes.table().series(test.name()).stream()
              .flatMap(series -> series.rows().stream())
              .map(PairResult::grade)
              .collect(toSet());
      boolean undecided =
          hasGap || grades.contains(Grade.Unconfirmed) || grades.contains(Grade.Disturbed);
      Phase phase =
          grades.stream().anyMatch(Grade::fails)
              ? Phase.Failed
              : undecided ? Phase.Error : Phase.Passed;
      TestSummary summary = outcomes.table().summary(test.name(), phase, test.measured(), null);
      summaries.add(Verdict.applyFindings(summary, findings));
    }
    return summaries;
  }
}
