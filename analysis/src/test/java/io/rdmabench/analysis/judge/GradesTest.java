package io.rdmabench.analysis.judge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.analysis.compare.ComparedRun;
import io.rdmabench.analysis.compare.RunComparison;
import io.rdmabench.analysis.compare.Tolerance;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.GradedPairs;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.ResultTable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The grade of each pair: as the judge gives it, as it is stored, and as it is migrated. */
class GradesTest {
  private static final String WRITES =
      "tests: [{name: bw, operation: Write, measure: Bandwidth, queuePairs: [4]%s}]\n";
  private static final String PLAIN = WRITES.formatted("");
  private static final String EXPECTING = WRITES.formatted(", expect: [{minBandwidth: 90%}]");
  private static final String INCAST = PLAIN + "pattern: {type: Incast, senders: 3}";
  private static final double HEALTHY_GBPS = Simulation.HEALTHY_GBPS;

  /** What every output shows of a row. */
  private record Shown(String pair, Grade grade, Map<Metric, Double> values, double score) {}

  @Test
  void thePairsOfOneSlowNodeAmongThreeAreComparedWithTheHealthyOnes() {
    ResultTable table = judged(ring(3).slowing(flow -> flow.touches("n2"), 0.25));

    assertThat(rows(table))
        .hasSize(6)
        .allSatisfy(
            row -> {
              boolean slow = row.label().contains("n2");
              assertThat(row.grade()).isEqualTo(slow ? Grade.Slow : Grade.Ok);
              assertThat(row.group().reference()).isEqualTo(HEALTHY_GBPS);
              assertThat(row.score()).isEqualTo(slow ? 0.25 : 1);
            });
  }

  @Test
  void aGoodRetestIsThePairsOneValueAndIsInTheSummary() {
    Simulation run = slowAtFirst(PLAIN);
    Verdict verdict = run.run();

    assertThat(rows(stored(run, verdict)))
        .filteredOn(row -> row.grade() != Grade.Ok)
        .singleElement()
        .satisfies(
            row -> {
              assertThat(row.grade()).isEqualTo(Grade.Recovered);
              assertThat(row.sample().retest()).isTrue();
              assertThat(row.value()).isEqualTo(HEALTHY_GBPS);
              assertThat(row.first().value(row.metric())).isEqualTo(HEALTHY_GBPS / 2);
            });
    assertThat(verdict.tests().getFirst().bandwidthGbps().min())
        .isEqualTo(Figures.rounded(HEALTHY_GBPS));
  }

  @Test
  void aMissedExpectationStandsAgainstAGoodRetest() {
    assertThat(rows(judged(slowAtFirst(EXPECTING))))
        .filteredOn(row -> row.grade() != Grade.Ok)
        .extracting(PairResult::grade, PairResult::value, PairResult::isRetested)
        .containsExactly(tuple(Grade.BelowThreshold, HEALTHY_GBPS / 2, true));
  }

  @Test
  void aMissedPercentileIsGradedThoughTheMedianIsFine() {
    var run =
        new Simulation(
            "tests: [{operation: Write, measure: Latency, expect: [{maxP99Latency: 3us}]}]",
            MadeUp.cluster(3, 1));

    assertThat(grades(judged(run))).containsOnly(Grade.BelowThreshold);
  }

  @Test
  void everyPairOfAFabricThatIsSlowEverywhereMissesItsThreshold() {
    assertThat(grades(judged(ring(6).slowing(_ -> true, 0.6)))).containsOnly(Grade.BelowThreshold);
  }

  @Test
  void aPairThatFailedIsARowWithNoValue() {
    ResultTable table = judged(ring(4).slowing(flow -> flow.to().node().equals("n1"), 0));

    assertThat(rows(table))
        .filteredOn(row -> row.server().node().equals("n1"))
        .extracting(PairResult::grade, PairResult::hasValue)
        .containsOnly(tuple(Grade.Failed, false));
  }

