package io.rdmabench.operator.pods;

import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarSourceBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import io.rdmabench.analysis.fabric.DevicePools;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.pod.RunnerSettings;
import io.rdmabench.analysis.pod.RunnerTemplate;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.model.store.RunnerOptions;
import io.rdmabench.operator.store.RunObjects;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Builds and reads a run's pods. Only the chart decides their image, command and privileges. */
public record RunnerPods(RunnerSettings chart, RunRef run, Plan plan, RunCheckpoint checkpoint) {
  /** Every status write goes to every watcher, so the cost is the square of the node count. */
  public static final int MAX_RUNNERS_THAT_WRITE_STATUS = 64;

  private static final String NODE_ANNOTATION = "rdmabench.io/node";
  private static final String CLEAN_UP_ANNOTATION = "rdmabench.io/clean-up";

  /** A pod's own deadline ends it if the operator is gone, so it comes after the run's deadline. */
  private static final Duration DEADLINE_MARGIN = Duration.ofMinutes(5);

  public static String nodeOf(Pod pod) {
    return pod.getMetadata().getAnnotations().getOrDefault(NODE_ANNOTATION, "");
  }

  /** Reads a pod's RDMA units from its options, since a webhook may rewrite its limits. */
  static Map<String, Long> requestedUnits(Pod pod) {
    return pod.getSpec().getContainers().stream()
        .filter(container -> container.getName().equals(RunnerTemplate.CONTAINER))
        .flatMap(container -> container.getEnv().stream())
        .filter(variable -> variable.getName().equals(RunnerOptions.VARIABLE))
        .map(variable -> Json.read(variable.getValue(), RunnerOptions.class).requestedUnits())
        .findFirst()
        .orElseThrow();
  }

  /** The state of the runner's container, which is empty until the kubelet reports one. */
  static ContainerState stateOf(Pod pod) {
    return Stream.ofNullable(pod.getStatus())
        .flatMap(status -> status.getContainerStatuses().stream())
        .filter(container -> container.getName().equals(RunnerTemplate.CONTAINER))
        .findFirst()
        .map(ContainerStatus::getState)
        .orElseGet(ContainerState::new);
  }

  /** Whether the whole pod has ended, and so given up its devices and volumes. */
  public static boolean hasEnded(Pod pod) {
    String phase = pod.getStatus() == null ? null : pod.getStatus().getPhase();
    return "Succeeded".equals(phase) || "Failed".equals(phase);
  }

  public static boolean isCleanUp(Pod pod) {
    return pod.getMetadata().getAnnotations().containsKey(CLEAN_UP_ANNOTATION);
  }

  /** The pod that cleans up after a lost runner. It needs that runner's network and volumes. */
  Pod cleanUpPod(String node) {
    var storage = new StorageVolumes(plan, node, true);
    return new PodBuilder(pod(node))
        .editMetadata()
        .withName(run.name(Role.RUNNER, node) + "-clean-up")
        .addToAnnotations(CLEAN_UP_ANNOTATION, "true")
        .endMetadata()
        .editSpec()
        .withVolumes(storage.volumes)
        .withRuntimeClassName(null)
        .editFirstContainer()
        .withArgs(RunnerOptions.CLEAN_UP_ARGUMENT, run.uid())
        .withVolumeMounts(storage.mounts)
        .endContainer()
        .endSpec()
        .build();
  }

  Pod pod(String node) {
    var storage = new StorageVolumes(plan, node, false);
    ObjectMeta owned = run.metadata(Role.RUNNER, run.name(Role.RUNNER, node));
    var token =
        new EnvVarSourceBuilder()
            .withNewSecretKeyRef(RunObjects.TOKEN_KEY, run.name(Role.TOKEN), false);
    var podIp = new EnvVarSourceBuilder().withNewFieldRef("v1", "status.podIP");
    Duration timeout = Duration.between(checkpoint.startedAt(), checkpoint.deadline());
    return new PodBuilder(template().pod(node))
        .editMetadata()
        .withName(owned.getName())
        .withOwnerReferences(owned.getOwnerReferences())
        .addToLabels(owned.getLabels())
        .addToAnnotations(NODE_ANNOTATION, node)
        .endMetadata()
        .editSpec()
        .addAllToVolumes(storage.volumes)
        .withActiveDeadlineSeconds(timeout.plus(DEADLINE_MARGIN).toSeconds())
        .withTerminationGracePeriodSeconds(5 + plan.storageCleanupTimeout().toSeconds())
        .editFirstContainer()
        .withResources(resources(node))
        .addAllToVolumeMounts(storage.mounts)
        .addToEnv(0, new EnvVar(RunnerOptions.VARIABLE, Json.write(options(node)), null))
        .addToEnv(new EnvVar(RunnerOptions.TOKEN_VARIABLE, null, token.build()))
        .addToEnv(new EnvVar(RunnerOptions.ADDRESS_VARIABLE, null, podIp.build()))
        .addAllToEnv(nvidiaVariables(node))
        .endContainer()
        .endSpec()
        .build();
  }

  private RunnerOptions options(String node) {
    List<String> nodes = checkpoint.selection().nodes();
    int shard = Assignment.shardOf(nodes.indexOf(node));
    long peerTimeoutMillis = plan.policy().peerTimeout().toMillis();
    boolean writesStatus = nodes.size() <= MAX_RUNNERS_THAT_WRITE_STATUS;
    return new RunnerOptions(
        run, node, shard, chart.controlPort(), peerTimeoutMillis, writesStatus, requests(node));
  }

  /**
   * The variables that make NVIDIA's container runtime mount libcuda. If the pod requests GPUs, the
   * device plugin sets the visible devices.
   */
  private List<EnvVar> nvidiaVariables(String node) {
    if (!plan.gpuType().equals(Optional.of(MemorySpec.Type.Cuda))) {
      return List.of();
    }
    var capabilities = new EnvVar("NVIDIA_DRIVER_CAPABILITIES", "compute,utility", null);
    return checkpoint.selection().gpus().containsKey(node)
        ? List.of(capabilities)
        : List.of(capabilities, new EnvVar("NVIDIA_VISIBLE_DEVICES", "all", null));
  }

  private Map<String, Long> requests(String node) {
    return new DevicePools(plan, checkpoint.selection()).requests(node);
  }

  private ResourceRequirements resources(String node) {
    var resources = new ResourceRequirementsBuilder(chart.resources());
    requests(node)
        .forEach((name, count) -> resources.addToLimits(name, new Quantity(count.toString())));
    Long gpus = checkpoint.selection().gpus().get(node);
    if (gpus != null) {
      plan.gpuResource()
          .ifPresent(name -> resources.addToLimits(name, new Quantity(gpus.toString())));
    }
    long hugePageBytes =
        plan.hugePageBytesPerPort(checkpoint.selection().nodes().size())
            * Math.max(1, plan.rails().size());
    if (hugePageBytes > 0 && !chart.resources().getLimits().containsKey("hugepages-2Mi")) {
      resources.addToLimits("hugepages-2Mi", new Quantity(hugePageBytes / Sizes.MIB + "Mi"));
    }
    template().resourceClaims().forEach(claim -> resources.addNewClaim(claim.getName(), null));
    return resources.build();
  }

  private RunnerTemplate template() {
    return new RunnerTemplate(chart, run.namespace(), plan);
  }
}
