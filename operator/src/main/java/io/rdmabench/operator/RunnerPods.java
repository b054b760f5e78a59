package io.rdmabench.operator;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodResourceClaimBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import io.fabric8.kubernetes.api.model.SecurityContext;
import io.fabric8.kubernetes.api.model.SecurityContextBuilder;
import io.fabric8.kubernetes.api.model.TolerationBuilder;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.crds.encoding.Json;
import io.rdmabench.crds.host.KernelLine;
import io.rdmabench.crds.run.Assignment;
import io.rdmabench.crds.run.Ledger;
import io.rdmabench.crds.run.RunRef;
import io.rdmabench.crds.run.RunRef.Role;
import io.rdmabench.crds.run.RunnerOptions;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.units.Sizes;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Builds a run's pods. The image, the command and the privileges are the chart's alone. */
record RunnerPods(Installation.Runner chart, RunRef run, Plan plan, Ledger ledger) {
  /**
   * Each runner's write of its status entry is sent to every watcher, so their cost is the square
   * of the node count.
   */
  static final int MOST_RUNNERS_THAT_WRITE_STATUS = 64;

  /** A webhook may add containers before ours, so ours is always found by this name. */
  static final String CONTAINER = "runner";

  private static final String NODE_ANNOTATION = "rdmabench.io/node";
  private static final String CLEAN_UP_ANNOTATION = "rdmabench.io/clean-up";
  private static final String MULTUS_ANNOTATION = "k8s.v1.cni.cncf.io/networks";

  /** The pod's own deadline is for when the operator is gone, so it comes after the run's. */
  private static final Duration DEADLINE_MARGIN = Duration.ofMinutes(5);

  static String nodeOf(Pod pod) {
    return pod.getMetadata().getAnnotations().getOrDefault(NODE_ANNOTATION, "");
  }

  static boolean hasEnded(Pod pod) {
    return pod.getStatus() != null
        && ("Succeeded".equals(pod.getStatus().getPhase())
            || "Failed".equals(pod.getStatus().getPhase()));
  }

  static boolean cleansUp(Pod pod) {
    return pod.getMetadata().getAnnotations().containsKey(CLEAN_UP_ANNOTATION);
  }

  /**
   * The pod that removes what a lost runner left of a storage test. It needs the same network and
   * volumes.
   */
  Pod cleanUpPod(String node) {
    var storage = new StorageVolumes(plan, node);
    return new PodBuilder(pod(ledger.selection().nodes().indexOf(node)))
        .editMetadata()
        .withName(run.name(Role.RUNNER, node) + "-clean-up")
        .addToAnnotations(CLEAN_UP_ANNOTATION, "true")
        .endMetadata()
        .editSpec()
        .withVolumes(storage.volumes(true))
        .withRuntimeClassName(null)
        .editFirstContainer()
        .withArgs(RunnerOptions.CLEAN_UP_ARGUMENT, run.uid())
        .withVolumeMounts(storage.volumeMounts(true))
        .endContainer()
        .endSpec()
        .build();
  }

  /** The pod of the node at this position in the selection. */
  Pod pod(int position) {
    String node = ledger.selection().nodes().get(position);
    boolean hostNetwork =
        chart.hostNetwork() && plan.rails().stream().noneMatch(Rail::needsPodNetwork);
    return new PodBuilder()
        .withNewMetadataLike(run.metadata(Role.RUNNER, run.name(Role.RUNNER, node)))
        .addToLabels("app.kubernetes.io/name", "rdmabench-runner")
        .addToAnnotations(NODE_ANNOTATION, node)
        .addToAnnotations(attachments())
        .endMetadata()
        .withNewSpec()
        .withContainers(container(node, position))
        .withVolumes(libraries().volumes())
        .addAllToVolumes(new StorageVolumes(plan, node).volumes(false))
        .withRuntimeClassName(libraries().runtimeClassName())
        .withAffinity(pinnedTo(node))
        .withRestartPolicy("Never")
        .withActiveDeadlineSeconds(
            Duration.between(ledger.startedAt(), ledger.deadline())
                .plus(DEADLINE_MARGIN)
                .toSeconds())
        .withTerminationGracePeriodSeconds(5 + plan.storageCleanUpLimit().toSeconds())
        .withHostNetwork(hostNetwork)
        // The kernel names the owners of queue pairs only within the asker's PID namespace.
        .withHostPID(chart.privileged())
        .withEnableServiceLinks(false)
        .withServiceAccountName(chart.serviceAccount())
        .withPriorityClassName(
            chart.priorityClassName().isEmpty() ? null : chart.priorityClassName())
        .withImagePullSecrets(chart.pullSecrets().stream().map(LocalObjectReference::new).toList())
        .addAllToTolerations(chart.tolerations())
        .addAllToTolerations(requireNonNullElse(plan.nodes().tolerations(), List.of()))
        // A cordoned node is in the selection only if it was named.
        .addToTolerations(
            new TolerationBuilder()
                .withKey("node.kubernetes.io/unschedulable")
                .withOperator("Exists")
                .withEffect("NoSchedule")
                .build())
        .withResourceClaims(
            claimingRails()
                .map(
                    rail ->
                        new PodResourceClaimBuilder()
                            .withName(rail.name())
                            .withResourceClaimTemplateName(rail.spec().claimTemplate())
                            .build())
                .toList())
        .endSpec()
        .build();
  }

