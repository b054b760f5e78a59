package io.rdmabench.analysis.compare;

import static java.util.stream.Collectors.counting;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.simulation.BurnInRun;
import io.rdmabench.analysis.simulation.DraftRun;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.ModelFabric;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.comparison.ComparisonReport;
import io.rdmabench.model.comparison.ComparisonReport.RunHeader;
import io.rdmabench.model.comparison.EarlierFailure;
import io.rdmabench.model.comparison.EarlierFailure.FailureStatus;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.workload.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares a simulated run that failed with a retry. */
class FailureRecheckTest {
  private static final String SPEC = "{}";

  private final List<Host> cluster = MadeUp.cluster(12, 2);

  private record Simulated(List<Host> hosts, Verdict verdict) {}

  @ParameterizedTest
  @ValueSource(doubles = {0.5, 0})
  void aPartialRetrySaysWhatIsFixedWhatStillFailsAndWhatWasNotTested(double share) {
    Simulated failed = run(cluster, share, "n1/mlx5_0", "n5/mlx5_1", "n9/mlx5_0");

    ComparisonReport report = compare(failed, run(cluster.subList(0, 8), share, "n5/mlx5_1"));

    assertThat(statuses(report))
        .containsExactlyInAnyOrder(
            "n1/mlx5_0 Fixed", "n5/mlx5_1 StillFailing", "n9/mlx5_0 NotTested");
    assertThat(report.message())
        .startsWith("Still failing: n5/mlx5_1. Failed earlier and not tested again: n9/mlx5_0.")
        .endsWith("Fixed: n1/mlx5_0.");
  }

  @Test
  void aRetryThatPassesWithoutTheFailedNodeSaysSo() {
    ComparisonReport report =
        compare(run(cluster, 0.5, "n9/mlx5_0"), run(cluster.subList(0, 4), 1));

    assertThat(report.phase()).isEqualTo(Phase.Passed);
    assertThat(report.message()).startsWith("Failed earlier and not tested again: n9/mlx5_0.");
  }

  @Test
  void aPortIsNotFixedByARetryThatHasNothingToCompareItWith() {
    Simulated alone = run(cluster.subList(0, 2), 0.89, "n1/");

    assertThat(alone.verdict().phase()).isEqualTo(Phase.Passed);
    assertThat(statuses(compare(run(cluster, 0.89, "n1/"), alone)))
        .containsExactly("n1 StillFailing");
  }

  @Test
  void aSlowPathIsFixedOnlyIfThatPairMeetsAgain() {
    Verdict slowPath =
        new Simulation(SPEC, cluster)
            .slowing(flow -> flow.touches("n2/mlx5_0") && flow.touches("n3/mlx5_0"), 0.5)
            .run();
    var failed = new Simulated(cluster, slowPath);
    List<Host> apart = Stream.of(2, 6, 3, 7).map(cluster::get).toList();
    String pairs =
        "pattern: {type: Pairs, pairs: [{client: n2, server: n6}, {client: n3, server: n7}]}";

    assertThat(
            compare(failed, new Simulated(apart, new Simulation(pairs, apart).run()))
                .earlierFailures())
        .extracting(EarlierFailure::status)
        .containsExactly(FailureStatus.NotTested);
    assertThat(compare(failed, run(cluster, 1)).earlierFailures())
        .extracting(EarlierFailure::status)
        .containsExactly(FailureStatus.Fixed);
  }

  @Test
  void aPortThatWasDownIsFixedOnceItCarriesTraffic() {
    var degraded = new ArrayList<>(cluster);
    degraded.set(
        9,
        MadeUp.host(
            "n9",
            MadeUp.infiniBand(0),
            MadeUp.infiniBand(1).with(port -> port.state = Port.State.Down)));
    Simulated failed = run(degraded, 1);

    assertThat(statuses(compare(failed, run(cluster.subList(8, 12), 1))))
        .containsExactly("n9/mlx5_1 Fixed");
    assertThat(statuses(compare(failed, run(cluster.subList(0, 4), 1))))
        .containsExactly("n9/mlx5_1 NotTested");
    assertThat(statuses(compare(failed, failed))).containsExactly("n9/mlx5_1 StillFailing");
  }

