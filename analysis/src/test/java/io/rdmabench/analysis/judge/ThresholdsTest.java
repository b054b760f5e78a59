package io.rdmabench.analysis.judge;

import static io.rdmabench.analysis.simulation.MadeUp.cluster;
import static io.rdmabench.analysis.simulation.MadeUp.host;
import static io.rdmabench.analysis.simulation.MadeUp.infiniBand;
import static io.rdmabench.analysis.simulation.Verdicts.finding;
import static io.rdmabench.analysis.simulation.Verdicts.onlyFailure;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.host.Host;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ceilings and expectations. */
class ThresholdsTest {
  private static String expecting(String expectation) {
    return "tests: [{messageSizes: [1Mi], queuePairs: [4], expect: [{%s}]}]".formatted(expectation);
  }

  private static List<Host> three(Supplier<MadeUp.PortDraft[]> ports) {
    return MadeUp.names(3).stream().map(node -> host(node, ports.get())).toList();
  }

  @ParameterizedTest
  @CsvSource({
    "minBandwidth: 360Gb/s,359,361",
    "minBandwidth: 45GB/s,359,361",
    "minBandwidth: 90%,357,358",
    "minMessageRate: 40k/s,335,336"
  })
  void aThresholdIsMetOrMissed(String expectation, double missing, double meeting) {
    assertThat(
            new Simulation(expecting(expectation), cluster(3, 1)).over(_ -> meeting).run().phase())
        .isEqualTo(Phase.Passed);
    assertThat(
            onlyFailure(
                    new Simulation(expecting(expectation), cluster(3, 1)).over(_ -> missing).run())
                .reason())
        .isEqualTo("BelowExpectation");
  }

  @Test
  void aMissGivesBothValues() {
    assertThat(
            new Simulation(expecting("minBandwidth: 360Gb/s"), cluster(2, 1))
                .over(_ -> 190)
                .run()
                .message())
        .contains("minBandwidth of 360 Gb/s", "2 of 2", "190 Gb/s on n0/mlx5_0 → n1/mlx5_0");
  }

  @ParameterizedTest
  @CsvSource({
    "maxP50Latency: 2.1us,Passed",
    "maxP50Latency: 1.9us,Failed",
    "maxMeanLatency: 1900ns,Failed",
    "maxP99Latency: 3.9us,Failed",
    "maxP99Latency: 4.1us,Passed"
  })
  void latencyThresholdsReadTheirOwnFigure(String expectation, Phase phase) {
    assertThat(
            new Simulation(
                    "tests: [{measure: Latency, expect: [{%s}]}]".formatted(expectation),
                    cluster(2, 1))
                .run()
                .phase())
        .isEqualTo(phase);
  }

  @Test
  void aPortThatMissesItsThresholdNarrowlyIsStillNamed() {
    Verdict verdict =
        new Simulation(expecting("minBandwidth: 380Gb/s"), cluster(6, 1))
            .slowing(flow -> flow.touches("n4"), 0.97)
            .run();

    assertThat(verdict.suspects()).containsExactly("n4/mlx5_0");
  }

  @Test
  void anExpectationTakesThePlaceOfTheCeilingOnlyWhereItApplies() {
    String spec =
        "tests: [{messageSizes: [%s], queuePairs: [4], expect: [{messageSize: 1Mi, minBandwidth:"
            + " 90Gb/s}]}]";

    assertThat(new Simulation(spec.formatted("1Mi"), cluster(3, 1)).over(_ -> 100).run().phase())
        .isEqualTo(Phase.Passed);
    assertThat(
            onlyFailure(
                    new Simulation(spec.formatted("1Mi, 4Mi"), cluster(3, 1)).over(_ -> 100).run())
                .message())
        .contains("4 MiB", "25% of the ceiling of 397.5 Gb/s");
  }

  @Test
  void settingsThatCannotFillTheLinkDoNotBlameIt() {
    Verdict verdict =
        new Simulation("tests: [{operation: Read, messageSizes: [512]}]", cluster(3, 1))
            .over(_ -> 40)
            .run();

    assertThat(verdict.phase()).isEqualTo(Phase.Passed);
    assertThat(finding(verdict, "CannotFillLink").message()).contains("10% of the ceiling");
  }

  @Test
  void aShareOfNoCeilingNeverPasses() {
    Verdict verdict =
        new Simulation(
                expecting("minBandwidth: 1%"),
                three(
                    () ->
                        new MadeUp.PortDraft[] {infiniBand(0).with(port -> port.software = true)}))
            .run();

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(verdict.findings().getFirst().reason()).isEqualTo("NoCeiling");
  }

  @Test
  void theSlotCapsTheCeilingAndItsPortsShareIt() {
    List<Host> onGen4 =
        three(() -> new MadeUp.PortDraft[] {infiniBand(0).with(port -> port.gigatransfers = 16)});
    List<Host> dualPort =
        three(
            () ->
                new MadeUp.PortDraft[] {
                  infiniBand(0), infiniBand(1).with(port -> port.pciAddress = "0000:10:00.1")
                });

    for (List<Host> hosts : List.of(onGen4, dualPort)) {
      assertThat(
              new Simulation("{}", hosts)
                  .over(flow -> flow.context().retest() && hosts.equals(dualPort) ? 380 : 200)
                  .run()
                  .phase())
          .isEqualTo(Phase.Passed);
      assertThat(new Simulation("{}", hosts).over(_ -> 190).run().message())
          .contains("ceiling of 230.5 Gb/s");
    }
  }

  @Test
  void aLinkThatTrainedDownDoesNotLowerItsOwnThreshold() {
    List<Host> hosts =
        three(() -> new MadeUp.PortDraft[] {infiniBand(0).with(port -> port.rateGbps = 200)});

    assertThat(new Simulation("{}", hosts).over(_ -> 195).run().phase()).isEqualTo(Phase.Passed);
    Verdict declared = new Simulation("rails: [{linkRate: 400Gb/s}]", hosts).over(_ -> 195).run();
    assertThat(declared.message()).contains("trained at 200 Gb/s, where rail0 declares 400 Gb/s");
    assertThat(finding(declared, "SlowFabric").message()).contains("49% of the ceiling");
  }

  @Test
  void aResultAboveTheLinkRateIsNoPass() {
    assertThat(
            finding(new Simulation("{}", cluster(2, 1)).over(_ -> 450).run(), "AboveLinkRate")
                .message())
        .contains("450 Gb/s", "400 Gb/s", "cannot have crossed");
  }
}
