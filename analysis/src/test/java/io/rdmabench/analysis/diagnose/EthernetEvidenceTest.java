package io.rdmabench.analysis.diagnose;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.analysis.simulation.Verdicts;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.PortCable;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.model.measurement.Observations;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What pause frames, FEC errors and optical power say about a port. */
class EthernetEvidenceTest {
  private static final String WRITES = "tests: [{messageSizes: [1Mi], queuePairs: [4]}]";

  /** The counter rises on n2, in each measurement of two seconds. */
  private static Simulation counting(String counter, long by) {
    var rise = new Counters(null, null, new TreeMap<>(Map.of(counter, by)), new TreeMap<>());
    var simulation = new Simulation(WRITES, MadeUp.cluster(6, 1));
    simulation.observations =
        (end, _) -> end.node().equals("n2") ? new Observations(rise, List.of()) : null;
    return simulation;
  }

  private static Verdict withSlowN2(Simulation simulation) {
    return simulation.slowing(flow -> flow.touches("n2/"), 0.5).run();
  }

  private static List<String> causes(Verdict verdict) {
    return Verdicts.onlyFailure(verdict).likelyCauses().stream()
        .map(Finding.LikelyCause::reason)
        .toList();
  }

  /** The module of n2 is on eth0, and has a weak lane. */
  private static List<Host> weakOnN2(PortLink.Bond bond) {
    var module = new PortCable.Transceiver("", "", "", List.of(-1.0, -12.5), null, -10.0, 2);
    var link =
        new PortLink(null, null, null, null, "eth0", null, null, bond)
            .withCables(List.of(new PortCable("eth0", null, module)));
    return MadeUp.cluster(6, 1).stream()
        .map(host -> host.node().equals("n2") ? host.mapPorts(port -> port.withLink(link)) : host)
        .toList();
  }

  @Test
  void manyUncorrectableBlocksFailTheCableAndAFewWarn() {
    assertThat(Verdicts.onlyFailure(counting("fec_uncorrectable_blocks", 400).run()).reason())
        .isEqualTo("BadCable");
    Verdict few = counting("fec_uncorrectable_blocks", 1).run();
    assertThat(few.phase()).isEqualTo(Phase.Passed);
    assertThat(few.findings()).extracting(Finding::reason).contains("LinkErrors");
  }

  @ParameterizedTest
  @CsvSource({
    "rx_prio3_pause, was held back by the fabric",
    "rx_pfc_ena_frames_pri7, was held back by the fabric",
    "link_xoff_rx.nic, was held back by the fabric",
    "frames_tx_pripause, told its switch to pause"
  })
  void manyPauseFramesAreCongestionOnlyOnAPortThatIsSlow(String counter, String message) {
    assertThat(Verdicts.finding(withSlowN2(counting(counter, 90_000)), "Congestion").message())
        .contains(message, counter);
    assertThat(List.of(counting(counter, 90_000).run(), withSlowN2(counting(counter, 20))))
        .flatMap(Verdict::findings)
        .extracting(Finding::reason)
        .doesNotContain("Congestion", "BadCable", "LinkErrors");
  }

  @Test
  void aWeakLaneIsAWarningAndALikelyCause() {
    Verdict fast = new Simulation(WRITES, weakOnN2(null)).run();

    assertThat(fast.phase()).isEqualTo(Phase.Passed);
    assertThat(Verdicts.finding(fast, "OpticalPowerLow").message())
        .contains(
            "n2/mlx5_0", "on eth0: -12.5 dBm on lane 2, where its module warns below -10 dBm");
    assertThat(causes(withSlowN2(new Simulation(WRITES, weakOnN2(null)))))
        .containsExactly("OpticalPowerLow");
  }

  @Test
  void theLightOfABondsMemberWithoutALinkIsNotJudged() {
    var bond = new PortLink.Bond(List.of("eth1"), List.of("eth0"), List.of());

    assertThat(Diagnosis.ofSingleHost(weakOnN2(bond).get(2)))
        .extracting(Finding::reason)
        .contains("BondMemberDown")
        .doesNotContain("OpticalPowerLow");
  }
}
