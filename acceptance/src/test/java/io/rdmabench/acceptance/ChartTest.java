package io.rdmabench.acceptance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.pod.RunnerTemplate;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.model.json.Json;
import io.rdmabench.operator.config.OperatorConfig;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yaml.snakeyaml.Yaml;

/** What Helm renders of the chart, with no cluster. */
class ChartTest {
  private static final String REGISTRY = "--set=image.registry=registry.example.com/team/";

  @ParameterizedTest
  @CsvSource({
    "image.tag=v1, image.registry is required",
    "image.registry=/, image.registry is required",
    "image.registry=null, image.registry is required",
    "image.registry=rdmabench, a Docker Hub account that is not this project's",
    "image.registry=docker.io/rdmabench/, a Docker Hub account that is not this project's"
  })
  void noImageIsPulledFromWhereTheUserDidNotPushIt(String value, String words) {
    Command.Result result = template("--set=" + value);

    assertThat(result.exitCode()).isOne();
    assertThat(result.err()).contains(words, "make push");
  }

  @Test
  void everyPodHasTheRegistryAndSelectsTheImagesArchitectures() {
    List<PodSpec> own = pods("--set=exporter.enabled=true");
    var arch = new NodeSelectorRequirement("kubernetes.io/arch", "In", List.of("amd64", "arm64"));

    assertThat(Stream.concat(own.stream(), Stream.of(runner(own).getSpec())))
        .hasSize(4)
        .allSatisfy(
            pod -> {
              assertThat(pod.getContainers().getFirst().getImage())
                  .matches("registry.example.com/team/(operator|runner):.+");
              assertThat(
                      pod.getAffinity()
                          .getNodeAffinity()
                          .getRequiredDuringSchedulingIgnoredDuringExecution()
                          .getNodeSelectorTerms())
                  .singleElement()
                  .satisfies(term -> assertThat(term.getMatchExpressions()).contains(arch));
            });
  }

  @Test
  void aRunnerHasTheUsersSelectorLabelsAndAnnotationsButKeepsItsName() {
    Pod runner =
        runner(
            pods(
                "--set=runner.nodeSelector.pool=gpu,runner.podAnnotations.cost=shared,runner.podLabels.team=ml,"
                    + "runner.podLabels.app\\.kubernetes\\.io/name=other"));

    assertThat(runner.getSpec().getNodeSelector()).isEqualTo(Map.of("pool", "gpu"));
    assertThat(runner.getMetadata().getAnnotations()).containsEntry("cost", "shared");
    assertThat(runner.getMetadata().getLabels())
        .isEqualTo(Map.of("team", "ml", "app.kubernetes.io/name", "rdmabench-runner"));
  }

  @ParameterizedTest
  @CsvSource({
    "runner.podLabels.rdmabench\\.io/role=x",
    "runner.podAnnotations.rdmabench\\.io/clean-up=x",
    "image.architectures={x86_64}",
    "operator.busyExemptPods[0].app=slurmd"
  })
  void theSchemaRefuses(String value) {
    assertThat(template(REGISTRY, "--set=" + value).err())
        .contains("values don't meet the specifications of the schema");
  }

  @Test
  void acceleratorsAndRdmaCardsMakeANodeBusyAndOtherDevicesDoNot() {
    List<String> patterns = settings(pods("--set=image.tag=v1")).busyResources();

    assertThat(
            """
            nvidia.com/gpu nvidia.com/gpu.shared nvidia.com/mig-1g.10gb nvidia.com/gpumem nvidia.com/GH100_H100_SXM5_80GB
            volcano.sh/vgpu-number aliyun.com/gpu-mem tencent.com/vcuda-core amd.com/gpu amd.com/cpx_nps4 amd.com/spx_nps1
            gpu.intel.com/i915 habana.ai/gaudi google.com/tpu aws.amazon.com/neuroncore huawei.com/Ascend910
            nvidia.com/hostdev nvidia.com/rail0 nvidia.com/mlnxnics rdma/hca rdma/ib intel.com/sriov_netdevice
            mellanox.com/cx7 example.com/roce_gdr example.com/rail7 example.com/ib0 openshift.io/vfs vpc.amazonaws.com/efa
            networking.gke.io.networks/rdma-3
            """
                .split("\\s+"))
        .allMatch(name -> patterns.stream().anyMatch(name::matches));
    assertThat(
            """
            vpc.amazonaws.com/pod-eni devices.kubevirt.io/kvm smarter-devices/fuse management.workload.openshift.io/cores
            networking.gke.io.networks/default.IP example.com/library example.com/trail example.com/input sgx.intel.com/epc
            """
                .split("\\s+"))
        .noneMatch(name -> patterns.stream().anyMatch(name::matches));
  }

  @ParameterizedTest
  @CsvSource({
    "image.tag=v1, ''",
    "nodeHealth.condition=true, nodes/status",
    "nodeHealth.taint=true, nodes nodes/status",
    "nodeHealth.holdNewNodes=true, nodes nodes/status"
  })
  void nodesMayBeChangedOnlyWithAValueThatNeedsIt(String value, String patched) {
    assertThat(
            StreamSupport.stream(
                    new Yaml().loadAll(template(REGISTRY, "--set=" + value).ok()).spliterator(),
                    false)
                .flatMap(
                    object -> Json.MAPPER.<JsonNode>valueToTree(object).path("rules").valueStream())
                .filter(rule -> rule.get("verbs").toString().matches(".*(patch|update).*"))
                .map(rule -> rule.at("/resources/0").asText())
                .filter(resource -> resource.startsWith("nodes"))
                .distinct()
                .sorted()
                .collect(joining(" ")))
        .isEqualTo(patched);
  }

  @Test
  void newNodesAreNotHeldWhereNoResourceShowsThatTheirDriverIsUp() {
    assertThat(template(REGISTRY, "--set=nodeHealth.holdNewNodes=true,runner.resourceName=").err())
        .contains("could keep the driver out");
  }

  private static Pod runner(List<PodSpec> own) {
    OperatorConfig chart = settings(own);
    return new RunnerTemplate(
            chart.runner(),
            chart.namespace(),
            Planner.plan(
                BenchmarkSpec.EMPTY, chart.runner().policy(chart.rails(), chart.tolerance())))
        .pod("node");
  }

  private static OperatorConfig settings(List<PodSpec> own) {
    return own.stream()
        .flatMap(pod -> pod.getContainers().getFirst().getEnv().stream())
        .filter(variable -> variable.getName().equals("RDMABENCH_SETTINGS"))
        .map(variable -> Json.read(variable.getValue(), OperatorConfig.class))
        .findFirst()
        .orElseThrow();
  }

  private static List<PodSpec> pods(String values) {
    return StreamSupport.stream(
            new Yaml().loadAll(template(REGISTRY, values).ok()).spliterator(), false)
        .map(object -> Json.MAPPER.<JsonNode>valueToTree(object).at("/spec/template/spec"))
        .filter(JsonNode::isObject)
        .map(pod -> Json.MAPPER.convertValue(pod, PodSpec.class))
        .toList();
  }

  private static Command.Result template(Object... flags) {
    return Command.of("helm", "template", "rdmabench", "helm/rdmabench").with(flags).run();
  }
}
