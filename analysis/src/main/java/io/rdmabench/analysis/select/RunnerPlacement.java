package io.rdmabench.analysis.select;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.Toleration;
import io.rdmabench.analysis.plan.NodeConstraints;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Says why the scheduler would never put a runner on a node, so that no run waits to find out. */
record RunnerPlacement(Plan plan) {
  /** A node's readiness and its cordon have findings of their own, and memory pressure passes. */
  private static final Set<String> OTHER_TAINTS =
      Set.of(
          "node.kubernetes.io/not-ready",
          "node.kubernetes.io/unreachable",
          "node.kubernetes.io/unschedulable",
          "node.kubernetes.io/memory-pressure");

  boolean isSelected(NodeInfo node) {
    return node.labels().entrySet().containsAll(chart().nodeSelector().entrySet());
  }

  static boolean isLinux(NodeInfo node) {
    return node.labels().getOrDefault("kubernetes.io/os", "linux").equals("linux");
  }

  Optional<Finding> obstacle(NodeInfo node) {
    String architecture = node.labels().get("kubernetes.io/arch");
    if (!isSelected(node)) {
      return refusal(
          node,
          "it lacks the labels of the chart's runner.nodeSelector",
          "Label the node, or change that value.");
    } else if (!isLinux(node)) {
      return refusal(node, "it does not run Linux", "Leave it out with nodes.selector.");
    } else if (architecture != null
        && !chart().architectures().isEmpty()
        && !chart().architectures().contains(architecture)) {
      return refusal(
          node,
          "it is %s, and the runner's image is for %s"
              .formatted(architecture, Words.list(chart().architectures())),
          "Leave it out with nodes.selector, or with the chart's runner.nodeSelector.");
    }
    return node.taints().stream()
        .filter(this::repels)
        .findFirst()
        .flatMap(
            taint ->
                refusal(
                    node,
                    "it has the taint %s%s:%s"
                        .formatted(
                            taint.getKey(),
                            valueOf(taint).isEmpty() ? "" : "=" + taint.getValue(),
                            taint.getEffect()),
                    "Add {key: %s, operator: Exists} to nodes.tolerations, or leave the node out with nodes.selector."
                        .formatted(taint.getKey())));
  }

  /**
   * An admission plugin of Kubernetes tolerates the taints that are named after a pod's devices.
   */
  private boolean repels(Taint taint) {
    return !taint.getEffect().equals("PreferNoSchedule")
        && !OTHER_TAINTS.contains(taint.getKey())
        && !plan.resources().containsKey(taint.getKey())
        && !plan.gpuResource().equals(Optional.of(taint.getKey()))
        && Stream.concat(
                chart().tolerations().stream(),
                requireNonNullElse(plan.nodes().tolerations(), List.<Toleration>of()).stream())
            .noneMatch(toleration -> tolerates(toleration, taint));
  }

  private static boolean tolerates(Toleration toleration, Taint taint) {
    String key = requireNonNullElse(toleration.getKey(), "");
    String effect = requireNonNullElse(toleration.getEffect(), "");
    return (effect.isEmpty() || effect.equals(taint.getEffect()))
        && (key.isEmpty() || key.equals(taint.getKey()))
        && ("Exists".equals(toleration.getOperator())
            || requireNonNullElse(toleration.getValue(), "").equals(valueOf(taint)));
  }

  private static String valueOf(Taint taint) {
    return requireNonNullElse(taint.getValue(), "");
  }

  private static Optional<Finding> refusal(NodeInfo node, String why, String remedy) {
    return Optional.of(
        Reason.RunnerNotScheduled.about(
            Subject.node(node.name()),
            "No runner can go to %s: %s.".formatted(node.name(), why),
            remedy));
  }

  private NodeConstraints chart() {
    return plan.policy().placement();
  }
}
