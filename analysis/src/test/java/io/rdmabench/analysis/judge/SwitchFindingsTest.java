package io.rdmabench.analysis.judge;

import static io.rdmabench.analysis.simulation.Verdicts.onlyFailure;
import static io.rdmabench.analysis.simulation.Verdicts.passed;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.compare.ComparedRun;
import io.rdmabench.analysis.compare.ComparisonReports;
import io.rdmabench.analysis.compare.RunComparison;
import io.rdmabench.analysis.compare.Tolerance;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.ModelFabric;
import io.rdmabench.analysis.simulation.ModelFabric.Shape;
import io.rdmabench.analysis.simulation.ModelSwitches;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.comparison.ComparisonReport;
import io.rdmabench.model.comparison.EarlierFailure.FailureStatus;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.model.topology.LinkRate;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.topology.TopologyPort;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Faults that the switches show and that no flow of the run feels. */
class SwitchFindingsTest {
  private final ModelFabric fabric =
      new ModelFabric(
          new Shape(16, 1)
              .leafSpine(4, 4)
              .with(shape -> shape.mapped = shape.namesFollowRacks = true),
          1);

  private static TopologyNode changing(
      TopologyNode node, String id, String port, UnaryOperator<TopologyPort> change) {
    return node.withPorts(
        node.ports().stream()
            .map(
                each ->
                    node.id().equals(id) && each.name().equals(port) ? change.apply(each) : each)
            .toList());
  }

  private static TopologyPort narrowed(TopologyPort port) {
    return TopologyPort.to(
        port.name(), port.peer(), port.peerPort(), new LinkRate(1, PortLink.Speed.NDR));
  }

  private void narrowUplinkOfLeaf1() {
    fabric.switches.change =
        node ->
            changing(
                changing(node, "leaf0-1", "103", SwitchFindingsTest::narrowed),
                "spine0-2",
                "2",
                SwitchFindingsTest::narrowed);
  }

  @Test
  void aNarrowUplinkOnTheRunsRoutesFailsItAndLeavesTheNodesOfOtherLeavesCleared() {
    narrowUplinkOfLeaf1();

    Verdict verdict = fabric.simulation().run();

    assertThat(onlyFailure(verdict).reason()).isEqualTo("LinkDegraded");
    assertThat(verdict.suspects()).containsExactly("leaf0-1[103]");
    assertThat(verdict.clearedNodes()).hasSize(12).doesNotContain("n4");
  }

  @Test
  void aNarrowUplinkThatNoRouteOfTheRunCrossesIsLeftOut() {
    narrowUplinkOfLeaf1();

    Verdict verdict = passed(new Simulation("{}", fabric.hosts().subList(8, 16)).on(fabric).run());

    assertThat(verdict.findings()).allMatch(finding -> finding.switchName() == null);
  }

  @Test
  void errorsThatOnlyTheSwitchSeesOnAHostsCableFailThatPort() {
    Counters rise = ModelSwitches.counters("symbol_error", 5000);
    fabric.switches.recount =
        node ->
            node.id().equals("leaf0-2")
                ? changing(node, "leaf0-2", "2", port -> port.withCounters(null, rise))
                : null;

    Finding failure = onlyFailure(fabric.simulation().run());

    assertThat(
            List.of(
                failure.reason(),
                failure.node(),
                failure.switchName(),
                failure.switchPort(),
                failure.hardware().card()))
        .containsExactly("CableErrors", "n9", "leaf0-2", "2", "MT4129");
  }

  @Test
  void theLinkOfANodeThatWasLostMayGoDown() {
    Counters rise = ModelSwitches.counters("link_downed", 1);
    fabric.switches.recount =
        node ->
            node.id().equals("leaf0-2")
                ? changing(node, "leaf0-2", "2", port -> port.withCounters(null, rise))
                : null;
    Simulation run = fabric.simulation();
    run.afterEachRound = () -> run.silentNodes.add("n9");

    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(verdict.findings())
        .map(Finding::reason)
        .contains("RunnerLost")
        .doesNotContain("CableErrors");
  }

  @Test
  void underAdaptiveRoutingEveryUplinkOfTheRunsLeavesCounts() {
    narrowUplinkOfLeaf1();
    fabric.switches.adaptive = true;

    assertThat(fabric.simulation().run().suspects()).containsExactly("leaf0-1[103]");
    passed(new Simulation("{}", fabric.hosts().subList(4, 8)).on(fabric).run());
  }

  @Test
  void aCableCountsAsMendedOnlyIfTheSameNodesAreRunAgain() {
    narrowUplinkOfLeaf1();
    ComparedRun before = compared(fabric.hosts());
    fabric.switches.change = node -> node;
    var header = new ComparisonReport.RunHeader("run", Phase.Passed, null);

    assertThat(
            Stream.of(16, 3)
                .map(nodes -> compared(fabric.hosts().subList(0, nodes)))
                .map(
                    after ->
                        ComparisonReports.of(
                                header,
                                header,
                                new RunComparison(before, after, Tolerance.of(MadeUp.plan("{}"))))
                            .earlierFailures()
                            .getFirst()
                            .status()))
        .containsExactly(FailureStatus.Fixed, FailureStatus.NotTested);
  }

  private ComparedRun compared(List<Host> hosts) {
    Verdict verdict = new Simulation("{}", hosts).on(fabric).run();
    return new ComparedRun(
        "run", BenchmarkSpec.EMPTY, hosts, verdict.results(), List.of(), verdict.findings());
  }
}
