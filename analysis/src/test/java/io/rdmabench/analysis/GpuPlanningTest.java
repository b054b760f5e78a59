package io.rdmabench.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmabench.analysis.plan.NodeConstraints;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.analysis.select.NodeInfo;
import io.rdmabench.analysis.select.NodeSelection;
import io.rdmabench.analysis.simulation.DraftNode;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.analysis.simulation.Verdicts;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.GpuMemory;
import io.rdmabench.model.protocol.Selection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a test on a GPU's memory may ask for, and which nodes it takes. */
class GpuPlanningTest {
  private static final String GPU = "nvidia.com/gpu";
  private static final String ON_CUDA = "tests: [{memory: {type: Cuda}}]\n";
  private static final Policy POLICY =
      new Policy(
          Duration.ofMinutes(5),
          Duration.ofMinutes(1),
          "rdma/hca",
          List.of(),
          Policy.DEFAULT.tolerance(),
          Map.of(MemorySpec.Type.Cuda, GPU, MemorySpec.Type.Rocm, "amd.com/gpu"),
          NodeConstraints.ANYWHERE);

  private static NodeInfo node(String name, long gpus, long healthyGpus) {
    return new DraftNode(name).offering("rdma/hca", 8).offering(GPU, gpus, healthyGpus).build();
  }

  private static Selection select(String spec) {
    return NodeSelection.select(
        MadeUp.plan(spec, POLICY),
        List.of(node("a", 8, 8), node("b", 4, 4), node("cpu", 0, 0), node("sick", 8, 0)));
  }

  private static Stream<String> findings(Selection selection) {
    return selection.findings().stream().map(finding -> finding.reason() + " " + finding.node());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {measure: Latency, memory: {type: Cuda}}                         | Use operation WriteWithImmediate
          {inlineBytes: 64, memory: {type: Rocm}}                          | Remove inlineBytes
          {memory: {type: Cuda, hugePages: true}}                          | Remove memory.hugePages
          {memory: {registration: DmaBuf}}                                 | Set memory.type to Cuda or Rocm
          {memory: {type: Host, gpu: {index: 0}}}                          | Set memory.type to Cuda or Rocm
          {memory: {type: Cuda, gpu: {}}}                                  | either index or pciAddress
          {memory: {type: Cuda, gpu: {index: 0, pciAddress: "1b:00.0"}}}   | either index or pciAddress
          {memory: {type: Cuda, gpu: {pciAddress: gpu0}}}                  | "gpu0" is not a PCI address
          {memory: {type: Cuda, gpu: {index: -1}}}                         | memory.gpu.index
          {memory: {type: Cuda}}, {operation: Read, memory: {type: Rocm}}  | cannot be mixed
          """)
  void whatCannotWorkIsRefused(String tests, String reason) {
    assertThatThrownBy(() -> MadeUp.plan("tests: [" + tests + "]"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(reason);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "operation: WriteWithImmediate",
        "operation: Send, inlineBytes: 0",
        "operation: Read",
        "operation: Write, rateLimit: 1k/s"
      })
  void latencyThatWatchesNoMemoryIsAllowed(String fields) {
    assertThat(
            MadeUp.plan("tests: [{%s, measure: Latency, memory: {type: Cuda}}]".formatted(fields))
                .gpuType())
        .contains(MemorySpec.Type.Cuda);
  }

  @Test
  void eachRunnerRequestsAllItsGpusAndNodesWithoutAreNamed() {
    Selection selection = select(ON_CUDA);

    assertThat(selection.nodes()).containsExactly("a", "b");
    assertThat(selection.gpus()).isEqualTo(Map.of("a", 8L, "b", 4L));
    assertThat(findings(selection))
        .containsExactlyInAnyOrder("NodeWithoutResource cpu", "ResourceMissing sick");
  }

  @Test
  void aNamedNodeWithoutGpusFailsTheRun() {
    assertThat(findings(select(ON_CUDA + "nodes: {names: [a, b, cpu]}")))
        .containsExactly("ResourceMissing cpu");
  }

  @Test
  void besideOtherJobsItRequestsNone() {
    Selection selection = select(ON_CUDA + "nodes: {whenBusy: Run}");

    assertThat(selection.nodes()).containsExactly("a", "b");
    assertThat(selection.gpus()).isEmpty();
  }

  @Test
  void theWrongVendorStartsNoPod() {
    Selection selection = select("tests: [{memory: {type: Rocm}}]");

    assertThat(selection.nodes()).isEmpty();
    assertThat(Verdicts.finding(selection.findings(), "NoNodes").message())
        .contains("Rocm", "amd.com/gpu");
  }

  @Test
  void hostMemoryAloneOnGpuNodesIsNoted() {
    Selection selection = select("{}");

    assertThat(selection.nodes()).hasSize(4);
    assertThat(selection.gpus()).isEmpty();
    assertThat(selection.findings())
        .singleElement()
        .satisfies(
            finding -> {
              assertThat(finding.severity()).isEqualTo(Finding.Severity.Info);
              assertThat(finding.message()).contains("3 nodes with nvidia.com/gpu");
              assertThat(finding.remedy()).contains("{type: Cuda}");
            });
  }

  @ParameterizedTest
  @CsvSource({"OtherNumaNode, true", "SameSwitch, false"})
  void aGpuOnAnotherNumaNodeIsWarnedOf(GpuMemory.Distance distance, boolean warned) {
    var simulation = new Simulation(MadeUp.plan(ON_CUDA), MadeUp.cluster(2, 1));
    simulation.conditions =
        Json.read(
            "{\"gpu\": {\"pciAddress\": \"0000:1b:00.0\", \"distance\": \"%s\"}}"
                .formatted(distance),
            EndpointStats.class);

    assertThat(simulation.run().findings())
        .filteredOn(finding -> finding.reason().equals("GpuFarFromCard"))
        .hasSize(warned ? 1 : 0);
  }
}
