package io.rdmabench.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The loads between three runners whose buffers are on stand-in GPUs. */
@Tag("programs")
class LoadsOnGpusTest {
  private static final String SPEC =
      "{pattern: {type: %s}, tests: [{messageSizes: [96Ki], duration: 100ms, memory: {type: %s}}]}";

  @TempDir private Path folder;

  @ParameterizedTest
  @CsvSource({"AllToAll, Cuda, 6", "AllToAll, Rocm, 6", "AllReduce, Cuda, 3", "AllReduce, Rocm, 3"})
  void eachFlowDeliversItsPayloadToAGpuAndFreesItsBuffers(String pattern, String type, int flows)
      throws IOException {
    Path audit = folder.resolve("audit");

    List<Outcome> outcomes =
        NodesOnOneCard.run(
            command -> StandInGpus.movingData(command).env("GPU_AUDIT", audit),
            3,
            SPEC.formatted(pattern, type));

    assertThat(outcomes)
        .allMatch(Measurement.class::isInstance)
        .map(Measurement.class::cast)
        .allSatisfy(
            flow -> {
              assertThat(flow.verified()).isTrue();
              assertThat(flow.clientConditions().gpu()).isNotNull();
              assertThat(flow.serverConditions().gpu()).isNotNull();
            })
        .filteredOn(flow -> !flow.retest())
        .hasSize(flows)
        .allMatch(flow -> pattern.equals("AllToAll") || flow.allReduce().busBandwidthGbps() > 0);
    assertThat(Files.readAllLines(audit))
        .doesNotContain("queue pair with scatter to CQE on")
        .filteredOn("free on GPU 0"::equals)
        .hasSize(2 * outcomes.size());
  }

  @ParameterizedTest
  @ValueSource(strings = {"AllToAll", "AllReduce"})
  void corruptionInAGpusMemoryIsFound(String pattern) {
    List<Outcome> outcomes =
        NodesOnOneCard.run(
            command -> StandInGpus.movingData(command).env("PACED_CORRUPT_AT", 100),
            3,
            SPEC.formatted(pattern, "Cuda"));

    assertThat(outcomes)
        .isNotEmpty()
        .allMatch(
            outcome ->
                outcome instanceof Problem problem
                    && problem.cause() == Problem.Cause.PayloadCorrupt);
  }

  /** Here the device moves nothing, and the process would crash if the CPU touched a buffer. */
  @Test
  void anAllToAllNeverTouchesAGpusMemoryWithTheCpu() {
    List<Outcome> outcomes =
        NodesOnOneCard.run(
            StandInGpus::under,
            3,
            SPEC.formatted("AllToAll", "Cuda").replace("duration", "verify: false, duration"));

    assertThat(outcomes).isNotEmpty().allMatch(Measurement.class::isInstance);
  }
}
