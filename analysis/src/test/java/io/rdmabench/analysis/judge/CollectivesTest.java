package io.rdmabench.analysis.judge;

import static io.rdmabench.analysis.simulation.Verdicts.finding;
import static io.rdmabench.analysis.simulation.Verdicts.onlyFailure;
import static io.rdmabench.analysis.simulation.Verdicts.passed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.ModelFabric;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.StepContext;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How an all-to-all, an all-reduce and a latency under load are planned and judged. */
class CollectivesTest {
  private static final String ALL_TO_ALL = "pattern: {type: AllToAll}";
  private static final String ALL_REDUCE = "pattern: {type: AllReduce}";
  private static final String UNDER_LOAD =
      """
      tests:
        - {name: heavy, pattern: {type: AllToAll}, messageSizes: [1Mi], queuePairs: [4]}
        - {name: lat, measure: Latency, beside: heavy%s}
      """;

  @Test
  void aHealthyAllToAllIsOneRoundWithEachFlowARowAndNoExperiment() {
    Simulation run = oneSwitch(6, 2).simulation(ALL_TO_ALL);
    Verdict verdict = passed(run.run());

    assertThat(run.rounds).hasSize(1);
    assertThat(run.rounds.getFirst())
        .hasSize(6 * 5 * 2)
        .allMatch(
            step -> step.context().flowsAtClient() == 10 && step.context().flowsAtServer() == 10);
    ResultSeries series = verdict.results().series().getFirst();
    assertThat(series.rows()).hasSize(60).allMatch(row -> !row.grade().fails());
    assertThat(series.thresholds().getFirst().ceilingGbps())
        .isCloseTo(Simulation.HEALTHY_GBPS / 5, withinPercentage(4));
    assertThat(finding(verdict, "AllToAllCarried").message())
        .contains("in 60 flows")
        .doesNotContain("groups");
  }

