package io.rdmabench.analysis.judge;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.diagnose.Diagnosis;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.results.Coverage;
import io.rdmabench.analysis.results.OutcomeReader;
import io.rdmabench.analysis.rounds.PlannedRounds;
import io.rdmabench.analysis.storage.StorageVerdict;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.workload.FlowGroup;
import io.rdmabench.model.workload.PortId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Weighs all that a run has measured so far. */
public final class Judge {
  private static final int MAX_DISTURBED = 100;

  private final PlannedRounds schedule;
  private final Plan plan;
  private final Fabric fabric;
  private final RunCheckpoint ledger;
  private final OutcomeReader intake;
  private final List<WorkloadGrader> comparisons;
  private final FaultLocalizer blame;

  public Judge(
      PlannedRounds schedule, Fabric fabric, RunCheckpoint ledger, Stream<Outcome> outcomes) {
    this.schedule = schedule;
    this.fabric = fabric;
    this.ledger = ledger;
    plan = schedule.plan();
    intake = new OutcomeReader(schedule, fabric, ledger, outcomes);
    comparisons = intake.compare();
    blame = new FaultLocalizer(comparisons, fabric);
  }

  /** What must be measured again before the low readings can be judged. */
  public List<FlowGroup> retests() {
    return RetestPlanner.choose(intake, comparisons, blame, ledger.excludedNodes());
  }

  /** Call it once. The given findings are those that no measurement is needed for. */
  public Verdict verdict(List<Finding> given, StorageVerdict storage) {
    var findings = new ArrayList<>(given);
    storage.observations().forEach(seen -> intake.sightings.add(seen.observations(), seen.peer()));
    var evidence = Diagnosis.of(plan, fabric, intake.sightings.issues());
    Stream.of(
            fabric.findings().stream(),
            new FaultFindings(blame, fabric).findings().stream(),
            comparisons.stream().flatMap(WorkloadGrader::slowEverywhere),
            intake.expectations.findings(intake.bars),
            intake.problems.findings(),
            intake.linkRates.findings(),
            intake.caveats.findings(),
            lowOnce().stream(),
            besideForeignTraffic(),
            againstUnknownLink().stream(),
            evidence.findings().stream(),
            tooFewNodes(plan, measuredNodes(storage).size(), "measured").stream())
        .forEach(more -> more.forEach(findings::add));

    countPlanned();
    List<PortId> ports =
        fabric.ports().keySet().stream()
            .filter(port -> !intake.busyNodes().contains(port.node()))
            .toList();
    var coverage = new Coverage(plan, fabric, given);
    boolean explained =
        ledger.stop() != null
            || !coverage.gaps().isEmpty()
            || findings.stream()
                .map(Reason::of)
                .anyMatch(reason -> reason.fails() || reason.blocksPass());
    var summaries = new ArrayList<TestSummary>();
    Set<String> failedTests = failedTests(findings);
    intake.tests.forEach(
        (name, test) -> {
          boolean unjudged =
              coverage.addTest(test, ports, explained)
                  || findings.stream()
                      .anyMatch(
                          finding ->
                              name.equals(finding.test()) && Reason.of(finding).blocksPass());
          summaries.add(
              test.summary(
                  failedTests.contains(name)
                      ? Phase.Failed
                      : unjudged ? Phase.Error : Phase.Passed));
        });
    findings.addAll(storage.findings());
    summaries.addAll(storage.summaries());
    long measurements = summaries.stream().mapToLong(TestSummary::measurements).sum();
    Set<String> cleared = clearedNodes(findings, coverage, storage);
    findings.addAll(coverage.gaps());
    return Verdict.of(
        evidence.explain(findings, intake.caveats.hints(), intake.expectations.doubtedNodes()),
        ledger.stop() == RunCheckpoint.Stop.Cancelled,
        summaries,
        cleared,
        "%s on %s%s passed%s."
            .formatted(
                Figures.count(measurements, "measurement"),
                Figures.count(measuredNodes(storage).size(), "node"),
                plan.tests().isEmpty()
                    ? ""
                    : " and " + Figures.count(fabric.rails().size(), "rail"),
                coverage.leftOut()));
  }

