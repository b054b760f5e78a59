package io.rdmabench.analysis.burnin;

import static io.rdmabench.analysis.simulation.Verdicts.finding;
import static io.rdmabench.analysis.simulation.Verdicts.onlyFailure;
import static io.rdmabench.analysis.simulation.Verdicts.passed;
import static io.rdmabench.analysis.simulation.Verdicts.reasons;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.simulation.BurnInRun;
import io.rdmabench.analysis.simulation.Link;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.ModelFabric;
import io.rdmabench.analysis.simulation.Simulation.Flow;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.timeline.Timeline;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(names = {"Ring", "AllToAll", "AllReduce"})
class BurnInTest {
  private static final String PORT = "n3/mlx5_1";

  private final PatternSpec.Type pattern;
  private BurnInRun burnIn;

  BurnInTest(PatternSpec.Type pattern) {
    this.pattern = pattern;
    burnIn = new BurnInRun(pattern, 6);
  }

  private void withFields(String fields) {
    burnIn = new BurnInRun(burnIn.fabric, pattern, fields);
  }

  private static Stream<PairResult> rows(ResultTable table) {
    return table.series().getFirst().rows().stream();
  }

  /** Each port of an all-reduce has one link each way, which cannot prove the port at fault. */
  private void assertNamesThePort(List<Finding> findings, String reason) {
    List<Finding> failures = findings.stream().filter(each -> Reason.of(each).fails()).toList();
    if (pattern == PatternSpec.Type.AllReduce) {
      assertThat(failures)
          .extracting(each -> each.node() + " " + each.peer())
          .containsExactly("n2 n3", "n3 n4");
      assertThat(Subject.suspectsIn(findings)).isEmpty();
    } else {
      assertThat(failures).extracting(Finding::reason).containsExactly(reason);
      assertThat(Subject.suspectsIn(findings)).containsExactly(PORT);
    }
  }

  private static void assertFailsWithNoCulprit(Verdict verdict) {
    assertThat(verdict.phase()).as(verdict.message()).isEqualTo(Phase.Failed);
    assertThat(verdict.suspects()).isEmpty();
  }

  /**
   * Turns the outcome of n1 → n2 on the first rail in a pass into a problem, when the pass has
   * ended.
   */
  private void failing(int pass, Problem.Cause cause) {
    burnIn.beforeRound =
        burnIn.beforeRound.andThen(
            next -> {
              if (next == pass + 1 && burnIn.pass() == pass) {
                List<Outcome> all = burnIn.run.outcomes;
                Outcome last =
                    all.reversed().stream()
                        .filter(each -> each.pairLabel().equals("n1/mlx5_0 → n2/mlx5_0"))
                        .findFirst()
                        .orElseThrow();
                all.set(all.lastIndexOf(last), MadeUp.problem(last, cause));
              }
            });
  }

  @Test
  void aHealthyFabricPassesWithOneReadingInEachRow() {
    Verdict verdict = passed(burnIn.verdict());

    Timeline timeline = verdict.results().series().getFirst().timeline().orElseThrow();
    assertThat(timeline.passes()).hasSize(96);
    assertThat(timeline.measuredTime()).hasHours(24);
    assertThat(rows(verdict.results()))
        .allMatch(
            row ->
                row.samples().size() == 1 && timeline.passOf(row.sample().round()).number() == 96);
    assertThat(verdict.clearedNodes()).hasSize(6);
    assertThat(burnIn.run.measurements())
        .filteredOn(Measurement::retest)
        .allMatch(each -> each.seconds() == 2);
  }

  @Test
  void theUsualExperimentsNameAPortThatIsSlowThroughout() {
    assertThat(onlyFailure(burnIn.slowing(PORT, 0.6, _ -> true).verdict()).message())
        .startsWith(PORT)
        .contains("Measured again");
  }