  @Test
  void overOneSharedUplinkTheFlowsAddUpToItsRateAndNobodyIsBlamed() {
    var fabric =
        new ModelFabric(
            new ModelFabric.Shape(8, 1)
                .leafSpine(4, 1)
                .with(shape -> shape.namesFollowRacks = true),
            1);
    Simulation run = fabric.simulation(ALL_TO_ALL);
    Verdict verdict = passed(run.run());

    Predicate<Endpoint> onFirstLeaf = end -> end.node().compareTo("n4") < 0;
    double upGbps =
        verdict.results().series().getFirst().rows().stream()
            .filter(row -> onFirstLeaf.test(row.client()) && !onFirstLeaf.test(row.server()))
            .mapToDouble(PairResult::value)
            .sum();
    assertThat(upGbps).isCloseTo(fabric.uplink(0, 0, 0).up().gbps, withinPercentage(3));
    assertThat(finding(verdict, "SharedBottleneck").message()).contains("between the switches");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ALL_TO_ALL,
        ALL_REDUCE,
        ALL_TO_ALL + "\ntests: [{messageSizes: [4Ki]}]",
        ALL_TO_ALL + "\ntests: [{messageSizes: [1Mi], queuePairs: [4], verifyEveryMessage: true}]"
      })
  void aPortThatIsSlowOneWayIsNamedThoughItIsFasterThanItsShare(String spec) {
    ModelFabric fabric = oneSwitch(6, 2);
    fabric.cable("n2/mlx5_1").up().gbps *= 0.7;

    assertThat(onlyFailure(fabric.simulation(spec).run()))
        .extracting(Finding::reason, Finding::node, Finding::device)
        .containsExactly("SlowPort", "n2", "mlx5_1");
  }

  @ParameterizedTest
  @ValueSource(strings = {ALL_TO_ALL, ALL_REDUCE})
  void aDeadPortIsNamedAloneThoughItEndsAWholeRing(String spec) {
    Verdict verdict =
        new Simulation(spec, MadeUp.cluster(20, 1)).slowing(flow -> flow.touches("n7/"), 0).run();

    assertThat(onlyFailure(verdict))
        .extracting(Finding::node, Finding::peer)
        .containsExactly("n7", null);
    assertThat(verdict.findings())
        .filteredOn(each -> each.reason().equals("Aborted"))
        .hasSizeLessThan(2);
  }

  @Test
  void aLargeAllToAllGoesInGroupsThatCrossTheSpineAndSaysSo() {
    Simulation run =
        new ModelFabric(
                new ModelFabric.Shape(48, 1).leafSpine(16, 16).with(shape -> shape.labelled = true),
                1)
            .simulation(ALL_TO_ALL);
    Verdict verdict = passed(run.run());

    List<Step> steps = run.rounds.getFirst();
    assertThat(steps).hasSize(48 * 15);
    assertThat(steps)
        .filteredOn(step -> !run.groupOf(step.client()).equals(run.groupOf(step.server())))
        .hasSizeGreaterThan(48 * 10);
    assertThat(finding(verdict, "AllToAllCarried").message())
        .contains("The 48 nodes ran in 3 groups of up to 16");
  }

  @Test
  void anAllReduceNamesTheLinkThatItWaitedForAndKeepsItsOwnFigures() {
    Verdict verdict =
        new Simulation(ALL_REDUCE, MadeUp.cluster(4, 1))
            .slowing(flow -> flow.from().node().equals("n1"), 0.25)
            .run();

    double slowGbps = Simulation.HEALTHY_GBPS / 4;
    TestSummary summary = verdict.tests().getFirst();
    assertThat(summary.name()).isEqualTo("all-reduce");
    assertThat(summary.busBandwidthGbps().max()).isCloseTo(slowGbps, withinPercentage(0.1));
    assertThat(summary.algorithmBandwidthGbps().max())
        .isCloseTo(slowGbps * 4 / 6, withinPercentage(0.1));
    assertThat(finding(verdict, "RingWaitedForLink").message())
        .contains("waited for n1/mlx5_0 → n2/mlx5_0 (")
        .doesNotContain("n3");
    assertThat(onlyFailure(verdict).node()).isEqualTo("n1");
  }

  @ParameterizedTest
  @CsvSource({"3, ''", "3, n1", "4, ''", "4, n1", "4, n1 n2"})
  void aSmallRingWithNoCeilingNamesItsSlowNodes(int nodes, String names) {
    List<String> slow = Stream.of(names.split(" ")).filter(name -> !name.isEmpty()).toList();

    Verdict verdict =
        softwareRing(nodes).slowing(flow -> slow.stream().anyMatch(flow::touches), 0.25).run();

    assertThat(verdict.phase())
        .as(verdict.message())
        .isEqualTo(slow.isEmpty() ? Phase.Passed : Phase.Failed);
    assertThat(verdict.findings())
        .filteredOn(each -> each.severity() == Finding.Severity.Failure)
        .map(Finding::node)
        .containsExactlyElementsOf(slow);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4})
  void oneLinkOfASmallRingThatReadsTooWellOnceBlamesNobody(int nodes) {
    Verdict verdict =
        softwareRing(nodes)
            .slowing(flow -> flow.context().retest() || !flow.from().node().equals("n0"), 0.25)
            .run();

    assertThat(verdict.phase()).as(verdict.message()).isEqualTo(Phase.Error);
  }

  @ParameterizedTest
  @CsvSource({"2, n0", "3, n0", "3, n0 n1", "4, n0 n1 n2"})
  void aSmallRingWhoseNodesAreSlowOneWayNeitherPassesNorBlamesTheOthers(int nodes, String slow) {
    Verdict verdict =
        softwareRing(nodes).slowing(flow -> slow.contains(flow.from().node()), 0.25).run();

    assertThat(verdict.phase()).as(verdict.message()).isNotEqualTo(Phase.Passed);
    assertThat(verdict.findings())
        .filteredOn(each -> each.severity() == Finding.Severity.Failure && each.peer() == null)
        .allMatch(each -> each.node() != null && slow.contains(each.node()));
  }

  @Test
  void cardsAreNotBlamedBecauseTwoNodesOfASmallRingAreNearerToEachOther() {
    Predicate<Simulation.Flow> near = flow -> flow.touches("n0") && flow.touches("n1");

    passed(
        new Simulation(ALL_REDUCE + "\ntests: [{messageSizes: [4Ki]}]", MadeUp.cluster(4, 1))
            .slowing(near.negate().and(flow -> flow.workload().messageSizeBytes() <= 4096), 0.5)
            .run());
  }

  private static Simulation softwareRing(int nodes) {
    return new Simulation(
        ALL_REDUCE,
        MadeUp.names(nodes).stream()
            .map(node -> MadeUp.host(node, MadeUp.infiniBand(0).with(port -> port.software = true)))
            .toList());
  }

  @Test
  void minBandwidthOfAnAllReduceIsItsBusBandwidth() {
    String spec = ALL_REDUCE + "\ntests: [{expect: [{minBandwidth: 300Gb/s}]}]";
    Verdict verdict =
        new Simulation(spec, MadeUp.cluster(4, 1))
            .slowing(flow -> flow.from().node().equals("n1"), 0.5)
            .run();

    assertThat(finding(verdict, "BelowExpectation").message()).contains("in 4 of 4 measurements");
  }

  @Test
  void aRingIsClosedOverANodeThatHasLeft() {
    Simulation run =
        new Simulation(ALL_REDUCE + "\ntests: [{messageSizes: [1Mi, 2Mi]}]", MadeUp.cluster(4, 1))
            .becomingBusy("n2", 1);
    run.run();

    assertThat(run.rounds.get(1))
        .allMatch(
            step ->
                step.context().ring().equals(new StepContext.Ring(3, 2 << 20))
                    && step.context().flowsAtClient() == 2)
        .map(step -> step.client().node() + step.server().node())
        .containsExactly("n0n1", "n1n3", "n3n0");
  }

  @Test
  void underLoadEachNodeMeasuresOnceWhileOthersMakeTheLoadForLonger() {
    Simulation run = oneSwitch(20, 1).simulation(UNDER_LOAD.formatted(""));
    passed(run.run());

    List<Outcome> loaded = run.experiments(Experiment.Kind.UnderLoad);
    assertThat(loaded.stream().flatMap(each -> each.pair().nodes().stream()))
        .containsExactlyInAnyOrderElementsOf(MadeUp.names(20));
    for (Outcome pair : loaded) {
      assertThat(run.experiments(Experiment.Kind.Load))
          .filteredOn(flow -> flow.round() == pair.round())
          .hasSize(16 * 15)
          .noneMatch(flow -> flow.pair().touches(Set.copyOf(pair.pair().nodes())))
          .allMatch(flow -> ((Measurement) flow).settings().durationMillis() == 5000);
    }
  }

  @Test
  void aLoadThatCouldNotBeSetUpIsNoPass() {
    Simulation run =
        oneSwitch(20, 1).simulation(UNDER_LOAD.formatted(", expect: [{maxTailRatio: 9}]"));
    run.afterEachRound =
        () ->
            run.outcomes.replaceAll(
                each ->
                    each.is(Experiment.Kind.Load) && !each.client().node().equals("n0")
                        ? MadeUp.problem(each, Problem.Cause.SetupFailed)
                        : each);

    assertThat(run.run().phase()).isEqualTo(Phase.Error);
  }

  @Test
  void aTopologyGroupThatIsDividedSaysSo() {
    Simulation run =
        new ModelFabric(
                new ModelFabric.Shape(16, 1).leafSpine(8, 8).with(shape -> shape.labelled = true),
                1)
            .simulation("pattern: {type: AllToAll, scope: WithinGroup, groupSize: 4}");

    assertThat(finding(run.run(), "AllToAllCarried").message())
        .contains("One of more than 4 nodes was divided");
  }

  @ParameterizedTest
  @CsvSource({"2,10,Passed", "5,10,Passed", "5,3,Failed"})
  void theRatioOfTheTailsIsReportedAndHeldToItsMark(int nodes, int mark, Phase phase) {
    Simulation run =
        new Simulation(
                UNDER_LOAD.formatted(", expect: [{maxTailRatio: %d}]".formatted(mark)),
                MadeUp.cluster(nodes, 1))
            .over(
                flow ->
                    Simulation.HEALTHY_GBPS
                        / (flow.context().is(Experiment.Kind.UnderLoad)
                            ? 4
                            : Math.max(1, flow.context().flowsAtClient() / 2)));
    Verdict verdict = run.run();

    assertThat(verdict.phase()).as(verdict.message()).isEqualTo(phase);
    assertThat(verdict.tests().getLast().tailRatio().median()).isCloseTo(4, withinPercentage(0.1));
    assertThat(finding(verdict, "LatencyUnderLoad").message())
        .contains("4× the quiet one", "No port has");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {pattern: {type: Ring, groupSize: 4}}                                       | groupSize belongs to
          {pattern: {type: AllToAll, groupSize: 33}}                                  | Use 32 or less
          {pattern: {type: AllToAll, maxConcurrentPairs: 2}}                          | maxConcurrentPairs cannot hold
          {pattern: {type: AllToAll, crossRail: true}}                                | crossRail works with
          {pattern: {type: AllToAll}, tests: [{measure: Latency}]}                    | needs measure Bandwidth
          {pattern: {type: AllToAll}, tests: [{bidirectional: true}]}                 | Remove bidirectional
          {pattern: {type: AllReduce}, tests: [{operation: Read}]}                    | Leave operation and transport out
          {pattern: {type: AllReduce}, tests: [{txDepth: 8}]}                         | Remove threads, txDepth
          {pattern: {type: AllReduce}, tests: [{expect: [{minMessageRate: 9}]}]}      | has no message rate
          {tests: [{measure: Latency, beside: heavy}]}                                | there is no test named heavy
          {tests: [{name: heavy}, {measure: Latency, beside: heavy}]}                 | heavy has pattern Ring
          {tests: [{name: a, pattern: {type: AllToAll}}, {beside: a}]}                | needs measure Latency
          {tests: [{measure: Latency, expect: [{maxTailRatio: 2}]}]}                  | runs beside no other
          """)
  void whatCannotRunIsRefusedWithItsRemedy(String spec, String message) {
    assertThatThrownBy(() -> MadeUp.plan(spec))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  private static ModelFabric oneSwitch(int nodes, int rails) {
    return new ModelFabric(new ModelFabric.Shape(nodes, rails), 1);
  }
}
