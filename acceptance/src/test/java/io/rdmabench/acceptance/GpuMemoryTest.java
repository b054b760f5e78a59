package io.rdmabench.acceptance;

import static io.rdmabench.acceptance.StandInGpus.movingData;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.crds.spec.MemorySpec.Registration;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.measurement.GpuMemory;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The command line on stand-in GPUs. */
@Tag("programs")
class GpuMemoryTest {
  @TempDir Path folder;

  private Command run(String arguments) {
    return StandInGpus.rdmabench("run", "--loopback", "-o", "json")
        .with((Object[]) arguments.split(" ", -1))
        .env("GPU_AUDIT", folder.resolve("audit"));
  }

  private List<String> audit() throws IOException {
    return Files.readAllLines(folder.resolve("audit"));
  }

  @ParameterizedTest
  @CsvSource({
    "--use_cuda write-bw,                           0, DmaBuf,     a dma-buf",
    "read-bw --use_cuda=1 --peer-memory,            1, PeerMemory, an address",
    "write-bw --use_cuda_bus_id=00000000:1C:00.0,   1, DmaBuf,     a dma-buf",
    "read-bw --use_rocm,                            0, PeerMemory, an address",
    "write-bw --use_rocm=1 --use_rocm_dmabuf,       1, DmaBuf,     a dma-buf"
  })
  void thePayloadTravelsBetweenGpuBuffers(
      String flags, int index, Registration registration, String registered) throws IOException {
    Report report =
        movingData(run(flags + " -s 200000 -n 5 --min-bandwidth 0.001Gb/s")).run().report();

    var expected =
        new GpuMemory(
            index,
            "Stand-in " + index,
            "0000:%x:00.0".formatted(0x1b + index),
            GpuMemory.Distance.Unknown,
            registration);
    assertThat(report.measurements())
        .as(report.message())
        .singleElement()
        .satisfies(
            measured -> {
              assertThat(measured.verified()).isTrue();
              assertThat(measured.clientConditions().gpu()).isEqualTo(expected);
              assertThat(measured.serverConditions().gpu()).isEqualTo(expected);
            });
    assertThat(audit())
        .containsOnly(
            "allocate on GPU " + index,
            "register " + registered,
            "queue pair with scatter to CQE off",
            "free on GPU " + index);
  }

  @ParameterizedTest
  @ValueSource(strings = {"--use_cuda", "--use_rocm"})
  void corruptionInAGpusMemoryIsFound(String flag) {
    Report report =
        movingData(run("write-bw -s 4K -n 5 " + flag)).env("PACED_CORRUPT_AT", 100).run().report();

    assertThat(report.phase()).isEqualTo(Phase.Failed);
    assertThat(report.message()).contains("Byte 100");
  }

  @Test
  void withoutDmaBufItUsesPeerMemoryAndSaysSo() {
    String text =
        StandInGpus.rdmabench("run", "read-lat", "--loopback", "--use_cuda", "--no-verify", "-n", 5)
            .env("GPU_NO_DMA_BUF", 1)
            .run()
            .ok();

    assertThat(text)
        .contains("Cuda memory", "GPU 0 (Stand-in 0 at 0000:1b:00.0)", "registered as PeerMemory");
  }

