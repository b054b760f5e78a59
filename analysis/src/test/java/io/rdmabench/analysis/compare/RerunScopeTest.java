package io.rdmabench.analysis.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.simulation.DraftRun;
import io.rdmabench.analysis.simulation.ModelFabric;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.comparison.EarlierFailure;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.results.Report;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A rerun of what failed never calls a fault fixed that is still there, and does once it is gone.
 */
class RerunScopeTest {
  private static final int SEEDS = Integer.getInteger("rdmabench.seeds", 6);

  /** Each plants its fault on the port n5/mlx5_1, or on the first leaf of that rail. */
  enum Defect {
    SLOW_PORT(fabric -> fabric.cable("n5/mlx5_1").slow(0.5)),
    SLOW_SENDER(fabric -> fabric.cable("n5/mlx5_1").up().gbps *= 0.7),
    DEAD_PORT(fabric -> fabric.cable("n5/mlx5_1").slow(0)),
    SLOW_UPLINK(fabric -> fabric.uplink(1, 0, 1).slow(0.1)),
    HALF_UPLINK(fabric -> fabric.uplink(1, 0, 1).slow(0.5)),
    DEAD_UPLINK(fabric -> fabric.uplink(1, 0, 1).slow(0));

    final Consumer<ModelFabric> plant;

    Defect(Consumer<ModelFabric> plant) {
      this.plant = plant;
    }
  }

  private record Tried(Report rerun, RerunOutcome outcome) {
    Phase phase() {
      return outcome.phase(rerun.phase());
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFaultIsFixedOnlyOnceItIsGone(Defect defect) {
    int failed = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      var shape = new ModelFabric.Shape(32, 2).leafSpine(8, 8);
      shape.roce = seed % 2 == 0;
      shape.mapped = seed % 3 != 0;
      var broken = new ModelFabric(shape, seed);
      defect.plant.accept(broken);
      Report first = broken.report(BenchmarkSpec.EMPTY);
      if (first.phase() == Phase.Failed) {
        failed++;
        String story = "%s, seed %d: %s".formatted(shape, seed, first.message());
        Tried unchanged = rerun(first, broken);
        Tried repaired = rerun(first, new ModelFabric(shape, seed));
        assertThat(unchanged.phase()).as(story).isEqualTo(Phase.Failed);
        assertThat(unchanged.outcome().failures())
            .as(story)
            // With its switches hidden, a slow uplink to one port cannot be told from that port.
            .filteredOn(
                each -> each.finding().peer() != null || defect.name().matches(".*(PORT|SENDER)"))
            .noneMatch(each -> each.status() == EarlierFailure.FailureStatus.Fixed);
        assertThat(repaired.phase())
            .as(
                repaired.rerun().hosts().size()
                    + " hosts, "
                    + repaired.outcome().sentences()
                    + story)
            .isEqualTo(Phase.Passed);
        if (defect.name().matches(".*(PORT|SENDER)")) {
          assertThat(repaired.rerun().hosts()).hasSize(5);
          assertThat(repaired.outcome().sentences()).containsExactly("Fixed: n5/mlx5_1.");
        }
      }
    }
    assertThat(failed).isGreaterThan(SEEDS / 2);
  }

  private static Tried rerun(Report first, ModelFabric fabric) {
    ComparedRun earlier = ComparedRun.of("first", first);
    var scope = new RerunScope(earlier, first.phase());
    Report rerun = fabric.report(scope.spec());
    return new Tried(
        rerun, RerunOutcome.of(earlier, scope, ComparedRun.of("second", rerun), rerun.phase()));
  }

  @Test
  void aSlowCableBetweenSwitchesIsMeasuredWithThePairThatCrossedIt() {
    var shape = new ModelFabric.Shape(32, 2).leafSpine(8, 8).with(own -> own.mapped = true);
    var broken = new ModelFabric(shape, 1);
    Defect.SLOW_UPLINK.plant.accept(broken);

    Tried repaired = rerun(broken.report(BenchmarkSpec.EMPTY), new ModelFabric(shape, 1));

    assertThat(repaired.rerun().hosts()).hasSize(6);
    assertThat(repaired.outcome().sentences()).containsExactly("Fixed: leaf1-0[102].");
  }

