package io.rdmabench.operator.config;

import io.fabric8.kubernetes.api.model.LabelSelector;
import io.rdmabench.analysis.health.HealthSettings;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.pod.RunnerSettings;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.RailSpec;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.crds.spec.ToleranceSpec;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.input.FieldErrors;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.storage.StorageWork;
import java.util.List;

/**
 * The chart's values, as they reach the operator: JSON in one environment variable.
 *
 * @param busyResources regular expressions for the resources that make a pod's node busy
 * @param busyExemptPods a pod that matches any of these makes no node busy
 * @param labelNodes whether a benchmark may ask for its verdict as a node label
 */
public record OperatorConfig(
    String namespace,
    RunnerSettings runner,
    List<RailSpec> rails,
    ToleranceSpec tolerance,
    List<String> busyResources,
    List<LabelSelector> busyExemptPods,
    boolean labelNodes,
    HealthSettings nodeHealth,
    int replicas,
    StorageConfig storage) {
  public static final String VARIABLE = "RDMABENCH_SETTINGS";

  /** The kinds of storage target that a benchmark may name, by their fields. */
  public record StorageConfig(List<String> allowedTargets) {}

  public Plan plan(BenchmarkSpec spec) {
    Plan plan = Planner.plan(spec, runner.policy(rails, tolerance));
    if (Boolean.TRUE.equals(plan.nodes().labelVerdict()) && !labelNodes) {
      throw new InvalidInputException(
          "spec.nodes.labelVerdict",
          "this installation may not label nodes. Remove it, or set the"
              + " chart's operator.labelNodes to true.");
    }
    if (!plan.storageTests().isEmpty() && !runner.privileged()) {
      throw new InvalidInputException(
          "spec.storageTests",
          "they need privileged runners. Remove them, or set the chart's"
              + " runner.privileged to true.");
    }
    var errors = new FieldErrors();
    for (int i = 0; i < plan.storageTests().size(); i++) {
      checkTarget(plan.storageTests().get(i).work(), errors.in("storageTests", i));
    }
    errors.throwIfAny();
    return plan;
  }

  private void checkTarget(StorageWork work, FieldErrors errors) {
    String field = work.target().kind().field();
    if (work.target() instanceof TargetSpec.Directory) {
      errors.in(field).add("it is for rdmabench run. In a cluster, name a claim.");
    } else if (work.serverDirectory() != null) {
      errors.in("compare.serverDirectory").add("it is for rdmabench run. Remove it.");
    } else if (!storage.allowedTargets().contains(field)) {
      errors
          .in(field)
          .add(
              "this installation does not allow such a target. Add %s to the chart's storage.allowedTargets, which holds: %s."
                  .formatted(field, Words.list(storage.allowedTargets())));
    }
  }
}