  private void countPlanned() {
    long[] planned =
        schedule.measurementsPerWorkload(
            link -> fabric.has(link) && !link.touches(intake.busyNodes()));
    IntStream.range(0, planned.length)
        .forEach(workload -> intake.testOf(workload).expect(planned[workload]));
  }

  private Set<String> failedTests(List<Finding> findings) {
    Stream<String> withLows =
        comparisons.stream()
            .filter(
                comparison ->
                    comparison.lows().stream()
                        .anyMatch(low -> low.isCertain() || blame.blamed().covers(low)))
            .map(comparison -> comparison.bars().workload().test());
    return Stream.concat(
            withLows,
            findings.stream()
                .filter(finding -> Reason.of(finding).fails() && finding.test() != null)
                .map(finding -> requireNonNull(finding.test())))
        .collect(toSet());
  }

  private Set<String> measuredNodes(StorageVerdict storage) {
    return Stream.concat(
            intake.measuredPorts().stream().map(PortId::node), storage.measuredNodes().stream())
        .collect(toSet());
  }

  /** The verb is what was done to the nodes that count. */
  public static Optional<Finding> tooFewNodes(Plan plan, int nodes, String verb) {
    return Optional.ofNullable(plan.nodes().minCount())
        .filter(least -> nodes < least)
        .map(
            least ->
                Reason.TooFewNodes.about(
                    Subject.RUN,
                    "%s %s, and minCount is %d."
                        .formatted(
                            Figures.count(nodes, "node") + (nodes == 1 ? " was" : " were"),
                            verb,
                            least),
                    "Check the selector and the nodes that were left out, or lower minCount."));
  }

  private Stream<Finding> besideForeignTraffic() {
    return comparisons.stream()
        .flatMap(comparison -> comparison.disturbed().stream())
        .filter(low -> !FaultFindings.isMissedExpectation(low))
        .limit(MAX_DISTURBED)
        .map(
            low ->
                FaultFindings.besideForeignTraffic(
                    low.comparison().bars().subject(low.link()), low.describe()));
  }

  private Optional<Finding> againstUnknownLink() {
    return comparisons.stream()
        .flatMap(comparison -> comparison.againstUnknownLink().stream())
        .findFirst()
        .map(
            low ->
                Reason.NoCeiling.about(
                    low.comparison().bars().subject(low.link()),
                    low.describe()
                        + " That ceiling is this host's, and the server's link is unknown.",
                    "Say what the two should reach with --min-bandwidth, or run rdmabench serve"
                        + " there."));
  }

  private Optional<Finding> lowOnce() {
    List<SlowPair> passing =
        comparisons.stream()
            .flatMap(comparison -> comparison.lowOnce().stream())
            .filter(low -> !FaultFindings.isMissedExpectation(low))
            .toList();
    return passing.stream()
        .min(comparingDouble(SlowPair::share))
        .map(
            worst ->
                Reason.LowOnce.about(
                    Subject.RUN,
                    "%s low at first, and fine when measured again. The lowest: %s"
                        .formatted(
                            Figures.count(passing.size(), "reading")
                                + (passing.size() == 1 ? " was" : " were"),
                            worst.describe()),
                    "If this recurs, look for other traffic, or for flows that collide in the"
                        + " fabric."));
  }

  private Set<String> clearedNodes(
      List<Finding> findings, Coverage coverage, StorageVerdict storage) {
    Set<String> cleared = new HashSet<>(measuredNodes(storage));
    cleared.removeAll(storage.unclearedNodes());
    cleared.removeIf(node -> !coverage.covers(node));
    cleared.removeAll(intake.expectations.doubtedNodes());
    cleared.removeAll(intake.linkRates.doubtedNodes());
    comparisons.stream()
        .flatMap(comparison -> comparison.disturbed().stream())
        .forEach(
            low ->
                cleared.removeAll(List.of(low.link().client().node(), low.link().server().node())));
    for (Finding finding : findings) {
      Reason reason = Reason.of(finding);
      if ((reason.fails() || reason.blocksPass())
          && reason != Reason.BelowExpectation
          && reason != Reason.TooFewNodes) {
        cleared.removeIf(
            node ->
                finding.node() != null
                    ? node.equals(finding.node()) || node.equals(finding.peer())
                    : finding.group() == null || finding.group().equals(fabric.groups().get(node)));
      }
    }
    return cleared;
  }
}