  @ParameterizedTest
  @CsvSource({"200, StillFailing", "400, Fixed"})
  void aLowRateIsFixedAmongFewPeersOnlyIfItHasRisenWhateverElseChanged(double gbps, String status) {
    var degraded = new ArrayList<>(cluster);
    degraded.set(
        9,
        MadeUp.host(
            "n9", MadeUp.infiniBand(0).with(port -> port.rateGbps = 200), MadeUp.infiniBand(1)));
    List<Host> alike =
        Stream.of("n8", "n9")
            .map(
                node ->
                    MadeUp.host(
                        node,
                        MadeUp.infiniBand(0).with(port -> port.rateGbps = gbps),
                        MadeUp.infiniBand(1).with(port -> port.mtuBytes = 2048)))
            .toList();

    assertThat(statuses(compare(run(degraded, 1), run(alike, 1))))
        .containsExactly("n9/mlx5_0 " + status);
  }

  @ParameterizedTest
  @CsvSource({"1, false", "2, true"})
  void aMissingRailIsFixedAmongFewPeersOnlyIfTheNodeHasGainedAPort(int rails, boolean isFixed) {
    var degraded = new ArrayList<>(cluster);
    degraded.set(1, MadeUp.host("n1", MadeUp.infiniBand(1).with(port -> port.mtuBytes = 2048)));

    assertThat(compare(run(degraded, 1), run(MadeUp.cluster(2, rails), 1)).earlierFailures())
        .singleElement()
        .matches(each -> each.finding().reason().equals("RailMissing"))
        .matches(each -> (each.status() == FailureStatus.Fixed) == isFixed);
  }

  @Test
  void aFailureOfANodeThatTheEarlierRunLackedIsMentioned() {
    ComparisonReport report =
        compare(run(cluster.subList(0, 4), 1), run(cluster, 0.5, "n7/mlx5_0"));

    assertThat(report.message()).startsWith("retry did not pass: see its report.");
  }

  @ParameterizedTest
  @EnumSource(names = {"Error", "Cancelled"})
  void aRetryWithoutAVerdictIsMentionedFirst(Phase phase) {
    Simulated healthy = run(cluster, 1);
    ComparisonReport report =
        ComparisonReports.of(
            new RunHeader("first", Phase.Passed, null),
            new RunHeader("retry", phase, null),
            new RunComparison(
                side("first", healthy), side("retry", healthy), new Tolerance(0.1, 1)));

    assertThat(report.message())
        .isEqualTo("retry did not pass: see its report. Nothing got slower.");
  }

  @ParameterizedTest
  @CsvSource({"true, Fixed", "false, NotTested"})
  void corruptionIsFixedOnlyByARetryThatVerifies(boolean verify, String status) {
    Finding corrupt = Reason.PayloadCorrupt.about(Subject.card("n1", "mlx5_0"), "");
    var failed = new Simulated(cluster, run(cluster, 1).verdict().with(List.of(corrupt)));
    String spec = "tests: [{name: bw, verify: %s}]".formatted(verify);
    var retry = new Simulated(cluster, new Simulation(spec, cluster).run());

    assertThat(statuses(compare(failed, retry))).containsExactly("n1/mlx5_0 " + status);
  }

  @ParameterizedTest
  @CsvSource({"true, Fixed", "false, NotTested"})
  void onlyACheckOfEveryMessageIsComparedWithAnotherAndClearsWhatItFound(
      boolean again, String status) {
    String spec = "tests: [{name: bw, verifyEveryMessage: %s}]";
    Finding corrupt = Reason.PayloadCorrupt.about(Subject.card("n1", "mlx5_0"), "");
    Verdict first = new Simulation(spec.formatted(true), cluster).run();
    var earlier =
        new ComparedRun(
            "first",
            Json.read("{\"tests\": [{\"verifyEveryMessage\": true}]}", BenchmarkSpec.class),
            cluster,
            first.results(),
            List.of(),
            List.of(corrupt));
    var retry = new Simulated(cluster, new Simulation(spec.formatted(again), cluster).run());

    var comparison = new RunComparison(earlier, side("retry", retry), new Tolerance(0.1, 1));

    assertThat(comparison.workloads).hasSize(again ? 1 : 0);
    assertThat(FailureRecheck.of(comparison))
        .extracting(each -> each.status().name())
        .containsExactly(status);
  }

