package io.rdmabench.acceptance;

import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.results.Report;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A device that fails, stalls, loses data or is slow never passes, and the report says why. */
@Tag("programs")
class PacedFaultsTest {
  @Test
  void aFailedCompletionIsExplained() {
    Report report =
        failed(run("tests: [{messageSizes: [64], verify: false}]").env("PACED_FAIL_AFTER", 1000));

    assertThat(report.measurements()).isEmpty();
    assertThat(failures(report))
        .singleElement()
        .satisfies(
            finding -> {
              assertThat(finding.reason()).isEqualTo("Unreachable");
              assertThat(finding.message())
                  .contains("The peer never acknowledged (completion status 12)");
              assertThat(finding.remedy()).contains("partition").doesNotContain("UDP port 4791");
            });
  }

  @Test
  void aStalledDeviceEndsTheRunKeepsWhatWasMeasuredAndLeavesNoQueuePair(@TempDir Path folder) {
    Path audit = folder.resolve("audit");
    // At this rate the large messages never come to the count at which the device stops.
    Report report =
        failed(
            run("""
            tests:
              - {name: before, messageSizes: [1Mi], iterations: 10, verify: false}
              - {name: stalls, messageSizes: [64], queuePairs: [3], duration: 1h, verify: false}
              - {name: after, messageSizes: [64], duration: 1h, verify: false}
            """)
                .env("PACED_GBPS", 1)
                .env("PACED_STALL_AFTER", 20_000)
                .env("PACED_AUDIT", audit));

    assertThat(report.measurements())
        .extracting(Measurement::test, Measurement::messages)
        .containsExactly(tuple("before", 10L));
    assertThat(report.tests())
        .extracting(TestSummary::phase)
        .containsExactly(Phase.Passed, Phase.Failed, Phase.Error);
    // The device writes a line for each queue pair that is destroyed, on either end.
    assertThat(PacedDevice.audit(audit)).hasSize(2 * (1 + 3));
    assertThat(failures(report))
        .singleElement()
        .matches(
            finding ->
                finding.reason().equals("Stalled")
                    && finding.message().contains("neither completed nor failed"));
  }

  @Test
  void aDeviceThatMovesNoDataIsCaughtUnlessTheCheckIsOff() {
    Report report =
        failed(
            run(
                """
                tests:
                  - {name: write, iterations: 10}
                  - {name: read, operation: Read, iterations: 10}
                  - {name: batch, measure: Batch, iterations: 10}
                  - {name: fetch-add, operation: FetchAdd, iterations: 10}
                  - {name: compare-swap, operation: CompareSwap, iterations: 10}
                  - {name: unchecked, iterations: 10, verify: false}
                """));

    assertThat(report.measurements())
        .extracting(Measurement::test, Measurement::verified)
        .containsExactly(tuple("unchecked", false));
    assertThat(failures(report)).extracting(Finding::reason).containsOnly("PayloadCorrupt");
    assertThat(failures(report))
        .allMatch(finding -> finding.remedy().contains("Take the node out of service."));
  }

  @Test
  void oneFlippedBitIsCaught() {
    Report report =
        failed(
            run("""
            tests:
              - {name: write, messageSizes: [128Ki, 64Ki], iterations: 10}
              - {name: read, operation: Read, messageSizes: [128Ki], iterations: 10}
              - {name: compare-swap, operation: CompareSwap, iterations: 10}
            """)
                .env("PACED_MOVE_DATA", 1)
                .env("PACED_CORRUPT_AT", 100_000));

    assertThat(report.measurements())
        .extracting(Measurement::test, Measurement::messageSizeBytes)
        .containsExactly(tuple("write", 65536L), tuple("compare-swap", 8L));
    assertThat(failures(report))
        .isNotEmpty()
        .allMatch(finding -> finding.message().contains("Byte 100000 of a 128 KiB message"));
  }

  @Test
  void aSlowWireIsGivenNoMoreThanItCanCarryInTheTime() {
    double wireGbps = 0.04;
    Measurement measured =
        run("tests: [{queuePairs: [8], duration: 1s, verify: false, expect: [{minBandwidth:"
                + " 1Mb/s}]}]")
            .env("PACED_GBPS", wireGbps)
            .run()
            .report()
            .measurements()
            .getFirst();

    // Full send queues would hold 13 s of it.
    double wireSeconds = measured.messages() * measured.messageSizeBytes() * 8e-9 / wireGbps;
    assertThat(wireSeconds).isLessThan(1.25).isLessThanOrEqualTo(measured.seconds());
  }

  @Test
  void aQuarterOfTheLinksRateFailsWhereTheSettingsCouldFillItAndNothingElseIsExpected() {
    Report report =
        failed(
            run("""
            tests:
              - {name: filling, queuePairs: [4], duration: 50ms, verify: false}
              - {name: expected, queuePairs: [4], duration: 50ms, verify: false, expect: [{minBandwidth: 1Mb/s}]}
              - {name: small, messageSizes: [64], duration: 50ms, verify: false}
            """)
                .env("PACED_GBPS", 100));

    assertThat(report.tests())
        .extracting(TestSummary::name, TestSummary::phase)
        .containsExactly(
            tuple("filling", Phase.Failed),
            tuple("expected", Phase.Passed),
            tuple("small", Phase.Passed));
    assertThat(report.measurements())
        .allMatch(measured -> measured.bandwidthGbps().mean() < 100.01);
  }

  @Test
  void aLowFigureOnPlainSettingsIsMeasuredAgainOnSettingsThatCanFillTheLink() {
    Report report = failed(run("tests: [{duration: 50ms, verify: false}]").env("PACED_GBPS", 52));

    assertThat(report.message()).contains("1 MiB, 4 queue pairs", "85% of the ceiling");
    assertThat(report.measurements())
        .filteredOn(not(Measurement::retest))
        .extracting(Measurement::queuePairs)
        .containsExactly(1);
    assertThat(report.measurements())
        .filteredOn(each -> each.retest() && each.queuePairs() == 4)
        .isNotEmpty()
        .allSatisfy(
            each ->
                assertThat(
                        each.bandwidthGbps().byQueuePair().stream()
                            .mapToDouble(Double::doubleValue)
                            .sum())
                    .isCloseTo(each.bandwidthGbps().mean(), withinPercentage(1)));
  }

  private static Command run(String spec) {
    return PacedDevice.rdmabench("run", "-f", "-", "--loopback", "-o", "json")
        .input(Specs.resource("faults", spec))
        .env("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")
        .timeout(Duration.ofMinutes(2));
  }

  private static Report failed(Command command) {
    Command.Result result = command.run();
    assertThat(result.report().phase()).as(result.out()).isEqualTo(Phase.Failed);
    assertThat(result.exitCode()).isEqualTo(1);
    return result.report();
  }

  private static List<Finding> failures(Report report) {
    return report.findings().stream()
        .filter(finding -> finding.severity() == Finding.Severity.Failure)
        .toList();
  }
}
