package io.rdmabench.operator.pods;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.select.NodeInfo;
import io.rdmabench.analysis.select.NodeSelection;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.operator.config.OperatorConfig;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** From the chart's values to what a runner pod takes from its node. */
class GpuPodsTest {
  private static final String ON_CUDA = "{tests: [{memory: {type: Cuda}}]}";
  private static final String LIBRARIES = "/usr/lib/x86_64-linux-gnu/";

  @Test
  void onHostMemoryAPodTakesNothing() throws Exception {
    Pod pod = pod("{}", "runner.gpus.Cuda.runtimeClassName=nvidia");

    assertThat(pod.getSpec().getRuntimeClassName()).isNull();
    assertThat(pod.getSpec().getVolumes()).isEmpty();
    assertThat(limits(pod)).containsOnlyKeys("rdma/rdma_shared_device_a");
    assertThat(variables(pod)).doesNotContainKeys("LD_LIBRARY_PATH", "NVIDIA_VISIBLE_DEVICES");
  }

  @Test
  void onCudaItRequestsEveryGpuAndTheRuntimeBringsTheDriver() throws Exception {
    Pod pod = pod(ON_CUDA, "runner.gpus.Cuda.runtimeClassName=nvidia");

    assertThat(pod.getSpec().getRuntimeClassName()).isEqualTo("nvidia");
    assertThat(limits(pod))
        .containsEntry("nvidia.com/gpu", new Quantity("8"))
        .doesNotContainKey("amd.com/gpu");
    assertThat(variables(pod))
        .containsEntry("NVIDIA_DRIVER_CAPABILITIES", "compute,utility")
        .doesNotContainKey("NVIDIA_VISIBLE_DEVICES");
  }

  @Test
  void withoutPrivilegeAPodMayOnlyLockMemory() throws Exception {
    Pod pod = pod("{}", "runner.privileged=false");

    assertThat(pod.getSpec().getHostPID()).isFalse();
    assertThat(Json.write(runner(pod).getSecurityContext()))
        .isEqualTo(
            "{\"allowPrivilegeEscalation\":false,\"capabilities\":{\"add\":[\"IPC_LOCK\"],\"drop\":[\"ALL\"]}}");
  }

  @Test
  void withNoResourceItAsksTheRuntimeForAllGpus() throws Exception {
    Pod pod = pod(ON_CUDA, "runner.gpus.Cuda.resourceName=");

    assertThat(limits(pod)).doesNotContainKey("nvidia.com/gpu");
    assertThat(variables(pod)).containsEntry("NVIDIA_VISIBLE_DEVICES", "all");
  }

  @Test
  void rocmAndTheNodesVerbsAreMountedWhereTheLoaderLooks() throws Exception {
    Pod pod =
        pod(
            "{tests: [{memory: {type: Rocm}}]}",
            "runner.hostVerbs={%slibibverbs.so.1,%1$slibibverbs/libionic-rdmav34.so}"
                .formatted(LIBRARIES));

    assertThat(limits(pod)).containsEntry("amd.com/gpu", new Quantity("4"));
    assertThat(pod.getSpec().getVolumes())
        .map(volume -> volume.getName() + " " + volume.getHostPath().getPath())
        .containsExactly(
            "verbs-0 " + LIBRARIES + "libibverbs.so.1",
            "verbs-1 " + LIBRARIES + "libibverbs/libionic-rdmav34.so",
            "gpu /opt/rocm/lib");
    assertThat(runner(pod).getVolumeMounts())
        .allMatch(VolumeMount::getReadOnly)
        .map(mount -> mount.getName() + " " + mount.getMountPath())
        .containsExactly(
            "verbs-0 /opt/rdmabench/host/verbs/libibverbs.so.1",
            "verbs-1 /opt/rdmabench/host/verbs/libionic-rdmav34.so",
            "gpu /opt/rdmabench/host/gpu");
    assertThat(variables(pod))
        .containsEntry("RDMAV_DRIVERS", "ionic")
        .containsEntry("LD_LIBRARY_PATH", "/opt/rdmabench/host/verbs:/opt/rdmabench/host/gpu");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "runner.hostVerbs={/lib/libionic-rdmav34.so}",
        "runner.hostVerbs={/lib/libibverbs.so.1}",
        "runner.gpus.Rocm.libraryFolder=opt/rocm",
        "runner.gpus.cuda.resourceName=a/b"
      })
  void theSchemaRefusesValuesThatCannotWork(String value) throws Exception {
    assertThat(render(value)).contains("values don't meet the specifications of the schema");
  }

  private static Pod pod(String spec, String value) throws Exception {
    String settings =
        render(value)
            .lines()
            .dropWhile(line -> !line.contains(OperatorConfig.VARIABLE))
            .skip(1)
            .findFirst()
            .orElseThrow();
    OperatorConfig installation =
        Json.read(
            Json.read(settings.replaceFirst(" *value: ", ""), String.class), OperatorConfig.class);
    Plan plan =
        installation.plan(
            ResourceFile.read(
                    ("apiVersion: rdmabench.io/v1alpha1\nkind: RdmaBenchmark\nspec: " + spec)
                        .getBytes(UTF_8))
                .specOrEmpty());
    Map<String, Long> devices =
        Map.of("rdma/rdma_shared_device_a", 1L, "nvidia.com/gpu", 8L, "amd.com/gpu", 4L);
    Selection selection =
        NodeSelection.select(
            plan,
            Stream.of("a", "b")
                .map(
                    name ->
                        new NodeInfo(
                            name, name, Map.of(), List.of(), true, false, false, 64, devices,
                            devices, Map.of(), null))
                .toList());
    // Through JSON, as after a restart of the operator.
    RunCheckpoint checkpoint =
        Json.read(
            Json.write(RunCheckpoint.start(Instant.EPOCH, Duration.ofHours(1), selection)),
            RunCheckpoint.class);
    return new RunnerPods(
            installation.runner(),
            new RunRef("gpu", "0f0e0d0c-0b0a-4908-8706-050403020100", "rdmabench"),
            plan,
            checkpoint)
        .pod(selection.nodes().getFirst());
  }

  private static String render(String value) throws Exception {
    var helm =
        new ProcessBuilder(
                "helm",
                "template",
                System.getProperty("rdmabench.root") + "/helm/rdmabench",
                "--set=image.registry=registry.example.com",
                "--set",
                value)
            .redirectErrorStream(true);
    helm.environment().put("KUBECONFIG", "/dev/null");
    return new String(helm.start().getInputStream().readAllBytes(), UTF_8);
  }

  private static Container runner(Pod pod) {
    return pod.getSpec().getContainers().getFirst();
  }

  private static Map<String, Quantity> limits(Pod pod) {
    return runner(pod).getResources().getLimits();
  }

  private static Map<String, String> variables(Pod pod) {
    return runner(pod).getEnv().stream()
        .collect(toMap(EnvVar::getName, variable -> String.valueOf(variable.getValue())));
  }
}
