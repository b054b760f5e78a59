package io.rdmabench.acceptance;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.partitioningBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.PacedDevice.Audit;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.results.Report;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Our structs and calls against the real mlx5 provider. The stand-in card moves the bytes, and ends
 * the process on a bad key, a bad bound or an overrun. Its rates and so the verdicts mean nothing.
 */
@Tag("programs")
class Mlx5ProviderTest {
  private static final String SPEC =
      """
      tests:
        - {name: writes, messageSizes: [64, 70000], queuePairs: [3], iterations: 300, expect: [{minBandwidth: 1Mb/s}]}
        - {name: lists, messageSizes: [64], postList: 8, signalEvery: 64, iterations: 1000}
        - {name: inline, messageSizes: [200], inlineBytes: 220, signalEvery: 1, iterations: 300}
        - {name: threads, messageSizes: [64], threads: 3, queuePairs: [7], iterations: 200}
        - {name: sends, operation: Send, messageSizes: [100], queuePairs: [2], iterations: 600}
        - {name: sends-both-ways, operation: Send, messageSizes: [100], bidirectional: true, duration: 20ms}
        - {name: immediate, operation: WriteWithImmediate, transport: UC, messageSizes: [100], iterations: 300}
        - {name: reads, operation: Read, messageSizes: [5000], iterations: 300}
        - {name: fetch-add, operation: FetchAdd, queuePairs: [2], iterations: 300}
        - {name: compare-swap, operation: CompareSwap, measure: Latency, iterations: 20}
        - {name: send-lat, operation: Send, measure: Latency, messageSizes: [2], iterations: 5}
        - {name: batch, measure: Batch, batchSize: 10, queuePairs: [4], messageSizes: [64], iterations: 20}
      """;

  @TempDir private Path folder;

  @Test
  void everyOperationDeliversItsPayloadAndTheCardSawEachMessage() {
    List<Measurement> measurements = measure(Mlx5Card.rdmabench(), SPEC);

    assertThat(measurements).filteredOn(measured -> !measured.retest()).hasSize(13);
    assertThat(audit().stream().mapToLong(queuePair -> queuePair.of("messages")).sum())
        .isEqualTo(measurements.stream().mapToLong(PacedDevice::messagesPosted).sum());
  }

  /** The only queue pairs that send here are the client's, and in the last test the server's. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "threads: 3, queuePairs: [6]          | 9 | 6 | 0",
        "threads: 3, queuePairs: [6]          | 1 | 4 | 2",
        "operation: Send, bidirectional: true | 9 | 0 | 2"
      })
  void aLonePosterGetsAThreadDomainWhileTheCardHasRegisters(
      String test, int uars, long inDomains, long outside) {
    measure(
        Mlx5Card.rdmabench().env("MLX5_CARD_UARS", uars),
        "tests: [{messageSizes: [64], duration: 20ms, %s}]".formatted(test));

    assertThat(
            audit().stream()
                .filter(queuePair -> queuePair.of("messages") > 0)
                .collect(
                    partitioningBy(queuePair -> queuePair.of("thread_domain") == 1, counting())))
        .isEqualTo(Map.of(true, inDomains, false, outside));
  }

  private List<Measurement> measure(Command rdmabench, String spec) {
    Report report =
        rdmabench
            .with("run", "-f", "-", "--loopback", "-o", "json")
            .input(Specs.resource("mlx5", spec))
            .env("MLX5_CARD_AUDIT", folder.resolve("audit"))
            .run()
            .report();
    assertThat(report.problems()).isEmpty();
    assertThat(report.measurements()).isNotEmpty().allMatch(Measurement::verified);
    return report.measurements();
  }

  private List<Audit> audit() {
    return PacedDevice.audit(folder.resolve("audit"));
  }
}
