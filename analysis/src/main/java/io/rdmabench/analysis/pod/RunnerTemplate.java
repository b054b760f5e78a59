package io.rdmabench.analysis.pod;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodResourceClaimBuilder;
import io.fabric8.kubernetes.api.model.SecurityContext;
import io.fabric8.kubernetes.api.model.SecurityContextBuilder;
import io.fabric8.kubernetes.api.model.TolerationBuilder;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.model.host.KernelLine;
import io.rdmabench.model.json.Json;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A runner pod, less what depends on its run: its name, options, devices and storage. */
public record RunnerTemplate(RunnerSettings chart, String namespace, Plan plan) {
  /** A webhook may add containers before ours, so ours is always found by this name. */
  public static final String CONTAINER = "runner";

  private static final String MULTUS_ANNOTATION = "k8s.v1.cni.cncf.io/networks";

  public Pod pod(String node) {
    var libraries =
        new HostLibraries(chart.hostVerbs(), plan.gpuType().map(chart.gpus()::get).orElse(null));
    return new PodBuilder()
        .withNewMetadata()
        .withNamespace(namespace)
        .addToLabels(chart.podLabels())
        .addToLabels("app.kubernetes.io/name", "rdmabench-runner")
        .addToAnnotations(chart.podAnnotations())
        .addToAnnotations("kubectl.kubernetes.io/default-container", CONTAINER)
        .addToAnnotations(attachments())
        .endMetadata()
        .withNewSpec()
        .withContainers(container(libraries))
        .withVolumes(libraries.volumes())
        .withRuntimeClassName(libraries.runtimeClassName())
        .withNodeSelector(chart.nodeSelector())
        .withAffinity(pinnedTo(node))
        .withRestartPolicy("Never")
        .withHostNetwork(
            chart.hostNetwork() && plan.rails().stream().noneMatch(Rail::needsPodNetwork))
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
            plan.rails().stream()
                .filter(rail -> rail.spec().claimTemplate() != null)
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

  private Container container(HostLibraries libraries) {
    return new ContainerBuilder()
        .withName(CONTAINER)
        .withImage(chart.image())
        .withImagePullPolicy(chart.pullPolicy())
        .withResources(chart.resources())
        .withVolumeMounts(libraries.volumeMounts())
        .withTerminationMessagePolicy("FallbackToLogsOnError")
        .withSecurityContext(securityContext())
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
        .addAllToEnv(libraries.variables())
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
                          parts.size() == 2 ? parts.getFirst() : namespace,
                          "name",
                          parts.getLast(),
                          "interface",
                          rail.podInterface()));
                })
            .toList();
    return networks.isEmpty() ? Map.of() : Map.of(MULTUS_ANNOTATION, Json.write(networks));
  }

  /** Not nodeName, which would skip the scheduler's handling of resources and claims. */
  private Affinity pinnedTo(String node) {
    return new AffinityBuilder()
        .withNewNodeAffinity()
        .withNewRequiredDuringSchedulingIgnoredDuringExecution()
        .addNewNodeSelectorTerm()
        .withMatchFields(new NodeSelectorRequirement("metadata.name", "In", List.of(node)))
        .withMatchExpressions(
            new NodeSelectorRequirement("kubernetes.io/arch", "In", chart.architectures()),
            new NodeSelectorRequirement("kubernetes.io/os", "NotIn", List.of("windows")))
        .endNodeSelectorTerm()
        .endRequiredDuringSchedulingIgnoredDuringExecution()
        .endNodeAffinity()
        .build();
  }
}
