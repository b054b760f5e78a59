package io.rdmabench.analysis.experiment;

import static io.rdmabench.analysis.simulation.MadeUp.cluster;
import static io.rdmabench.analysis.simulation.Verdicts.failures;
import static io.rdmabench.analysis.simulation.Verdicts.finding;
import static io.rdmabench.analysis.simulation.Verdicts.onlyFailure;
import static io.rdmabench.analysis.simulation.Verdicts.passed;
import static io.rdmabench.analysis.simulation.Verdicts.reasons;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.workload.Experiment;
import java.util.List;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is blamed when TCP runs beside RDMA. */
class TcpBlameTest {
  private static final String TCP = "{transport: TCP, messageSizes: [1Mi], queuePairs: [8]}";
  private static final String BOTH =
      "tests: [%s, {messageSizes: [1Mi], queuePairs: [4]}]".formatted(TCP);
  private static final double TCP_GBPS = 60;

  /** The shares are what the port n1/mlx5_1 gets of a healthy one's rate. */
  private static Simulation run(String spec, double rdmaShare, double tcpShare) {
    return new Simulation(spec, cluster(5, 2))
        .over(
            flow -> {
              boolean isRdma = flow.workload().settings().transport().isRdma();
              double share = !flow.touches("n1/mlx5_1") ? 1 : isRdma ? rdmaShare : tcpShare;
              return share * (isRdma ? Simulation.HEALTHY_GBPS : TCP_GBPS);
            });
  }

  @Test
  void tcpFarBelowTheCeilingPassesAndNeitherLoadsTheSpineNorIsTriedOnOtherSettings() {
    Simulation run = run("tests: [%s]".formatted(TCP), 1, 1);

    Verdict verdict = passed(run.run());

    assertThat(reasons(verdict)).containsOnly("RailsFound", "CannotFillLink");
    assertThat(finding(verdict, "CannotFillLink").remedy()).startsWith("Raise threads");
    assertThat(run.roundsByExperiment()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"0.4, SlowTcp, MTU", "0, TcpUnreachable, firewalls"})
  void aPortThatIsBadOverTcpAloneIsNoFaultOfHardware(double share, Reason reason, String remedy) {
    Simulation run = run(BOTH, 1, share);

    Finding failure = onlyFailure(run.run());

    assertThat(failure)
        .extracting(Finding::reason, Finding::node, Finding::device, Finding::hardware)
        .containsExactly(reason.name(), "n1", "mlx5_1", null);
    assertThat(reason.provesNodeFault()).isFalse();
    assertThat(failure.message()).contains("over TCP", "RDMA fills the link of n1/mlx5_1");
    assertThat(failure.remedy()).contains(remedy).doesNotContain("cable");
    assertThat(run.roundsByExperiment().keySet())
        .isSubsetOf(Experiment.Kind.Alone, Experiment.Kind.OtherPeer, Experiment.Kind.SpineLoad);
  }

  @Test
  void withoutAnRdmaTestNothingIsClaimedOfTheHardware() {
    assertThat(onlyFailure(run("tests: [%s]".formatted(TCP), 1, 0.4).run()).message())
        .contains("does not show what RDMA can do");
  }

  @Test
  void soundTcpDoesNotClearAPortThatIsSlowOverRdma() {
    assertThat(onlyFailure(run(BOTH, 0.5, 1).run()))
        .extracting(Finding::reason, Finding::test)
        .containsExactly("SlowPort", "write-bw");
  }

  @Test
  void aPortThatIsSlowInBothHasItsRdmaFaultNamedFirst() {
    Verdict verdict = run(BOTH, 0.1, 0.5).run();

    assertThat(failures(verdict))
        .extracting(Finding::reason, Finding::test)
        .containsExactly(tuple("SlowPort", "write-bw"), tuple("SlowTcp", "tcp-bw"));
    assertThat(finding(verdict, "SlowTcp").message()).contains("mend that first");
  }

  @Test
  void anExpectationHoldsForTcp() {
    String spec = "tests: [{transport: TCP, expect: [{minBandwidth: %dGb/s}]}]";

    passed(run(spec.formatted(50), 1, 1).run());
    Finding miss = onlyFailure(run(spec.formatted(70), 1, 1).run());
    assertThat(miss.reason()).isEqualTo("BelowExpectation");
    assertThat(miss.message()).startsWith("tcp-bw (64 KiB, 1 connection) missed");
    assertThat(miss.remedy()).contains("threads").doesNotContain("PCIe", "cable");
  }

  @Test
  void anUnevenAllToAllIsNotPutDownToTheSwitches() {
    Verdict verdict =
        new Simulation("tests: [{transport: TCP, pattern: {type: AllToAll}}]", cluster(4, 1))
            .over(
                flow ->
                    !flow.context().sharesClient()
                        ? TCP_GBPS
                        : flow.from().node().compareTo("n2") < 0 ? 30 : 8)
            .run();

    Finding shared = finding(passed(verdict), "SharedBottleneck");
    assertThat(shared.message()).contains("share CPUs or links");
    assertThat(shared.remedy()).doesNotContain("uplinks");
    assertThat(reasons(verdict)).doesNotContain("CannotFillLink");
  }

  @ParameterizedTest
  @CsvSource({"0, 62, false", "62, 0, false", "0, 120, true", "60, 62, true"})
  void onlyWhatExceedsOurOwnTcpIsForeign(double portGbps, double interfaceGbps, boolean foreign) {
    Simulation run = run("tests: [%s]".formatted(TCP), 1, 1);
    var counters =
        new Counters(
            sent(portGbps), null, new TreeMap<>(), new TreeMap<>(), sent(interfaceGbps), null);
    run.observations = (_, _) -> new Observations(counters, List.of());

    assertThat(reasons(run.run()).contains("ForeignTraffic")).isEqualTo(foreign);
  }

  /** Over the two seconds of a simulated measurement. */
  private static Counters.Traffic sent(double gbps) {
    return new Counters.Traffic((long) (2 * gbps / 8e-9), 0);
  }
}