  @Test
  void aPortThatSlowsAfterSixHoursAndStaysSlowIsNamedOnce() {
    Verdict verdict = burnIn.slowing(PORT, 0.6, pass -> pass > 24).verdict();

    assertThat(onlyFailure(verdict).reason()).isEqualTo("SlowPort");
    assertThat(verdict.suspects()).containsExactly(PORT);
  }

  @Test
  void aPortThatIsSlowOnlyWhileHotIsNamedThoughItsRetestsAreGood() {
    burnIn.celsius = port -> port.equals(PORT) && burnIn.pass() > 24 ? 101 : 60;
    Verdict verdict = burnIn.slowing(PORT, 0.6, pass -> pass > 24 && pass <= 96).verdict();

    assertNamesThePort(verdict.findings(), "SlowedDown");
    assertThat(verdict.message())
        .contains("from pass 25 of 96 (which ended at 2026-01-01T06:15:00Z) to the end");
    if (pattern != PatternSpec.Type.AllReduce) {
      assertThat(verdict.message()).contains("101 °C then, and 60 °C in the other");
      assertThat(verdict.clearedNodes()).hasSize(5);
    }
  }

  @Test
  void soIsOneThatIsHotFromTheFirstMinute() {
    assertNamesThePort(
        burnIn.slowing(PORT, 0.6, pass -> pass <= 96).verdict().findings(), "SlowedDown");
  }

  @Test
  void aPortThatDipsIsNamedAndASavedReportShowsTheDip() {
    Report report = burnIn.slowing(PORT, 0.5, pass -> pass % 32 == 7).report();
    Report saved = Json.read(Json.write(report), Report.class);

    assertNamesThePort(saved.findings(), "SlowedDown");
    assertThat(saved.message()).contains("in 3 passes, first in pass 7 of 96");
    Map<Boolean, List<PairResult>> byPort =
        rows(ResultTable.of(saved))
            .collect(Collectors.partitioningBy(row -> row.label().contains(PORT)));
    assertThat(byPort.get(true)).allMatch(row -> row.grade() == Grade.Slow && row.score() < 0.6);
    assertThat(byPort.get(false))
        .noneMatch(row -> row.grade().isAbnormal() || row.grade() == Grade.Ungraded);
  }

  @Test
  void aPortThatOnlyReceivesSlowlyForAWhileIsNotBlamedSinceOneDownlinkMayBe() {
    Link in = burnIn.fabric.cable(PORT).down();
    double gbps = in.gbps;
    burnIn.beforeRound = pass -> in.gbps = pass > 40 && pass < 60 ? gbps / 2 : gbps;

    assertFailsWithNoCulprit(burnIn.verdict());
  }

  @Test
  void aDipThatTheMeanOfItsPassHidesIsNoPassUnlessOurOwnPauseExplainsIt() {
    Predicate<Flow> dips = flow -> flow.touches(PORT) && burnIn.pass() == 30;
    burnIn.run.worstMinuteShare = flow -> dips.test(flow) ? 0.5 : 0.9;
    Verdict verdict = burnIn.verdict();

    assertThat(verdict.suspects()).isEmpty();
    if (pattern != PatternSpec.Type.AllReduce) {
      assertThat(verdict.phase()).isEqualTo(Phase.Error);
      assertThat(verdict.message()).contains(PORT, "in pass 30 of 96", "only for a minute");
      assertThat(verdict.clearedNodes()).doesNotContain("n3");
    }

    withFields("");
    burnIn.run.worstMinuteShare = flow -> dips.test(flow) ? 0.75 : 1;
    burnIn.run.pausedShare = flow -> dips.test(flow) ? 0.08 : 0;
    passed(burnIn.verdict());
  }

  @Test
  void aSoundPortBetweenTwoThatDipInSingleRoundsIsNotBlamed() {
    Stream.of("n2/mlx5_0", "n4/mlx5_0")
        .forEach(port -> burnIn.fabric.cable(port).change(link -> link.chanceOfLow = 0.03));
    Verdict verdict = burnIn.verdict();

    assertThat(verdict.phase()).isEqualTo(Phase.Failed);
    assertThat(verdict.suspects()).isSubsetOf("n2/mlx5_0", "n4/mlx5_0");
  }