  @Test
  void aSlowPairThatIsNeverRetestedIsUnconfirmedInEveryTest() {
    var run = new Simulation("{}", MadeUp.cluster(8, 1)).slowing(flow -> flow.touches("n1"), 0.25);
    run.afterEachRound = () -> run.cancelled = true;
    Verdict verdict = run.run();

    assertThat(grades(stored(run, verdict))).containsOnly(Grade.Ok, Grade.Unconfirmed);
    assertThat(verdict.tests()).extracting(TestSummary::phase).containsOnly(Phase.Error);
  }

  @Test
  void aValueAboveTheLinkRateIsInNoStatistic() {
    Simulation run = ring(4).slowing(flow -> flow.from().node().equals("n0"), 2);
    Verdict verdict = run.run();

    assertThat(grades(stored(run, verdict))).containsOnly(Grade.Ok, Grade.Invalid);
    assertThat(verdict.tests().getFirst().bandwidthGbps().max())
        .isEqualTo(Figures.rounded(HEALTHY_GBPS));
  }

  @Test
  void theValuesOfANodeThatBecameBusyAreIgnored() {
    Simulation run = ring(6).slowing(flow -> flow.touches("n3"), 0.25).becomingBusy("n3", 2);

    assertThat(rows(judged(run)))
        .anyMatch(row -> row.label().contains("n3"))
        .allSatisfy(
            row ->
                assertThat(row.grade())
                    .isEqualTo(row.label().contains("n3") ? Grade.Busy : Grade.Ok));
  }

  @Test
  void anIncastHasARowForEachTargetAndASumThatLostAFlowIsInvalid() {
    Simulation whole = new Simulation(INCAST, MadeUp.cluster(4, 1)).slowing(_ -> true, 1.0 / 3);
    Simulation lossy =
        new Simulation(INCAST, MadeUp.cluster(4, 1))
            .over(flow -> isFromTo(flow, "n0", "n1") ? 0 : HEALTHY_GBPS / 3);

    assertThat(rows(judged(whole)))
        .hasSize(4)
        .allSatisfy(row -> assertThat(row.value()).isCloseTo(HEALTHY_GBPS, within(0.01)));
    assertThat(rows(judged(lossy)))
        .filteredOn(row -> row.grade() != Grade.Ok)
        .extracting(PairResult::label, PairResult::grade)
        .containsOnly(
            tuple("n1/mlx5_0", Grade.Invalid), tuple("n0/mlx5_0 → n1/mlx5_0", Grade.Failed));
  }

  @Test
  void theStoredGradesListOnlyThePairsThatDiffer() {
    ResultTable healthy = judged(ring(64));
    ResultTable faulty = judged(ring(64).slowing(flow -> isFromTo(flow, "n1", "n2"), 0.5));

    assertThat(healthy.grades()).extracting(GradedPairs::pairs).containsOnlyNulls().hasSize(1);
    // The slow pair, and the pair that each of its ends was measured in again.
    assertThat(faulty.grades().skip(1)).flatMap(GradedPairs::pairs).hasSize(3);
  }

  @Test
  void aSlowReadingThatWasStoredAfterTheVerdictIsNotGradedOk() {
    Simulation cancelled = ring(6);
    cancelled.afterEachRound = () -> cancelled.cancelled = true;
    Verdict verdict = cancelled.run();
    Simulation late = ring(6).slowing(flow -> flow.context().round() > 1, 0.5);
    late.run();

    assertThat(rows(ResultTable.of(Json.read(json(late, verdict).toString(), Report.class))))
        .extracting(PairResult::grade, PairResult::value)
        .containsOnly(tuple(Grade.Ok, HEALTHY_GBPS), tuple(Grade.Ungraded, HEALTHY_GBPS / 2));
  }

