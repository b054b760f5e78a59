package io.rdmabench.analysis.burnin;

import static io.rdmabench.analysis.simulation.Verdicts.onlyFailure;
import static io.rdmabench.analysis.simulation.Verdicts.passed;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.simulation.BurnInRun;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.results.ResultTable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The marks in tests that are no burn-ins, and burn-ins of the less usual kinds. */
class PortLimitsTest {
  private static Simulation run(
      String test, Map<String, Long> rises, Map<String, Counters.UnknownCause> unknown) {
    var run = new Simulation("tests: [{%s}]".formatted(test), MadeUp.cluster(4, 1));
    run.observations =
        (self, _) ->
            new Observations(
                self.node().equals("n1")
                    ? new Counters(null, null, new TreeMap<>(rises), new TreeMap<>(unknown))
                    : new Counters(null, null, new TreeMap<>(), new TreeMap<>()),
                null);
    return run;
  }

  @Test
  void lossOnRcIsReadFromTheCountersAndBlamesNoPort() {
    Map<String, Long> rises = Map.of("packet_seq_err", 2353L, "out_of_sequence", 2000L);
    passed(run("expect: [{maxLoss: 0.011%}]", rises, Map.of()).run());
    Verdict verdict = run("expect: [{maxLoss: 0.009%}]", rises, Map.of()).run();

    assertThat(onlyFailure(verdict).message())
        .isEqualTo("write-bw missed its maxLoss of 0.009%: n1/mlx5_0 lost 0.01% (9412).");
    assertThat(verdict.suspects()).isEmpty();
    assertThat(verdict.clearedNodes()).containsOnly("n0", "n2", "n3");
  }

  @Test
  void anAllReduceCountsThePacketsOfItsLinksAndNotOfItsWholeBuffer() {
    String test = "pattern: {type: AllReduce}, expect: [{maxLoss: 0.001%}]";

    assertThat(onlyFailure(run(test, Map.of("packet_seq_err", 2353L), Map.of()).run()).reason())
        .isEqualTo("AboveErrorMark");
  }

  @Test
  void lossOnUdIsThatOfTheMessages() {
    Simulation run =
        run("operation: Send, transport: UD, expect: [{maxLoss: 0%}]", Map.of(), Map.of());
    run.lostMessages = 1L;

    assertThat(onlyFailure(run.run()).reason()).isEqualTo("AboveErrorMark");
  }

  @Test
  void damagedPacketsMissTheMarkAndBlameNoPort() {
    Verdict verdict =
        run("expect: [{maxErrors: 0}]", Map.of("port_rcv_errors", 1L), Map.of()).run();

    assertThat(onlyFailure(verdict).message()).endsWith("n1/mlx5_0 counted 4 damaged packets.");
    assertThat(verdict.suspects()).isEmpty();
  }

  @Test
  void aMarkThatCannotBeCheckedIsNoPass() {
    var withoutCounters =
        new Simulation("tests: [{expect: [{maxErrors: 5}]}]", MadeUp.cluster(2, 1));
    assertThat(
            List.of(
                withoutCounters.run(),
                run(
                        "expect: [{maxErrors: 5}]",
                        Map.of(),
                        Map.of("symbol_error", Counters.UnknownCause.Saturated))
                    .run(),
                run(
                        "expect: [{maxLoss: 1%}]",
                        Map.of(), Map.of("packet_loss", Counters.UnknownCause.Missing))
                    .run(),
                run(
                        "expect: [{maxLoss: 1%}]",
                        Map.of("out_of_sequence", 9L, "out_of_buffer", 1L), Map.of())
                    .run()))
        .allSatisfy(
            verdict -> {
              assertThat(verdict.phase()).isEqualTo(Phase.Error);
              assertThat(verdict.message()).contains("cannot be checked on");
            });
  }

  @Test
  void aMarkLeavesTheShareOfTheCeilingInForce() {
    Simulation run =
        run("messageSizes: [1Mi], queuePairs: [4], expect: [{maxErrors: 0}]", Map.of(), Map.of());

    assertThat(onlyFailure(run.slowing(_ -> true, 0.5).run()).reason()).isEqualTo("SlowFabric");
  }

  @Test
  void anIncastIsFollowedByItsSums() {
    passed(new BurnInRun(PatternSpec.Type.Incast, 4).verdict());
    Report report =
        new BurnInRun(PatternSpec.Type.Incast, 4)
            .slowing("n1/mlx5_0", 0.5, pass -> pass == 9)
            .report();

    assertThat(report.message()).startsWith("n1/mlx5_0 slowed down in pass 9");
    assertThat(Subject.suspectsIn(report.findings())).isEmpty();
    assertThat(ResultTable.of(report).series().getFirst().rows())
        .hasSize(8)
        .filteredOn(row -> row.grade() == Grade.Slow)
        .hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"0.5, 0.85, Passed", "0.5, 0.7, Error", "0.5, 0.4, Failed", "1, 0.7, Failed"})
  void aDipIsHeldAgainstAPortUnlessTheCpuMayExplainIt(double usualShare, double dip, Phase phase) {
    var run =
        new Simulation(
            "tests: [{burnIn: 8h, messageSizes: [1Mi], queuePairs: [4], verifyEveryMessage: true}]",
            MadeUp.cluster(4, 1));
    run.over(
        flow ->
            Simulation.HEALTHY_GBPS
                * usualShare
                * (flow.touches("n1") && flow.context().round() / 20 == 1 ? dip : 1));
    Verdict verdict = run.run();

    assertThat(verdict.phase()).as(verdict.message()).isEqualTo(phase);
    assertThat(verdict.suspects())
        .isEqualTo(phase == Phase.Failed ? List.of("n1/mlx5_0") : List.of());
  }

  @Test
  void aLatencyThatRisesForSomeHoursNamesItsPort() {
    var run = new Simulation("tests: [{measure: Latency, burnIn: 1h}]", MadeUp.cluster(4, 1));
    run.slowing(flow -> flow.touches("n1") && flow.context().round() / 100 == 1, 0.2);

    assertThat(run.run().suspects()).containsExactly("n1/mlx5_0");
  }
}