  @ParameterizedTest
  @CsvSource({
    "false, 24h, Fixed",
    "false, 1h, NotTested",
    "true, 24h, Fixed",
    "true, 1h, NotTested"
  })
  void whatFailedInABurnInIsFixedOnlyByOneAsLong(
      boolean flaps, String again, FailureStatus status) {
    var first = new BurnInRun(PatternSpec.Type.Ring, 6);
    if (flaps) {
      first.flapping("n3/mlx5_1", 9);
    } else {
      first.slowing("n3/mlx5_1", 0.5, pass -> pass > 40 && pass < 60);
    }
    String spec = first.spec.replace("24h", again);

    assertThat(
            recheck(
                ComparedRun.of("first", first.report()),
                spec,
                new BurnInRun(PatternSpec.Type.Ring, 6).fabric))
        .containsExactly(status);
  }

  @ParameterizedTest
  @CsvSource({"maxErrors: 0, Fixed", "maxErrors: 9, NotTested", "minBandwidth: 1Gb/s, NotTested"})
  void aMissedMarkIsFixedOnlyUnderThatMark(String again, FailureStatus status) {
    String spec = "tests: [{expect: [{%s}]}]";
    var fabric = new ModelFabric(new ModelFabric.Shape(4, 1), 1);
    Simulation first = fabric.simulation(spec.formatted("maxErrors: 0"));
    first.observations = counting(Map.of("n1", 1L));

    assertThat(
            recheck(
                side(spec.formatted("maxErrors: 0"), first, fabric), spec.formatted(again), fabric))
        .containsExactly(status);
  }

  private static List<FailureStatus> recheck(ComparedRun earlier, String spec, ModelFabric fabric) {
    Simulation retry = fabric.simulation(spec);
    retry.observations = counting(Map.of());
    return FailureRecheck.of(
            new RunComparison(earlier, side(spec, retry, fabric), new Tolerance(0.1, 1)))
        .stream()
        .map(each -> each.status())
        .toList();
  }

  private static BiFunction<Endpoint, Endpoint, Observations> counting(
      Map<String, Long> errorsByNode) {
    return (self, _) -> {
      var rises = new TreeMap<String, Long>();
      rises.compute("symbol_error", (_, _) -> errorsByNode.get(self.node()));
      return new Observations(new Counters(null, null, rises, new TreeMap<>()), null);
    };
  }

  private static ComparedRun side(String spec, Simulation run, ModelFabric fabric) {
    Verdict verdict = run.run();
    return new ComparedRun(
        "run",
        new DraftRun(spec).spec,
        fabric.hosts(),
        verdict.results(),
        List.of(),
        verdict.findings());
  }

  private static Simulated run(List<Host> hosts, double share, String... slowPorts) {
    return new Simulated(
        hosts,
        new Simulation(SPEC, hosts)
            .slowing(flow -> Stream.of(slowPorts).anyMatch(flow::touches), share)
            .run());
  }

  private static ComparisonReport compare(Simulated earlier, Simulated later) {
    return ComparisonReports.of(
        new RunHeader("first", earlier.verdict().phase(), null),
        new RunHeader("retry", later.verdict().phase(), null),
        new RunComparison(side("first", earlier), side("retry", later), new Tolerance(0.1, 1)));
  }

  private static ComparedRun side(String name, Simulated run) {
    return new ComparedRun(
        name,
        BenchmarkSpec.EMPTY,
        run.hosts(),
        run.verdict().results(),
        List.of(),
        run.verdict().findings());
  }

  private static List<String> statuses(ComparisonReport report) {
    return report.earlierFailures().stream()
        .map(each -> each.label() + " " + each.status())
        .distinct()
        .toList();
  }
}