  @Test
  void aSlowPairWhoseEntryWasLostIsNotGradedOk() {
    Simulation run = ring(6).slowing(flow -> isFromTo(flow, "n1", "n2"), 0.5);
    ObjectNode report = json(run, run.run());
    report.withArray("grades").removeIf(entry -> entry.path("grade").asText().equals("Slow"));

    assertThat(rows(ResultTable.of(Json.read(report.toString(), Report.class))))
        .filteredOn(row -> row.grade() != Grade.Ok)
        .extracting(PairResult::label, PairResult::grade)
        .containsExactly(tuple("n1/mlx5_0 → n2/mlx5_0", Grade.Ungraded));
  }

  @Test
  void moreListedPairsThanOneEntryHoldsAreRestored() {
    var run = new Simulation(PLAIN + "pattern: {type: AllPairs}", MadeUp.cluster(48, 1));

    assertThat(judged(run.slowing(_ -> true, 0)).grades()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'pattern': {'type': 'Incast'}, 'tests': [{}]}",
        "{'tests': [{'operation': 'Read'}, {'pattern': {'type': 'Incast'}}]}",
        "{'tests': [{'name': 'ring'}, {'name': 'write-bw', 'pattern': {'type': 'Incast'}}]}"
      })
  void aRunThatHasNotBeenJudgedHasItsSumsAndNoGrades(String spec) {
    var run = new Simulation(spec, MadeUp.cluster(4, 1)).slowing(_ -> true, 1.0 / 3);
    run.run();
    var header =
        new Report.Benchmark(
            null, null, null, null, Json.read(spec.replace('\'', '"'), BenchmarkSpec.class), null);
    Verdict none = Verdict.unmeasured(List.of(), false);
    ResultTable table = ResultTable.of(Reports.of(header, none, run.outcomes, List.of()));

    assertThat(table.series())
        .filteredOn(ResultSeries::isIncast)
        .extracting(series -> series.workload().test())
        .containsExactly("write-bw");
    assertThat(table.series("write-bw").getFirst().rows())
        .extracting(PairResult::grade)
        .hasSize(4)
        .containsOnly(Grade.Ungraded);
  }

  /** The report of {@code run --loopback} has the spec as it was written. */
  @Test
  void thePatternThatRanCountsAndNotTheOneInTheSpec() {
    Report loopback = withSpec(PLAIN + "pattern: {type: Loopback}", "Incast");
    Report ring = withSpec(PLAIN, "Incast");

    assertThat(ResultTable.of(loopback).series()).noneMatch(ResultSeries::isIncast);
    assertThat(compared(loopback, ring)).isZero();
    assertThat(compared(loopback, loopback)).isPositive();
    assertThat(compared(ring, withSpec(PLAIN, "Ring"))).isPositive();
  }

  private static Report withSpec(String ran, String writtenPattern) {
    List<Host> hosts = MadeUp.cluster(2, 1);
    var run = new Simulation(ran, hosts);
    Verdict verdict = run.run();
    String written = "{\"tests\": [{\"name\": \"%s\"}], \"pattern\": {\"type\": \"%s\"}}";
    BenchmarkSpec spec =
        Json.read(
            written.formatted(verdict.tests().getFirst().name(), writtenPattern),
            BenchmarkSpec.class);
    return Reports.of(
        new Report.Benchmark(null, null, null, null, spec, null), verdict, run.outcomes, hosts);
  }

  private static long compared(Report earlier, Report later) {
    return new RunComparison(
            ComparedRun.of("a", earlier), ComparedRun.of("b", later), new Tolerance(0.1, 1))
        .compared();
  }

  static Stream<Named<Simulation>> runsWithoutTopologyGroups() {
    return Stream.of(
        Named.of("a slow node of three", ring(3).slowing(flow -> flow.touches("n2"), 0.25)),
        Named.of("a slow node of nine", ring(9).slowing(flow -> flow.touches("n2"), 0.7)),
        Named.of("a slow path", ring(6).slowing(flow -> isFromTo(flow, "n1", "n2"), 0.5)),
        Named.of("a tolerated node", ring(6).slowing(flow -> flow.touches("n2"), 0.93)),
        Named.of("a slow fabric", ring(6).slowing(_ -> true, 0.6)),
        Named.of("a dead node", ring(6).slowing(flow -> flow.touches("n2"), 0)),
        Named.of("a busy node", ring(6).becomingBusy("n3", 2)),
        Named.of("a good retest", slowAtFirst(PLAIN)),
        Named.of("a missed expectation", slowAtFirst(EXPECTING)),
        Named.of(
            "a slow port in the default tests",
            new Simulation("{}", MadeUp.cluster(5, 2))
                .slowing(flow -> flow.touches("n1/mlx5_1"), 0.4)),
        Named.of(
            "a slow target of an incast",
            new Simulation(INCAST, MadeUp.cluster(4, 1))
                .over(flow -> HEALTHY_GBPS / (flow.to().node().equals("n1") ? 6 : 3))));
  }

  @ParameterizedTest
  @MethodSource("runsWithoutTopologyGroups")
  void aReportWithNoGradesIsMigratedToThoseOfTheJudge(Simulation run) {
    Verdict verdict = run.run();

    assertThat(shown(migrated(run, verdict)))
        .containsExactlyInAnyOrderElementsOf(shown(verdict.results()));
  }

  @ParameterizedTest
  @ValueSource(doubles = {1, 0.1})
  void theMigrationBlamesNoPairForCrossingTheSpine(double shareOfOnePort) {
    var run =
        new Simulation(
                "tests: [{operation: Write, measure: Latency}]\nnodes: {topologyLabel: leaf}",
                MadeUp.cluster(12, 1))
            .inGroupsOf(4);
    run.over(
        flow ->
            HEALTHY_GBPS
                * (run.groupOf(flow.from()).equals(run.groupOf(flow.to())) ? 1 : 0.4)
                * (flow.touches("n5/") ? shareOfOnePort : 1));

    assertThat(rows(migrated(run, run.run())))
        .anyMatch(row -> row.score() < 0.5 && !row.label().contains("n5/"))
        .allSatisfy(
            row ->
                assertThat(row.grade().isAbnormal())
                    .isEqualTo(shareOfOnePort < 1 && row.label().contains("n5/")));
  }

  private static Simulation ring(int nodes) {
    return new Simulation(PLAIN, MadeUp.cluster(nodes, 1));
  }

  private static Simulation slowAtFirst(String spec) {
    return new Simulation(spec, MadeUp.cluster(6, 1))
        .slowing(flow -> isFromTo(flow, "n1", "n2") && !flow.context().retest(), 0.5);
  }

  private static boolean isFromTo(Simulation.Flow flow, String from, String to) {
    return flow.from().node().equals(from) && flow.to().node().equals(to);
  }

  private static ResultTable judged(Simulation run) {
    return stored(run, run.run());
  }

  /** The table as it is read back from JSON, which must equal the judge's own. */
  private static ResultTable stored(Simulation run, Verdict verdict) {
    ResultTable read = ResultTable.of(Json.read(json(run, verdict).toString(), Report.class));
    assertThat(Set.copyOf(shown(read))).isEqualTo(Set.copyOf(shown(verdict.results())));
    return read;
  }

  private static ResultTable migrated(Simulation run, Verdict verdict) {
    return ResultTable.of(Json.read(json(run, verdict).without("grades").toString(), Report.class));
  }

  private static ObjectNode json(Simulation run, Verdict verdict) {
    var header = new Report.Benchmark(null, null, null, null, BenchmarkSpec.EMPTY, null);
    return Json.MAPPER.valueToTree(Reports.of(header, verdict, run.outcomes, List.of()));
  }

  private static List<PairResult> rows(ResultTable table) {
    return table.series().stream().flatMap(series -> series.rows().stream()).toList();
  }

  private static List<Grade> grades(ResultTable table) {
    return rows(table).stream().map(PairResult::grade).toList();
  }

  private static List<Shown> shown(ResultTable table) {
    return rows(table).stream()
        .map(
            row ->
                new Shown(
                    row.workload().label() + " " + row.label(),
                    row.grade(),
                    row.sample().values(),
                    row.score()))
        .toList();
  }
}
