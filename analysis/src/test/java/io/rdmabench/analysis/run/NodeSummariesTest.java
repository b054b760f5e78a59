package io.rdmabench.analysis.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.results.NodeSummary.NodeVerdict;
import io.rdmabench.model.results.NodeSummary.PortResult;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ports' figures that the metrics export, from simulated runs. */
class NodeSummariesTest {
  private static final String SPEC =
      "tests: [{name: write}, {name: read, operation: Read}, {name: lat, measure: Latency}]";

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPortWhosePairsFailedOneWayShowsAsFailedAndItsPeersDoNot(boolean inbound) {
    NodeSummaries nodes =
        run(SPEC, 6, flow -> (inbound ? flow.to() : flow.from()).node().equals("n2"), 0);

    assertThat(nodes.of("n2").ports())
        .isNotEmpty()
        .allSatisfy(
            port -> {
              assertThat(port.failed()).isTrue();
              assertThat(port.gbps()).isEqualTo(port.test().equals("lat") ? null : 0.0);
              assertThat(port.micros()).isNull();
            });
    assertThat(nodes.of("n1").ports()).hasSize(3).noneMatch(PortResult::failed);
    assertThat(nodes.of("n3").ports()).hasSize(3).noneMatch(PortResult::failed);
  }

  @Test
  void aPortThatDiesDuringTheRunShowsAsFailed() {
    NodeSummaries nodes =
        run(
            "{pattern: {type: AllPairs}, %s}".formatted(SPEC),
            6,
            flow -> flow.touches("n2/") && flow.context().round() > 4,
            0);

    assertThat(nodes.of("n2").verdict()).isEqualTo(NodeVerdict.Failed);
    assertThat(nodes.of("n2").ports()).isNotEmpty().allMatch(PortResult::failed);
  }

  @Test
  void aFailedPairBetweenTwoNodesShowsOnBothEnds() {
    NodeSummaries nodes = run(SPEC, 2, flow -> flow.to().node().equals("n1"), 0);

    assertThat(nodes.of("n0").ports()).isNotEmpty().allMatch(PortResult::failed);
    assertThat(nodes.of("n1").ports()).isNotEmpty().allMatch(PortResult::failed);
  }

  @Test
  void aPortHasItsWorseDirectionWithItsBestPeer() {
    NodeSummaries nodes =
        run("tests: [{name: write}]", 6, flow -> flow.to().node().equals("n2"), 0.5);

    assertThat(nodes.of("n2").ports())
        .extracting(PortResult::gbps)
        .containsExactly(Figures.rounded(Simulation.HEALTHY_GBPS / 2));
    assertThat(nodes.of("n1").ports())
        .extracting(PortResult::gbps)
        .containsExactly(Figures.rounded(Simulation.HEALTHY_GBPS));
  }

  private static NodeSummaries run(
      String spec, int nodes, Predicate<Simulation.Flow> which, double share) {
    Plan plan = MadeUp.plan(spec);
    return new NodeSummaries(
        plan, new Simulation(plan, MadeUp.cluster(nodes, 1)).slowing(which, share).run());
  }
}
