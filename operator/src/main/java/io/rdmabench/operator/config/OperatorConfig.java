package io.rdmabench.operator.config;

import io.fabric8.kubernetes.api.model.LabelSelector;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.analysis.pod.RunnerSettings;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.RailSpec;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.crds.spec.ToleranceSpec;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.storage.StorageWork;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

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
    int replicas,
    StorageConfig storage) {
  public static final String VARIABLE = "RDMABENCH_SETTINGS";

  /** The kinds of storage target that a benchmark may name, by their fields. */
  public record StorageConfig(List<String> allowedTargets) {}

  public Policy policy() {
    return runner.policy(rails, tolerance);
  }

  public Plan plan(BenchmarkSpec spec) {
    Plan plan = Planner.plan(spec, policy());
    if (Boolean.TRUE.equals(plan.nodes().labelVerdict()) && !labelNodes) {
      throw new InvalidInputException(
          "spec.nodes.labelVerdict: this installation may not label nodes. Remove it, or set the"
              + " chart's operator.labelNodes to true.");
    }
    if (!plan.storageTests().isEmpty() && !runner.privileged()) {
      throw new InvalidInputException(
          "spec.storageTests: they need privileged runners. Remove them, or set the chart's"
              + " runner.privileged to true.");
    }
    List<String> refusals =
        IntStream.range(0, plan.storageTests().size())
            .boxed()
            .flatMap(
                i ->
                    refusalOf(plan.storageTests().get(i).work())
                        .map(why -> "spec.storageTests[%d].%s".formatted(i, why))
                        .stream())
            .toList();
    if (!refusals.isEmpty()) {
      throw new InvalidInputException(refusals);
    }
    return plan;
  }

  private Optional<String> refusalOf(StorageWork work) {
    String field = work.target().kind().field();
    if (work.target() instanceof TargetSpec.Directory) {
      return Optional.of("directory: it is for rdmabench run. In a cluster, name a claim.");
    } else if (work.serverDirectory() != null) {
      return Optional.of("compare.serverDirectory: it is for rdmabench run --peer. Remove it.");
    }
    return storage.allowedTargets().contains(field)
        ? Optional.empty()
        : Optional.of(
            "%s: this installation does not allow such a target. Add %1$s to the chart's storage.allowedTargets, which holds: %s."
                .formatted(field, Words.list(storage.allowedTargets())));
  }
}
