package io.rdmabench.analysis.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.PortLink;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rails of bonds, whose ports stay active when a member is lost. */
class BondTest {
  private static final String WRITES = "tests: [{messageSizes: [1Mi], queuePairs: [4]}]";
  private static final PortLink.Bond WHOLE =
      new PortLink.Bond(List.of("eth0", "eth1"), List.of(), List.of());
  private static final PortLink.Bond HALF =
      new PortLink.Bond(List.of("eth0"), List.of("eth1"), List.of());

  private static Verdict run(String spec, int nodes, int halved) {
    return new Simulation(
            spec,
            IntStream.range(0, nodes).mapToObj(i -> host(i, i < halved ? HALF : WHOLE)).toList())
        .run();
  }

  private static Host host(int number, PortLink.Bond bond) {
    return MadeUp.host(
        "n" + number,
        MadeUp.roce(0, "10.0.0.%d/24".formatted(number + 1))
            .with(
                port ->
                    port.link = new PortLink(null, null, null, null, "bond0", null, null, bond)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"mode: Inspect", WRITES})
  void aBondThatHasLostAMemberFailsThoughItsFiguresAreGood(String spec) {
    Verdict verdict = run(spec, 2, 1);

    assertThat(verdict.phase()).isEqualTo(Phase.Failed);
    assertThat(verdict.findings())
        .filteredOn(finding -> finding.severity() == Finding.Severity.Failure)
        .map(Finding::reason, Finding::message)
        .singleElement()
        .asString()
        .contains(
            "LinkRateLow", "n0/mlx5_0 has a link on 1", "comparable ports have 2: none on eth1");
  }

  @Test
  void aBondFromWhichAMemberWasRemovedFails() {
    var single = new PortLink.Bond(List.of("eth0"), List.of(), List.of());

    Verdict verdict =
        new Simulation("mode: Inspect", List.of(host(0, WHOLE), host(1, single))).run();

    assertThat(verdict.suspects()).containsExactly("n1/mlx5_0");
  }

  @Test
  void whereAllHaveLostAMemberNoneIsBlamedAndNonePasses() {
    assertThat(run(WRITES, 4, 0).phase()).isEqualTo(Phase.Passed);
    assertThat(run(WRITES, 4, 4).message())
        .startsWith("Not covered, since these members of bonds have no link: eth1 of mlx5_0 on n0");

    Verdict declared = run(WRITES + "\nrails: [{match: {device: mlx5_0}}]", 4, 4);
    assertThat(declared.phase()).isEqualTo(Phase.Passed);
    assertThat(declared.findings()).map(Finding::reason).contains("BondMemberDown");
  }

  @ParameterizedTest
  @CsvSource({"780, Passed", "820, Error"})
  void aBondCarriesTheSumOfItsMembers(double gbps, Phase phase) {
    assertThat(
            new Simulation(WRITES, List.of(host(0, WHOLE), host(1, WHOLE)))
                .over(_ -> gbps)
                .run()
                .phase())
        .isEqualTo(phase);
  }
}
