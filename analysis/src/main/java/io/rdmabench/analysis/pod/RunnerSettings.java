package io.rdmabench.analysis.pod;

import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.Toleration;
import io.rdmabench.analysis.plan.NodeConstraints;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.spec.RailSpec;
import io.rdmabench.crds.spec.ToleranceSpec;
import io.rdmabench.crds.units.Times;
import java.util.List;
import java.util.Map;

/**
 * All that the chart decides about a runner pod, and that a benchmark therefore cannot choose.
 *
 * @param architectures those of the image, as in the node label kubernetes.io/arch
 */
public record RunnerSettings(
    String image,
    String pullPolicy,
    List<String> pullSecrets,
    List<String> architectures,
    String serviceAccount,
    String resourceName,
    boolean privileged,
    boolean hostNetwork,
    int controlPort,
    String javaOptions,
    String startTimeout,
    String peerTimeout,
    String priorityClassName,
    ResourceRequirements resources,
    Map<String, String> nodeSelector,
    Map<String, String> podAnnotations,
    Map<String, String> podLabels,
    List<Toleration> tolerations,
    Map<MemorySpec.Type, Gpus> gpus,
    List<KernelLogPattern> kernelLogPatterns,
    List<String> hostVerbs) {

  /** Combines these settings with the chart's rails and tolerance. */
  public Policy policy(List<RailSpec> rails, ToleranceSpec tolerance) {
    return new Policy(
        Times.parse(startTimeout),
        Times.parse(peerTimeout),
        resourceName.isEmpty() ? null : resourceName,
        rails,
        tolerance,
        gpus.entrySet().stream()
            .filter(kind -> !kind.getValue().resourceName().isEmpty())
            .collect(toMap(Map.Entry::getKey, kind -> kind.getValue().resourceName())),
        new NodeConstraints(nodeSelector, architectures, tolerations));
  }

  /** An administrator's addition to the lines of the kernel log that matter. */
  public record KernelLogPattern(String kind, String pattern) {}

  /** How a pod gets one vendor's GPUs and driver library. Each value may be empty. */
  public record Gpus(String resourceName, String runtimeClassName, String libraryFolder) {}
}