  private Container container(String node, int position) {
    var options =
        new RunnerOptions(
            run,
            node,
            Assignment.shardOf(position),
            chart.controlPort(),
            plan.policy().peerTimeout().toMillis(),
            ledger.selection().nodes().size() <= MOST_RUNNERS_THAT_WRITE_STATUS);
    return new ContainerBuilder()
        .withName(CONTAINER)
        .withImage(chart.image())
        .withImagePullPolicy(chart.pullPolicy())
        .withResources(resources(node))
        .withVolumeMounts(libraries().volumeMounts())
        .addAllToVolumeMounts(new StorageVolumes(plan, node).volumeMounts(false))
        .withTerminationMessagePolicy("FallbackToLogsOnError")
        .withSecurityContext(securityContext())
        .addNewEnv()
        .withName(RunnerOptions.VARIABLE)
        .withValue(Json.write(options))
        .endEnv()
        .addNewEnv()
        .withName(RunnerOptions.TOKEN_VARIABLE)
        .withNewValueFrom()
        .withNewSecretKeyRef(RunObjects.TOKEN_KEY, run.name(Role.TOKEN), false)
        .endValueFrom()
        .endEnv()
        .addNewEnv()
        .withName(RunnerOptions.ADDRESS_VARIABLE)
        .withNewValueFrom()
        .withNewFieldRef("v1", "status.podIP")
        .endValueFrom()
        .endEnv()
        .addNewEnv()
        .withName("JDK_JAVA_OPTIONS")
        .withValue(chart.javaOptions())
        .endEnv()
        .addNewEnv()
        .withName(KernelLine.PATTERNS_VARIABLE)
        // The kubelet would take $(NAME) for a variable, and $$ for one dollar sign.
        .withValue(
            chart.kernelLogPatterns().stream()
                .map(line -> line.kind() + " " + line.pattern().replace("$", "$$"))
                .collect(joining("\n")))
        .endEnv()
        .addAllToEnv(libraries().variables())
        .addAllToEnv(nvidiaVariables(node))
        .build();
  }

  /** Root even without privilege, since Kubernetes gives an added capability to no other user. */
  private SecurityContext securityContext() {
    return chart.privileged()
        ? new SecurityContextBuilder().withPrivileged(true).build()
        : new SecurityContextBuilder()
            .withAllowPrivilegeEscalation(false)
            .withNewCapabilities()
            .withDrop("ALL")
            .withAdd("IPC_LOCK")
            .endCapabilities()
            .build();
  }

  private HostLibraries libraries() {
    return new HostLibraries(chart.hostVerbs(), plan.gpuType().map(chart.gpus()::get).orElse(null));
  }

  /**
   * They have NVIDIA's container runtime bring libcuda in. The device plugin names the GPUs that it
   * grants.
   */
  private List<EnvVar> nvidiaVariables(String node) {
    if (!plan.gpuType().equals(Optional.of(MemorySpec.Type.Cuda))) {
      return List.of();
    }
    var capabilities = new EnvVar("NVIDIA_DRIVER_CAPABILITIES", "compute,utility", null);
    return ledger.selection().gpus().containsKey(node)
        ? List.of(capabilities)
        : List.of(capabilities, new EnvVar("NVIDIA_VISIBLE_DEVICES", "all", null));
  }

  private ResourceRequirements resources(String node) {
    var resources = new ResourceRequirementsBuilder(chart.resources());
    plan.resources()
        .forEach((name, count) -> resources.addToLimits(name, new Quantity(count.toString())));
    Long gpus = ledger.selection().gpus().get(node);
    if (gpus != null) {
      plan.gpuResource()
          .ifPresent(name -> resources.addToLimits(name, new Quantity(gpus.toString())));
    }
    long hugePageBytes =
        plan.hugePageBytesPerPort(ledger.selection().nodes().size())
            * Math.max(1, plan.rails().size());
    if (hugePageBytes > 0 && !chart.resources().getLimits().containsKey("hugepages-2Mi")) {
      resources.addToLimits("hugepages-2Mi", new Quantity(hugePageBytes / Sizes.MIB + "Mi"));
    }
    claimingRails().forEach(rail -> resources.addNewClaim().withName(rail.name()).endClaim());
    return resources.build();
  }

  private Stream<Rail> claimingRails() {
    return plan.rails().stream().filter(rail -> rail.spec().claimTemplate() != null);
  }

  /** Multus's list form, which lets us name each interface, and so know which rail a port is on. */
  private Map<String, String> attachments() {
    List<Map<String, String>> networks =
        plan.rails().stream()
            .filter(rail -> rail.spec().attachment() != null)
            .<Map<String, String>>map(
                rail -> {
                  List<String> parts =
                      List.of(requireNonNull(rail.spec().attachment()).split("/", 2));
                  return new TreeMap<>(
                      Map.of(
                          "namespace",
                          parts.size() == 2 ? parts.getFirst() : run.namespace(),
                          "name",
                          parts.getLast(),
                          "interface",
                          rail.podInterface()));
                })
            .toList();
    return networks.isEmpty() ? Map.of() : Map.of(MULTUS_ANNOTATION, Json.write(networks));
  }

  /** Not nodeName, which would skip the scheduler's handling of resources and claims. */
  private static Affinity pinnedTo(String node) {
    return new AffinityBuilder()
        .withNewNodeAffinity()
        .withNewRequiredDuringSchedulingIgnoredDuringExecution()
        .addNewNodeSelectorTerm()
        .addNewMatchField()
        .withKey("metadata.name")
        .withOperator("In")
        .withValues(node)
        .endMatchField()
        .endNodeSelectorTerm()
        .endRequiredDuringSchedulingIgnoredDuringExecution()
        .endNodeAffinity()
        .build();
  }
}