  @Test
  void aNodeThatWasLostIsNamedAndOneThatWasBusyStaysExcused() {
    var scope =
        scopeWith(
            Phase.Error,
            Reason.RunnerLost.about(Subject.node("n2"), "Gone."),
            Reason.NodeBusy.about(Subject.node("n9"), "Busy."));

    assertThat(scope.spec().nodes().names()).containsExactly("n2");
    assertThat(scope.spec().nodes().ifFree()).containsExactly("n9");
    assertThat(scope.spec().nodes().peers()).containsExactly("n0", "n1", "n3", "n4", "n5");
    assertThat(scope.uncovered()).containsExactly("n2", "n9");
  }

  @Test
  void whatNamesNoNodeTakesTheWholeRunAndAFullPassTakesNone() {
    assertThat(
            scopeWith(
                    Phase.Failed, Reason.SlowFabric.about(Subject.RUN.inTest("write-bw"), "Slow."))
                .spec())
        .isEqualTo(BenchmarkSpec.EMPTY);
    assertThat(scopeWith(Phase.Cancelled).spec()).isEqualTo(BenchmarkSpec.EMPTY);
    assertThat(scopeWith(Phase.Cancelled).isEmpty()).isFalse();
    assertThat(scopeWith(Phase.Passed).isEmpty()).isTrue();
  }

  @Test
  void aMissedExpectationIsNotFixedByPeersThatMissItToo() {
    BenchmarkSpec spec =
        new DraftRun(
                "tests: [{messageSizes: [1Mi], queuePairs: [4], expect: [{minBandwidth:"
                    + " 300Gb/s}]}]")
            .spec;
    var fabric = new ModelFabric(new ModelFabric.Shape(16, 2), 0);
    Defect.SLOW_PORT.plant.accept(fabric);
    Report first = fabric.report(spec);

    assertThat(rerun(first, new ModelFabric(new ModelFabric.Shape(16, 2), 0)).phase())
        .isEqualTo(Phase.Passed);
    fabric.ports().stream()
        .filter(port -> !port.equals("n5/mlx5_1"))
        .forEach(port -> fabric.cable(port).slow(0.5));
    assertThat(rerun(first, fabric).outcome().sentences())
        .noneMatch(sentence -> sentence.startsWith("Fixed"));
  }

  private static RerunScope scopeWith(Phase phase, Finding... findings) {
    DraftRun run = new DraftRun("{}").ring(List.of(0, 1, 2, 3, 4, 5), (_, _) -> 380.0);
    Collections.addAll(run.findings, findings);
    return new RerunScope(run.run("first"), phase);
  }

  @Test
  void aNodeWhoseOnlyPeerWasLostIsMeasuredWithThatPeer() {
    var run =
        new DraftRun(
            "pattern: {type: Pairs, pairs: [{client: n0, server: n1}, {client: n2, server: n3},"
                + " {client: n4, server: n5}]}");
    run.link(2, 3, 380)
        .link(4, 5, 380)
        .findings
        .add(Reason.RunnerLost.about(Subject.node("n0"), "Gone."));

    BenchmarkSpec spec = new RerunScope(run.run("first"), Phase.Error).spec();

    assertThat(spec.nodes().names()).containsExactly("n0", "n1");
    assertThat(spec.pattern().pairs()).contains(new PatternSpec.Pair("n0", "n1"));
  }

  @Test
  void aPairThatCouldNotBeJudgedIsMeasuredAsThatPair() {
    Subject pair = new Subject("n1", "mlx5_0", 1, "rail0", "n2", null, null, "write-bw");

    assertThat(
            scopeWith(Phase.Error, Reason.LowBesideForeignTraffic.about(pair, "Low."))
                .spec()
                .pattern()
                .pairs())
        .containsExactly(new PatternSpec.Pair("n1", "n2"), new PatternSpec.Pair("n2", "n1"));
  }

  @Test
  void aStorageServerIsNoNodeAndANodeThatIsGoneIsLeftOut() {
    var run = new DraftRun("storageTests: [{name: home, nfs: {server: 192.0.2.7, path: /a}}]");
    run.nfs(0, 100, StorageTransport.TransportType.Rdma);
    Stream.of("n3", "n4")
        .forEach(
            node ->
                run.findings.add(
                    Reason.StorageUnreachable.about(
                        new Subject(node, null, null, null, "192.0.2.7", null, null, "home"),
                        "No.")));

    assertThat(
            new RerunScope(run.run("first"), Phase.Failed, node -> !node.equals("n4"))
                .spec()
                .nodes()
                .names())
        .containsExactly("n3");
  }
}