  @Test
  void aWholeFabricThatSlowsForSomeHoursBlamesNoPort() {
    burnIn
        .fabric
        .ports()
        .forEach(port -> burnIn.slowing(port, 0.7, pass -> pass > 40 && pass < 60));
    Verdict verdict = burnIn.verdict();

    assertFailsWithNoCulprit(verdict);
    assertThat(onlyFailure(verdict).message())
        .contains("pairs slowed down in 19 passes, first in pass 41");
    assertThat(verdict.clearedNodes()).isEmpty();
  }

  @Test
  void anUplinkThatSlowsForSomeHoursBlamesNoPort() {
    var fabric =
        new ModelFabric(
            new ModelFabric.Shape(12, 1)
                .leafSpine(2, 1)
                .with(shape -> shape.namesFollowRacks = true),
            1);
    burnIn = new BurnInRun(fabric, pattern, "");

    assertFailsWithNoCulprit(
        burnIn
            .slowing(List.of(fabric.uplink(0, 1, 0)), 0.3, pass -> pass > 40 && pass < 60)
            .verdict());
  }

  @Test
  void oneLinkFlapNamesItsPortAndItsTimeAndNoPeer() {
    burnIn.flapping(PORT, 96);
    Verdict verdict = burnIn.slowing(PORT, 0, pass -> pass == 96).verdict();

    assertThat(onlyFailure(verdict).message())
        .startsWith(
            PORT + " lost its link once, in pass 96 of 96, and its traffic failed at 2026-01-0");
    assertThat(verdict.clearedNodes()).contains("n2", "n4").doesNotContain("n3");
  }

  @Test
  void aFlapThatTheTrafficSurvivesFailsTheRunToo() {
    burnIn.flapping(PORT, 9);

    assertThat(onlyFailure(burnIn.verdict()).message())
        .contains(
            "once, in pass 9 of 96, in or just before the measurement from 2026-01-01T02:00:00Z"
                + " to");
  }

  @Test
  void aPortThatFailsForAWhileWithoutAFlapIsNamed() {
    Verdict verdict = burnIn.slowing(PORT, 0, pass -> pass == 30).verdict();

    assertNamesThePort(verdict.findings(), "Unreachable");
  }

  @Test
  void aPairThatFailedInOnePassFailsTheRunAndBlamesNeitherEnd() {
    failing(30, Problem.Cause.Unreachable);
    Report report = burnIn.report();

    assertThat(report.phase()).isEqualTo(Phase.Failed);
    assertThat(Subject.suspectsIn(report.findings())).isEmpty();
    assertThat(report.message()).startsWith("n1/mlx5_0 → n2/mlx5_0 failed in pass 30 of 96");
    assertThat(rows(ResultTable.of(report)).filter(row -> row.grade().isAbnormal()))
        .singleElement()
        .matches(row -> row.grade() == Grade.Failed && !row.hasValue());
  }

  @Test
  void oneCorruptMessageFailsTheRunAndBlamesNeitherEnd() {
    failing(96, Problem.Cause.PayloadCorrupt);
    Verdict verdict = burnIn.verdict();

    assertFailsWithNoCulprit(verdict);
    assertThat(onlyFailure(verdict).reason()).isEqualTo("PayloadCorrupt");
    assertThat(verdict.clearedNodes()).containsOnly("n0", "n3", "n4", "n5");
  }

  @Test
  void aNodeThatDiesHalfWayIsAnErrorAndTheOthersGoOn() {
    burnIn.beforeRound =
        pass -> burnIn.run.silentNodes.addAll(pass > 48 ? List.of("n3") : List.of());
    Verdict verdict = burnIn.verdict();

    assertThat(verdict.phase()).as(verdict.message()).isEqualTo(Phase.Error);
    assertThat(finding(verdict, "RunnerLost").node()).isEqualTo("n3");
    assertThat(verdict.results().series().getFirst().timeline().orElseThrow().passes()).hasSize(96);
  }

