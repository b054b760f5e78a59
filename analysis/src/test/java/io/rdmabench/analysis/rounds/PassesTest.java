package io.rdmabench.analysis.rounds;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.units.Times;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PassesTest {
  private static PlannedRounds rounds(String spec, int nodes, int rails) {
    return new PlannedRounds(
        MadeUp.plan(spec),
        MadeUp.names(nodes),
        Map.of(),
        IntStream.range(0, rails).mapToObj(Rail::defaultName).toList());
  }

  @ParameterizedTest
  @CsvSource({
    "Ring, 10s, 2, 1, 2",
    "Ring, 2m, 4, 1, 15",
    "Ring, 24h, 4, 8, 96",
    "Ring, 24h, 1024, 8, 91",
    "Incast, 1h, 9, 2, 96",
    "AllToAll, 24h, 1024, 8, 12",
    "AllToAll, 10s, 4, 1, 5"
  })
  void measuresForTheWholeTimeWithinTheLimits(
      String pattern, String time, int nodes, int rails, int passes) {
    PlannedRounds planned =
        rounds("tests: [{burnIn: %s, pattern: {type: %s}}]".formatted(time, pattern), nodes, rails);
    int last = (int) planned.totals().rounds();
    Duration each =
        Duration.ofMillis(planned.workloadsAt(last).getFirst().settings().durationMillis());

    assertThat(planned.passAt(last).orElseThrow().number()).isEqualTo(passes);
    assertThat(planned.roundsFrom(last - 1)).hasSize(1);
    assertThat(each.multipliedBy(last))
        .isBetween(Times.parse(time), Times.parse(time).plusMillis(last));
    assertThat(each).isLessThanOrEqualTo(TestSpec.MAX_BURN_IN_MEASUREMENT);
    assertThat(planned.totals().timeLimit()).isGreaterThan(Times.parse(time));
    assertThat(RunSizeLimit.refusal(planned)).isEmpty();
  }

  @Test
  void leavesOtherTestsAndTheExperimentsAsTheyWere() {
    String spec = "tests: [{name: a}, {name: b%s}, {name: c}]";
    PlannedRounds planned = rounds(spec.formatted(", burnIn: 12h"), 4, 1);
    PlannedRounds without = rounds(spec.formatted(""), 4, 1);

    assertThat(planned.measurementsPerWorkload(_ -> true)).containsExactly(8, 8 * 96, 8);
    assertThat(planned.workloadsAt(4)).isEqualTo(without.plan().workloads());
    assertThat(planned.workloadsAt(5))
        .map(workload -> workload.settings().durationMillis())
        .containsExactly(2000L, 112_500L, 2000L);
    assertThat(planned.passAt(4 + 4 * 96 + 1)).isEmpty();
    assertThat(planned.experimentTimeLimit()).isEqualTo(without.experimentTimeLimit());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tests: [{burnIn: 25h}] | spec.tests[0].burnIn
          tests: [{burnIn: 1h, iterations: 10}] | Leave iterations out
          tests: [{burnIn: 1m, duration: 1m}] | too short to repeat
          tests: [{burnIn: 20h}, {name: b, burnIn: 5h}] | come to 25h
          {timeout: 1h, tests: [{burnIn: 2h}]} | before its burn-in of 2h
          tests: [{expect: [{maxLoss: some}]}] | like 0.001%
          tests: [{transport: UC, expect: [{maxLoss: 0%}]}] | Use operation Send
          tests: [{expect: [{maxErrors: 0, messageSize: 8}]}] | matches nothing
          """)
  void refusesWhatMakesNoSense(String spec, String message) {
    assertThatThrownBy(() -> MadeUp.plan(spec)).hasMessageContaining(message);
  }
}
