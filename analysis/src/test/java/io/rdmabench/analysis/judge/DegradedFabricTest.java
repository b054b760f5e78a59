package io.rdmabench.analysis.judge;

import static io.rdmabench.analysis.fabric.FabricTest.fabric;
import static io.rdmabench.analysis.fabric.FabricTest.failures;
import static io.rdmabench.analysis.fabric.FabricTest.rail;
import static io.rdmabench.analysis.simulation.MadeUp.cards;
import static io.rdmabench.analysis.simulation.MadeUp.host;
import static io.rdmabench.analysis.simulation.MadeUp.infiniBand;
import static io.rdmabench.analysis.simulation.MadeUp.roce;
import static io.rdmabench.analysis.simulation.Verdicts.finding;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.MadeUp.PortDraft;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.analysis.simulation.Verdicts;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A fabric that is down or slow on most nodes must not pass on what is left of it. */
class DegradedFabricTest {
  private static Host withBond(String name, int cards, Port.State state) {
    return host(
        name,
        Stream.concat(
                Stream.of(cards(cards)).map(card -> card.with(port -> port.state = state)),
                Stream.of(roce(9, "10.0.0.1/24").with(bond -> bond.rateGbps = 200)))
            .toArray(PortDraft[]::new));
  }

  @ParameterizedTest
  @CsvSource({"2, 8, Initializing", "2, 1, Armed", "2, 2, Down", "3, 1, Down"})
  void aFabricThatIsDownEverywhereDoesNotPassOnItsManagementBond(
      int nodes, int cards, Port.State state) {
    List<Host> hosts =
        MadeUp.names(nodes).stream().map(name -> withBond(name, cards, state)).toList();
    for (String spec : List.of("{}", "mode: Inspect", "rails: [{name: any}]")) {
      var run = new Simulation(spec, hosts);
      assertThat(Verdicts.failures(run.run()))
          .as(spec)
          .isNotEmpty()
          .allMatch(finding -> finding.reason().equals("PortDown"));
      assertThat(run.outcomes).isEmpty();
    }
  }

  @Test
  void theFewNodesThatAreStillUpShowWhatTheOthersHaveLost() {
    assertThat(
            failures(
                fabric(
                    "{}",
                    MadeUp.names(8).stream()
                        .map(
                            name ->
                                withBond(
                                    name,
                                    1,
                                    name.compareTo("n2") < 0 ? Port.State.Active : Port.State.Down))
                        .toArray(Host[]::new))))
        .hasSize(6)
        .allMatch(failure -> failure.startsWith("PortDown"));
  }

  @Test
  void aRailThatHasLostItsSubnetManagerIsNoSpare() {
    Function<String, Host> node =
        name ->
            host(
                name,
                infiniBand(0),
                infiniBand(1).with(port -> port.state = Port.State.Initializing));
    assertThat(failures(fabric("{}", node.apply("a"), node.apply("b"))))
        .containsExactly("PortDown a", "PortDown b");
  }

  @Test
  void whereMostLinksTrainedDownTheOneThatDidNotShowsIt() {
    Host[] hosts =
        MadeUp.names(3).stream()
            .map(
                name ->
                    host(
                        name,
                        infiniBand(0).with(port -> port.rateGbps = name.equals("n1") ? 400 : 200)))
            .toArray(Host[]::new);
    assertThat(finding(fabric("{}", hosts).findings(), "RailUnclear").message())
        .contains("rail0 run at 200 Gb/s", "n1/mlx5_0", "400 Gb/s");
    assertThat(fabric("rails: [{linkRate: 200Gb/s}]", hosts).findings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "4, NDR, 400, Passed",
    "2, NDR, 200, Passed",
    "4, EDR, 100, Passed",
    "1, NDR, 100, Error",
    "4, SDR, 8, Error"
  })
  void linksThatAllTrainedFarBelowTheirCardsAreNoPass(
      int lanes, PortLink.Speed speed, double gbps, Phase phase) {
    var card =
        infiniBand(0)
            .with(
                port -> {
                  port.rateGbps = gbps;
                  port.link =
                      new PortLink(
                          "LinkUp", lanes, speed, PortLink.Speed.NDR, null, null, null, null);
                });
    List<Host> hosts = List.of(host("a", card), host("b", card));

    assertThat(new Simulation("{}", hosts).over(_ -> 0.97 * gbps).run().phase()).isEqualTo(phase);
    assertThat(
            new Simulation("rails: [{linkRate: %sGb/s}]".formatted(gbps), hosts)
                .over(_ -> 0.97 * gbps)
                .run()
                .phase())
        .isEqualTo(Phase.Passed);
  }

  @Test
  void twoHostsWithASpareCardEachUseTheirActiveOnes() {
    assertThat(
            rail(
                fabric("{}", withBond("a", 1, Port.State.Down), withBond("b", 1, Port.State.Down)),
                "rail0"))
        .containsExactly("a/mlx5_9", "b/mlx5_9");
  }
}