  @Test
  void ourOwnPausesBlameNothingAndManyAreNoPass() {
    burnIn.run.pausedShare = flow -> flow.touches("n3") && burnIn.pass() % 30 == 0 ? 0.5 : 0;
    passed(burnIn.verdict());

    withFields("");
    burnIn.run.pausedShare = flow -> flow.touches("n3") && burnIn.pass() % 2 == 1 ? 0.5 : 0;
    Verdict verdict = burnIn.verdict();
    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(verdict.message()).contains("Our own threads stood still");
  }

  @Test
  void passesThatAreLowBesideForeignTrafficNeitherPassNorFail() {
    IntPredicate busy = pass -> pass > 40 && pass < 50;
    long lots = 200_000_000_000_000L;
    burnIn.bytes =
        port ->
            port.equals(PORT) && busy.test(burnIn.pass()) ? new Counters.Traffic(lots, lots) : null;
    Verdict verdict = burnIn.slowing(PORT, 0.5, busy).verdict();

    assertThat(verdict.phase()).as(verdict.message()).isEqualTo(Phase.Error);
    assertThat(reasons(verdict)).contains("LowBesideForeignTraffic");
  }

  @Test
  void aCancelledBurnInKeepsItsPassesAndFailsOnlyOnEvidence() {
    burnIn.beforeRound = pass -> burnIn.run.cancelled = pass > 24;
    Verdict verdict = burnIn.verdict();
    assertThat(verdict.phase()).isEqualTo(Phase.Cancelled);
    assertThat(finding(verdict, "BurnInStopped").message())
        .matches(".*stopped after 6h.* of its 24h.");

    withFields("");
    burnIn.beforeRound = pass -> burnIn.run.cancelled = pass > 24;
    verdict = burnIn.slowing(PORT, 0.5, pass -> pass > 12).verdict();
    assertNamesThePort(verdict.findings(), "SlowedDown");
    assertThat(verdict.clearedNodes()).isEmpty();
  }

  @Test
  void anExpectationHoldsInEveryPass() {
    withFields(", expect: [{minBandwidth: 80%}]");
    Report report = burnIn.slowing(PORT, 0.78, pass -> pass == 5).report();

    assertThat(finding(report.findings(), "BelowExpectation").message()).contains(PORT);
    assertThat(rows(ResultTable.of(report)).filter(row -> row.label().contains(PORT)))
        .allMatch(row -> row.grade().fails());
  }

  @Test
  void oneBadHourOfACableIsNotExcusedByTheOthers() {
    burnIn.rises =
        port -> port.equals(PORT) && burnIn.begins(9) ? Map.of("symbol_error", 20_000L) : Map.of();

    assertThat(onlyFailure(burnIn.verdict()).message())
        .startsWith(PORT + " had 20000 errors on its cable in pass 9");
  }

  @Test
  void aSaturatedErrorCounterIsNoPass() {
    burnIn.unknown =
        port ->
            port.equals(PORT) ? Map.of("link_downed", Counters.UnknownCause.Saturated) : Map.of();
    Verdict verdict = burnIn.verdict();

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(verdict.message()).startsWith(PORT).contains("link_downed is saturated");
  }

  @Test
  void errorsAddUpOverThePassesAndCountOnceForAllFlows() {
    Function<String, Map<String, Long>> rises =
        port ->
            port.equals(PORT) && (burnIn.begins(3) || burnIn.begins(70))
                ? Map.of("symbol_error", 2L)
                : Map.of();
    withFields(", expect: [{maxErrors: 4}]");
    burnIn.rises = rises;
    passed(burnIn.verdict());

    withFields(", expect: [{maxErrors: 3}]");
    burnIn.rises = rises;
    Verdict verdict = burnIn.verdict();
    assertThat(onlyFailure(verdict).message())
        .isEqualTo("burn-in missed its maxErrors of 3: n3/mlx5_1 counted 4 cable errors.");
    assertThat(verdict.suspects()).containsExactly(PORT);
  }
}
