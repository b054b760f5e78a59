package io.rdmabench.analysis.pod;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.Capabilities;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.SecurityContext;
import io.fabric8.kubernetes.api.model.SecurityContextBuilder;
import io.fabric8.kubernetes.api.model.Toleration;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Rail;
import io.rdmabench.model.host.KernelLine;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.store.NodeMarks;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The part of a runner pod that all runs share: all but its name, options and devices. */
public record RunnerTemplate(RunnerSettings chart, String namespace, Plan plan) {
  /** A webhook may add containers before ours, so ours is always found by this name. */
  public static final String CONTAINER = "runner";

  private static final String MULTUS_ANNOTATION = "k8s.v1.cni.cncf.io/networks";

  /** A cordoned node is selected only if the user named it. */
  private static final Toleration CORDONED =
      new Toleration("NoSchedule", "node.kubernetes.io/unschedulable", "Exists", null, null);

  public Pod pod(String node) {
    RunnerSettings.Gpus gpu = plan.gpuType().map(chart.gpus()::get).orElse(null);
    var libraries = new HostLibraries(chart.hostVerbs(), gpu);
    return new PodBuilder()
        .withNewMetadata()
        .withNamespace(namespace)
        .addToLabels(chart.podLabels())
        .addToLabels("app.kubernetes.io/name", "rdmabench-runner")
        .addToAnnotations(chart.podAnnotations())
        .addToAnnotations("kubectl.kubernetes.io/default-container", CONTAINER)
        .addToAnnotations(multusNetworks())
        .endMetadata()
        .withNewSpec()
        .withContainers(container(libraries))
        .withVolumes(libraries.volumes)
        .withRuntimeClassName(gpu == null ? null : emptyToNull(gpu.runtimeClassName()))
        .withNodeSelector(chart.nodeSelector())
        .withAffinity(pinnedTo(node))
        .withRestartPolicy("Never")
        .withHostNetwork(
            chart.hostNetwork() && plan.rails().stream().noneMatch(Rail::needsPodNetwork))
        // The kernel names the owners of queue pairs only within the caller's PID namespace.
        .withHostPID(chart.privileged())
        .withEnableServiceLinks(false)
        .withServiceAccountName(chart.serviceAccount())
        .withPriorityClassName(emptyToNull(chart.priorityClassName()))
        .withImagePullSecrets(chart.pullSecrets().stream().map(LocalObjectReference::new).toList())
        .addAllToTolerations(chart.tolerations())
        .addAllToTolerations(requireNonNullElse(plan.nodes().tolerations(), List.of()))
        .addToTolerations(CORDONED)
        .addAllToTolerations(NodeMarks.tolerations())
        .withResourceClaims(resourceClaims())
        .endSpec()
        .build();
  }

  /** One DRA claim for each rail that names a claim template. */
  public List<PodResourceClaim> resourceClaims() {
    return plan.rails().stream()
        .filter(rail -> rail.spec().claimTemplate() != null)
        .map(rail -> new PodResourceClaim(rail.name(), null, rail.spec().claimTemplate()))
        .toList();
  }

  private Container container(HostLibraries libraries) {
    // The kubelet would take $(NAME) for a variable, and $$ for one dollar sign.
    String kernelLogPatterns =
        chart.kernelLogPatterns().stream()
            .map(line -> line.kind() + " " + line.pattern().replace("$", "$$"))
            .collect(joining("\n"));
    return new ContainerBuilder()
        .withName(CONTAINER)
        .withImage(chart.image())
        .withImagePullPolicy(chart.pullPolicy())
        .withResources(chart.resources())
        .withVolumeMounts(libraries.mounts)
        .withTerminationMessagePolicy("FallbackToLogsOnError")
        .withSecurityContext(securityContext())
        .addToEnv(new EnvVar("JDK_JAVA_OPTIONS", chart.javaOptions(), null))
        .addToEnv(new EnvVar(KernelLine.PATTERNS_VARIABLE, kernelLogPatterns, null))
        .addAllToEnv(libraries.variables)
        .build();
  }

  /** An unprivileged runner is root too, since Kubernetes adds capabilities for no other user. */
  private SecurityContext securityContext() {
    return chart.privileged()
        ? new SecurityContextBuilder().withPrivileged(true).build()
        : new SecurityContextBuilder()
            .withAllowPrivilegeEscalation(false)
            .withCapabilities(new Capabilities(List.of("IPC_LOCK"), List.of("ALL")))
            .build();
  }

  /** Uses Multus's JSON form, which can name each interface and so tie a port to its rail. */
  private Map<String, String> multusNetworks() {
    ArrayNode networks = Json.MAPPER.createArrayNode();
    for (Rail rail : plan.rails()) {
      if (rail.spec().attachment() != null) {
        List<String> parts = List.of(rail.spec().attachment().split("/", 2));
        networks
            .addObject()
            .put("interface", rail.podInterface())
            .put("name", parts.getLast())
            .put("namespace", parts.size() == 2 ? parts.getFirst() : namespace);
      }
    }
    return networks.isEmpty() ? Map.of() : Map.of(MULTUS_ANNOTATION, Json.write(networks));
  }

  /** Uses affinity, since nodeName would skip the scheduler's handling of resources and claims. */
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

  private static @Nullable String emptyToNull(String value) {
    return value.isEmpty() ? null : value;
  }
}
