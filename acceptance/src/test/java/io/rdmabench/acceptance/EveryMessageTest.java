package io.rdmabench.acceptance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.results.Report;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** With verifyEveryMessage, one bad message among any number of good ones fails the run. */
@Tag("programs")
class EveryMessageTest {
  private static final List<String> OPERATIONS =
      List.of("Write", "WriteWithImmediate", "Send", "Read");

  @ParameterizedTest
  @ValueSource(strings = {"Host", "Cuda"})
  void oneCorruptMessageInAMillionIsMissedByDefaultAndCaughtByThisCheck(String memory) {
    String test =
        "tests: [{messageSizes: [64], iterations: 1200000, memory: {type: %s}, verifyEveryMessage:"
            + " %s}]";
    Report missed = spoiled(test.formatted(memory, false), "flip", 1_000_000).run().report();
    Report caught = spoiled(test.formatted(memory, true), "flip", 1_000_000).run().report();

    assertThat(missed.phase()).isEqualTo(Phase.Passed);
    assertThat(caught.phase()).isEqualTo(Phase.Failed);
    assertThat(failures(caught))
        .singleElement()
        .satisfies(
            finding -> {
              assertThat(finding.reason()).isEqualTo("PayloadCorrupt");
              assertThat(finding.message())
                  .containsPattern(
                      "Message 1,000,000 on queue pair 1 of 1, from .*paced0 to .*paced0")
                  .contains("after 999,999 intact ones: byte 63 of its 64 B is 0x");
            });
  }

  @ParameterizedTest
  @CsvSource({
    "flip, byte 4095 of its 4 KiB is 0x",
    "stale, all of its 4 KiB are those of the message before it",
    "drop, 'all of its 4 KiB never arrived, and the slot still holds an earlier message'"
  })
  void eachOperationTellsWhatWentWrong(String fault, String words) {
    // Every measurement meets the fault, at its own 1,000th message.
    Report report =
        run(eachOperation("messageSizes: [4Ki], iterations: 2000, txDepth: 10"))
            .env("PACED_FAULT", fault)
            .env("PACED_FAULT_EVERY", 1000)
            .run()
            .report();

    assertThat(report.tests()).hasSize(4).allMatch(test -> test.phase() == Phase.Failed);
    assertThat(report.problems())
        .hasSizeGreaterThanOrEqualTo(4)
        .allSatisfy(problem -> assertThat(problem.message()).contains(words));
  }

  @Test
  void aSendThatIsAcknowledgedAndNeverReceivedIsCaught() {
    String test =
        "tests: [{operation: Send, messageSizes: [64], iterations: %d, verifyEveryMessage: true}]";

    assertThat(failures(spoiled(test.formatted(100), "lose", 2).run().report()))
        .singleElement()
        .satisfies(
            finding ->
                assertThat(finding.message())
                    .containsAnyOf("are those of the message after it", "were sent from"));
  }

  @Test
  void intactMessagesPassAndTheLoopsAllocateNothing() {
    String settings = "messageSizes: [1, 3000001], queuePairs: [3], threads: 2, duration: 50ms";

    assertAllChecked(run(eachOperation(settings + ", bidirectional: true")), 8);
  }

  @Test
  void itRunsOverTheMlx5Provider() {
    assertAllChecked(
        loopback(
            Mlx5Card.rdmabench(),
            eachOperation("messageSizes: [5000], queuePairs: [2], iterations: 300")),
        4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Cuda", "Rocm"})
  void aGpusMemoryIsCheckedThroughCopies(String type) {
    String spec =
        """
        tests:
          - {name: intact, messageSizes: [2Mi], iterations: 5, %1$s}
          - {name: spoiled, operation: Read, messageSizes: [64], iterations: 200000, %1$s}
        """
            .formatted("verifyEveryMessage: true, memory: {type: %s}".formatted(type));
    Report report = run(spec).env("PACED_FAULT_EVERY", 200_000).run().report();

    assertThat(report.tests())
        .extracting(TestSummary::phase)
        .containsExactly(Phase.Passed, Phase.Failed);
    assertThat(report.message()).contains("byte 63 of its 64 B");
    assertThat(report.measurements().getFirst().serverConditions().heapAllocatedBytes()).isZero();
  }

  private static void assertAllChecked(Command command, int measurements) {
    Report report = command.run().report();

    assertThat(report.phase()).as(report.message()).isEqualTo(Phase.Passed);
    assertThat(report.measurements())
        .hasSize(measurements)
        .allSatisfy(
            measured -> {
              assertThat(measured.messages()).isPositive();
              assertThat(measured.verified() && measured.settings().verifyEveryMessage()).isTrue();
              assertThat(measured.clientConditions().heapAllocatedBytes()).isZero();
              assertThat(measured.serverConditions().heapAllocatedBytes()).isZero();
            });
  }

  private static String eachOperation(String settings) {
    return OPERATIONS.stream()
        .map(
            operation ->
                "  - {name: %s, operation: %s, verifyEveryMessage: true, %s}\n"
                    .formatted(operation.toLowerCase(Locale.ROOT), operation, settings))
        .collect(joining("", "tests:\n", ""));
  }

  /** Exactly one message is spoiled, so no retest meets the fault again. */
  private static Command spoiled(String spec, String fault, long number) {
    return run(spec)
        .env("PACED_FAULT", fault)
        .env("PACED_FAULT_EVERY", number)
        .env("PACED_FAULTS", 1);
  }

  private static Command run(String spec) {
    return loopback(StandInGpus.movingData(Command.rdmabench()), spec);
  }

  private static Command loopback(Command rdmabench, String spec) {
    return rdmabench
        .with("run", "-f", "-", "--loopback", "-o", "json")
        .input(Specs.resource("every-message", spec))
        .timeout(Duration.ofMinutes(3));
  }

  private static List<Finding> failures(Report report) {
    return report.findings().stream()
        .filter(finding -> finding.severity() == Finding.Severity.Failure)
        .toList();
  }
}
