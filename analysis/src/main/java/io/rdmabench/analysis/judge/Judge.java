package io.rdmabench.analysis.judge;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.diagnose.Diagnosis;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.results.Coverage;
import io.rdmabench.analysis.results.Expectations;
import io.rdmabench.analysis.results.OutcomeReader;
import io.rdmabench.analysis.results.TestCoverage;
import io.rdmabench.analysis.results.WorkloadCriteria;
import io.rdmabench.analysis.rounds.PlannedRounds;
import io.rdmabench.analysis.storage.StorageVerdict;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.units.Figures;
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
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Grades what a run has measured so far, and gives either the retests it needs or its verdict. */
public final class Judge {
  private final Plan plan;
  private final Fabric fabric;
  private final RunCheckpoint checkpoint;
  private final OutcomeReader outcomes;
  private final List<WorkloadGrader> graders;
  private final FaultLocalizer localizer;

  public Judge(
      PlannedRounds rounds, Fabric fabric, RunCheckpoint checkpoint, Stream<Outcome> stored) {
    this.fabric = fabric;
    this.checkpoint = checkpoint;
    plan = rounds.plan();
    outcomes = new OutcomeReader(rounds, fabric, checkpoint, stored);
    graders =
        outcomes.table().series().stream()
            .sorted(ResultTable.HEADLINE_FIRST)
            .map(series -> new WorkloadGrader(series, outcomes.criteriaOf(series.workload())))
            .toList();
    localizer = new FaultLocalizer(graders, fabric);
  }

  /** What must be measured again before the slow pairs can be judged. */
  public List<FlowGroup> retests() {
    return new RetestPlanner(outcomes, graders, localizer.faults(), checkpoint.excludedNodes())
        .plan();
  }

  /**
   * Finishes the grading, and so may be called only once.
   *
   * @param given the findings that need no measurement, such as those about excluded nodes
   */
  public Verdict verdict(List<Finding> given, StorageVerdict storage) {
    ResultTable table = outcomes.table();
    localizer.unconfirmed().forEach(slow -> slow.grader().markUnconfirmed(slow));
    var expectations = new Expectations();
    for (ResultSeries series : table.series()) {
      WorkloadCriteria criteria = outcomes.criteriaOf(series.workload());
      expectations.check(
          series,
          criteria.expectations(),
          row -> criteria.ceilingGbps(criteria.ceilingOf(row.pair())));
    }
    storage
        .observations()
        .forEach(seen -> outcomes.counters().add(seen.observations(), seen.peer()));
    var diagnosis = Diagnosis.of(plan, fabric, outcomes.counters().issues());
    Set<String> measuredNodes = new HashSet<>(storage.measuredNodes());
    outcomes.measuredPorts().forEach(port -> measuredNodes.add(port.node()));

    var findings = new ArrayList<>(given);
    findings.addAll(fabric.findings());
    expectations.findings().forEach(findings::add);
    findings.addAll(new FaultFindings(graders, localizer, fabric).findings());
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
    graders.stream()
        .flatMap(grader -> grader.inconclusive(Grade.Disturbed))
        .forEach(slow -> slow.pair().nodes().forEach(cleared::remove));
    Verdict.removeAffected(cleared, findings, fabric.groups());

    findings.addAll(coverage.gaps());
    long measurements = tests.stream().mapToLong(TestSummary::measurements).sum();
    String scope =
        Figures.count(measuredNodes.size(), "node")
            + (plan.tests().isEmpty()
                ? ""
                : " and " + Figures.count(fabric.rails().size(), "rail"));
    return Verdict.of(
        diagnosis.explain(findings, outcomes.hostIssues(), expectations.unclearedNodes()),
        checkpoint.stop() == RunCheckpoint.Stop.Cancelled,
        tests,
        cleared,
        "%s on %s passed%s."
            .formatted(Figures.count(measurements, "measurement"), scope, coverage.leftOut()),
        table.plus(storage.results()));
  }

  /** Summarizes the verbs tests, and adds what each left unmeasured to the coverage. */
  private List<TestSummary> summarize(Coverage coverage, List<Finding> findings) {
    Set<String> busyNodes = checkpoint.busyNodes();
    List<PortId> ports =
        fabric.ports().keySet().stream().filter(port -> !busyNodes.contains(port.node())).toList();
    boolean gapsAreExplained =
        checkpoint.stop() != null
            || !coverage.gaps().isEmpty()
            || findings.stream().anyMatch(Verdict::preventsPass);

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
