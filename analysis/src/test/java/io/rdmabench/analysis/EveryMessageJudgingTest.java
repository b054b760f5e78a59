package io.rdmabench.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plans and judges tests that check every message. */
class EveryMessageJudgingTest {
  private static final String CHECKED =
      "verifyEveryMessage: true, messageSizes: [1Mi], queuePairs: [4]";
  private static final String WORDS = "Message 7 on queue pair 1 of 4 was wrong";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          verify: false                             | Remove one of them
          measure: Latency                          | in a bandwidth test
          measure: Batch                            | in a bandwidth test
          transport: UC                             | Use transport RC
          transport: TCP                            | transport RC
          operation: FetchAdd                       | carries no payload
          pattern: {type: AllReduce}                | Use pattern AllToAll
          rateLimit: 1Gb/s                          | cannot be posted on time
          operation: Send, sharedReceiveQueue: true | Remove sharedReceiveQueue
          postList: 2                               | Remove postList
          signalEvery: 2                            | Remove postList
          txDepth: 9                                | txDepth of 10 or more
          """)
  void whatCannotBeCheckedIsRefused(String setting, String words) {
    assertThatThrownBy(
            () -> MadeUp.plan("tests: [{verifyEveryMessage: true, %s}]".formatted(setting)))
        .hasMessageContaining(words);
  }

  @Test
  void theCheckMayBeTheLimitOnEveryPort() {
    Verdict verdict =
        new Simulation("tests: [{%s}]".formatted(CHECKED), MadeUp.cluster(4, 1))
            .slowing(_ -> true, 0.3)
            .run();

    assertThat(verdict.phase()).isEqualTo(Phase.Passed);
  }

  @ParameterizedTest
  @CsvSource({"2, Ring", "8, Ring", "8, AllPairs", "8, Incast"})
  void oneCorruptMessageThatNoRetestRepeatsFailsTheRunAndNamesBothEnds(int nodes, String pattern) {
    var run =
        new Simulation(
            "tests: [{%s, pattern: {type: %s}}]".formatted(CHECKED, pattern),
            MadeUp.cluster(nodes, 1));
    run.afterEachRound =
        () -> {
          if (run.rounds.size() == 1 && !run.outcomes.isEmpty()) {
            run.outcomes.set(0, corrupt(run.outcomes.getFirst()));
          }
        };

    Verdict verdict = run.run();

    Outcome hit = run.outcomes.getFirst();
    assertThat(verdict.phase()).isEqualTo(Phase.Failed);
    assertThat(verdict.findings())
        .filteredOn(finding -> finding.severity() == Finding.Severity.Failure)
        .singleElement()
        .satisfies(
            finding -> {
              assertThat(finding.reason()).isEqualTo("PayloadCorrupt");
              assertThat(finding.message()).contains(WORDS);
              assertThat(Arrays.asList(finding.node(), finding.peer()))
                  .containsExactlyInAnyOrder(hit.client().node(), hit.server().node());
            });
  }

  @Test
  void aCorruptMessageInARetestFailsTheRunToo() {
    var run = new Simulation("tests: [{%s}]".formatted(CHECKED), MadeUp.cluster(8, 1));
    run.slowing(flow -> run.rounds.size() == 1 && flow.touches("n3/"), 0.5);
    run.afterEachRound =
        () -> {
          int last = run.outcomes.size() - 1;
          if (run.outcomes.stream().noneMatch(Problem.class::isInstance)
              && last >= 0
              && run.outcomes.get(last).retest()) {
            run.outcomes.set(last, corrupt(run.outcomes.get(last)));
          }
        };

    Verdict verdict = run.run();

    assertThat(run.outcomes).hasAtLeastOneElementOfType(Problem.class);
    assertThat(verdict.phase()).isEqualTo(Phase.Failed);
    assertThat(verdict.findings()).extracting(Finding::reason).contains("PayloadCorrupt");
  }

  private static Problem corrupt(Outcome was) {
    return new Problem(
        was.test(),
        was.messageSizeBytes(),
        was.queuePairs(),
        was.client(),
        was.server(),
        was.round(),
        was.retest(),
        was.experiment(),
        Problem.Cause.PayloadCorrupt,
        WORDS,
        "Test each against another.",
        null,
        null);
  }
}
