package io.rdmabench.acceptance.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rdmabench.acceptance.Command;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.RunnerStatus;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.measurement.Measurement;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * From kubectl apply to results, with the operator and the runners in the images that make dist
 * ships.
 */
@Tag("lab")
class MainJobTest {
  @Test
  @Tag("small-lab")
  void theExamplePassesAndTheNodesCountersAgree() throws IOException {
    long packetsBefore = packetsSent();
    try (var example =
        Benchmark.runFile(
            "fabric", Files.readString(Command.ROOT.resolve("examples/rdmabenchmark.yaml")))) {
      long packets = packetsSent() - packetsBefore;
      BenchmarkStatus status = example.status(Phase.Passed);
      List<Measurement> measurements = example.measurements();

      assertThat(Lab.kubectl("get", "rdmabenchmarks", "fabric").run().ok())
          .containsPattern("fabric +Ring +4 +Passed +100% +[0-9.]+ Gb/s +[0-9.]+ µs");
      assertThat(status.runners())
          .map(RunnerStatus::node)
          .containsExactlyInAnyOrderElementsOf(Lab.NODES);
      assertThat(status.runners())
          .allSatisfy(runner -> assertThat(runner.results()).hasSizeGreaterThanOrEqualTo(6));
      assertThat(measurements)
          .hasSizeGreaterThanOrEqualTo(4 * 2 * 3)
          .allMatch(Measurement::verified);
      // Beyond the payload there are only acknowledgements, read requests and what was sent again.
      long payloadPackets = measurements.stream().mapToLong(MainJobTest::payloadPackets).sum();
      assertThat(packets).isBetween(payloadPackets, payloadPackets * 5 / 4);
      assertThat(metrics())
          .contains(
              "rdmabench_benchmark_phase{benchmark=\"fabric\",trigger=\"Once\",phase=\"Passed\"}"
                  + " 1.0",
              "rdmabench_test_bandwidth_bytes_per_second{benchmark=\"fabric\",trigger=\"Once\",test=\"write-bw\",statistic=\"median\"}");
      assertThat(Lab.kubectl("describe", "rdmabenchmarks", "fabric").run().ok())
          .containsPattern("Normal +Passed");
      assertThat(example.report("wide")).contains("node1/rxe0 → node2/rxe0", "write-lat", "Passed");
    }
    await()
        .atMost(Lab.TIMEOUT)
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(
            () ->
                assertThat(
                        Lab.kubectl(
                                "get",
                                "pods,configmaps,secrets",
                                "-A",
                                "-l",
                                "rdmabench.io/run",
                                "-o",
                                "name")
                            .run()
                            .ok())
                    .isEmpty());
    assertThat(metrics()).doesNotContain("benchmark=\"fabric\"");
  }

  @Test
  void anExpectationThatIsTooHighFailsWithBothValues() {
    try (var run =
        Benchmark.run(
            "too-high",
            """
            pattern: {type: Pairs, pairs: [{client: node1, server: node2}]}
            tests: [{duration: 1s,  expect: [{minBandwidth: 360Gb/s}]}]
            """)) {
      String measured = Figures.gbps(run.measurements().getFirst().bandwidthGbps().mean());

      assertThat(run.failures())
          .singleElement()
          .satisfies(miss -> assertThat(miss.message()).contains("360 Gb/s", measured));
      assertThat(run.status().conditions())
          .map(condition -> condition.getType() + "=" + condition.getStatus())
          .containsExactly("Complete=True", "Passed=False");
    }
  }

  private static long packetsSent() {
    return Lab.NODES.stream().mapToLong(node -> Lab.counter(node, "rxe0", "sent_pkts")).sum();
  }

  /** A ping-pong sends each message both ways, and each is acknowledged by itself. */
  private static long payloadPackets(Measurement measured) {
    long messages = measured.messages() + measured.clientConditions().warmUp().messages();
    return messages
        * Math.ceilDiv(measured.messageSizeBytes(), measured.route().mtuBytes())
        * (measured.settings().pingPongs() ? 4 : 1);
  }

  private static String metrics() {
    String pod = Lab.operatorPod();
    return Lab.kubectl(
            "get",
            "--raw",
            "/api/v1/namespaces/rdmabench/pods/%s:8080/proxy/metrics".formatted(pod))
        .run()
        .ok();
  }
}