  @Test
  void aLaterTestOnHostMemoryHasTheCardsUsualSettings() throws IOException {
    // Large messages would be measured again whenever the CPU is slower than the link.
    String spec =
        """
        tests:
          - {name: gpu, messageSizes: [4Ki], iterations: 5, verify: false, memory: {type: Cuda}}
          - {name: host, messageSizes: [4Ki], iterations: 5, verify: false}
        """;

    Report report = run("-f -").input(Specs.resource("both", spec)).run().report();

    assertThat(report.measurements())
        .map(measured -> measured.clientConditions().gpu() != null)
        .containsExactly(true, false);
    assertThat(audit())
        .filteredOn(line -> line.contains("scatter"))
        .map(line -> line.endsWith("off"))
        .containsExactly(true, true, false, false);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --use_cuda                   | GPU_COUNT=0                           | cuInit failed: no CUDA-capable device is detected (CUDA error 100)
          --use_rocm                   | GPU_COUNT=0                           | lists no GPU
          --use_cuda=2                 | GPU_COUNT=2                           | There is no GPU 2. The driver lists: 0 (0000:1b:00.0), 1 (0000:1c:00.0).
          --use_cuda                   | GPU_BYTES=1                           | The GPU's memory is full
          --use_rocm                   | GPU_BYTES=1                           | The GPU's memory is full
          --use_cuda --use_cuda_dmabuf | GPU_NO_DMA_BUF=1                      | As DmaBuf: The GPU's driver does not offer it.
          --use_rocm --use_rocm_dmabuf | KALLSYMS=/dev/null                    | may move the buffer to host memory
          --use_cuda --peer-memory     | GPU_NO_PEER_MEMORY=1                  | nvidia_peermem
          --use_cuda                   | GPU_NO_DMA_BUF=1 GPU_NO_PEER_MEMORY=1 | does not offer it. As PeerMemory: ibv_reg_mr_iova2 failed: Bad address
          """)
  void whenTheGpuCannotBeUsedNothingIsMeasured(
      String flags, String environment, String explanation) {
    Command command = run("write-bw -n 5 --no-verify " + flags);
    Stream.of(environment.split(" ", -1))
        .map(pair -> pair.split("=", -1))
        .forEach(pair -> command.env(pair[0], pair[1]));

    Command.Result result = command.run();

    assertThat(result.exitCode()).isEqualTo(3);
    assertThat(result.report().measurements()).isEmpty();
    assertThat(result.report().findings())
        .map(finding -> finding.message() + " " + finding.remedy())
        .anySatisfy(text -> assertThat(text).contains(explanation));
  }

  @Test
  void aDriverThatCannotBeLoadedIsNamed() throws IOException {
    // A broken file ends the loader's search, even on a machine that has the real one.
    Files.writeString(folder.resolve("libcuda.so.1"), "");

    Command.Result result =
        run("write-bw --use_cuda")
            .env("LD_LIBRARY_PATH", folder + ":" + PacedDevice.LIBRARY.getParent())
            .run();

    assertThat(result.exitCode()).isEqualTo(3);
    assertThat(result.report().message()).contains("libcuda.so.1 could not be loaded");
  }

  @ParameterizedTest
  @CsvSource({
    "--use_cuda --use_rocm, both Cuda and Rocm",
    "--use_cuda_dmabuf, Set memory.type",
    "--use_rocm=first, is not a GPU",
    "--use_cuda --use_cuda_dmabuf --peer-memory, both DmaBuf and PeerMemory"
  })
  void flagsThatContradictAreBadInput(String flags, String explanation) {
    Command.Result result =
        InProcess.run((Object[]) ("run write-bw --loopback " + flags).split(" ", -1));

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains(explanation).doesNotContain("Exception");
  }

  @Test
  void theMoriExampleHoldsTheEightCases() throws IOException {
    Plan plan =
        Planner.plan(
            ResourceFile.read(Files.readAllBytes(Command.ROOT.resolve("examples/mori.yaml")))
                .specOrEmpty(),
            Policy.DEFAULT);

    Map<String, Long> largest =
        plan.workloads().stream()
            .collect(
                toMap(
                    workload ->
                        "%s %d %d"
                            .formatted(
                                workload.settings().operation(),
                                workload.settings().batchSize(),
                                workload.queuePairs()),
                    Workload::messageSizeBytes,
                    Math::max));

    long small = 128 * Sizes.KIB;
    long large = 4 * Sizes.MIB;
    assertThat(largest)
        .isEqualTo(
            Map.of(
                "Read 256 1",
                small,
                "Read 256 8",
                small,
                "Read 128 1",
                large,
                "Read 128 8",
                large,
                "Write 256 1",
                small,
                "Write 256 8",
                small,
                "Write 128 1",
                large,
                "Write 128 8",
                large));
  }
}
