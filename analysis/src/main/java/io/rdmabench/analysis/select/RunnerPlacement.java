package io.rdmabench.analysis.select;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.Toleration;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.store.NodeMarks;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Predicts that the scheduler cannot put a runner on a node, so that no run waits to find out. */
record RunnerPlacement(Plan plan) {
  /** Readiness and cordons are checked by {@link NodeEligibility}. Memory pressure is temporary. */
  private static final Set<String> IGNORED_TAINTS =
      Set.of(
          "node.kubernetes.io/not-ready",
          "node.kubernetes.io/unreachable",
          "node.kubernetes.io/unschedulable",
          "node.kubernetes.io/memory-pressure");

  boolean matchesNodeSelector(NodeInfo node) {
    var required = plan.policy().placement().nodeSelector().entrySet();
    return node.labels().entrySet().containsAll(required);
  }

  Optional<Finding> obstacle(NodeInfo node) {
    String architecture = node.labels().get("kubernetes.io/arch");
    List<String> supported = plan.policy().placement().architectures();
    if (!matchesNodeSelector(node)) {
      return unschedulable(
          node,
          "it lacks the labels of the chart's runner.nodeSelector",
          "Label the node, or change that value.");
    } else if (!node.isLinux()) {
      return unschedulable(node, "it does not run Linux", "Leave it out with nodes.selector.");
    } else if (architecture != null && !supported.isEmpty() && !supported.contains(architecture)) {
      return unschedulable(
          node,
          "it is %s, and the runner's image is for %s"
              .formatted(architecture, Words.list(supported)),
          "Leave it out with nodes.selector, or with the chart's runner.nodeSelector.");
    }
    for (Taint taint : node.taints()) {
      if (repelsRunner(taint)) {
        String value = valueOf(taint).isEmpty() ? "" : "=" + taint.getValue();
        return unschedulable(
            node,
            "it has the taint %s%s:%s".formatted(taint.getKey(), value, taint.getEffect()),
            "Add {key: %s, operator: Exists} to nodes.tolerations, or leave the node out with nodes.selector."
                .formatted(taint.getKey()));
      }
    }
    return Optional.empty();
  }

  static Optional<Finding> unschedulable(NodeInfo node, String why, String remedy) {
    String message = "No runner can go to %s: %s.".formatted(node.name(), why);
    return Optional.of(Reason.RunnerNotScheduled.about(Subject.node(node.name()), message, remedy));
  }

  private boolean repelsRunner(Taint taint) {
    var tolerations = new ArrayList<>(plan.policy().placement().tolerations());
    tolerations.addAll(NodeMarks.tolerations());
    tolerations.addAll(requireNonNullElse(plan.nodes().tolerations(), List.of()));
    return !taint.getEffect().equals("PreferNoSchedule")
        && !IGNORED_TAINTS.contains(taint.getKey())
        // The admission plugin ExtendedResourceToleration tolerates taints named after a resource.
        && !plan.resources().containsKey(taint.getKey())
        && !plan.gpuResource().equals(Optional.of(taint.getKey()))
        && tolerations.stream().noneMatch(toleration -> tolerates(toleration, taint));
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
}
