package io.rdmabench.acceptance.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.Specs;
import io.rdmabench.acceptance.StandInGpus;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.results.Report;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Stand-in GPUs, whose addresses the CPU faults on, over real verbs. Soft-RoCE takes an address and
 * no dma-buf.
 */
@Tag("lab")
class GpuLabTest {
  private static final String FOLDER = "/tmp/stand-in-gpus";

  @ParameterizedTest
  @EnumSource(names = {"Cuda", "Rocm"})
  void everyKindOfTrafficLandsInTheGpusMemory(MemorySpec.Type type) {
    String spec =
        """
        tests:
          - {operation: Write, messageSizes: [100000], iterations: 5, memory: GPU}
          - {operation: Read, measure: Batch, batchSize: 4, messageSizes: [4Ki], iterations: 5, connection: RdmaCm, memory: GPU}
          - {operation: Send, measure: Latency, iterations: 5, memory: GPU}
          - {operation: WriteWithImmediate, measure: Latency, iterations: 5, memory: GPU}
          - {operation: FetchAdd, iterations: 5, memory: GPU}
        """
            .replace("GPU", "{type: %s}".formatted(type));
    String archive =
        Command.of("sh", "-c", "tar -cz -C \"$0\" . | base64", StandInGpus.DRIVERS).run().ok();

    try (var _ = Lab.change("node1", "mkdir " + FOLDER, "rm -r " + FOLDER)) {
      Lab.on("node1", "sh", "-c", "base64 -d | tar -xz -C " + FOLDER).input(archive).run().ok();
      Report report =
          Lab.on(
                  "node1",
                  "env",
                  "LD_LIBRARY_PATH=" + FOLDER,
                  "rdmabench",
                  "run",
                  "--loopback",
                  "-o",
                  "json",
                  "-f",
                  "-")
              .input(Specs.resource("gpu", spec))
              .run()
              .report();

      assertThat(report.phase()).as(report.message()).isEqualTo(Phase.Passed);
      assertThat(report.measurements())
          .map(Measurement::test)
          .contains(
              "write-bw", "read-batch", "send-lat", "write-with-immediate-lat", "fetch-add-bw");
      assertThat(report.measurements())
          .allSatisfy(
              measured -> {
                assertThat(measured.verified()).isTrue();
                assertThat(measured.settings().inlineBytes()).isZero();
                assertThat(measured.serverConditions().gpu().registration())
                    .isEqualTo(MemorySpec.Registration.PeerMemory);
              });
    }
  }
}
