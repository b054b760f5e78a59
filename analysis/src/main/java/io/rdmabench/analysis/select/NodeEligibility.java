package io.rdmabench.analysis.select;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/** Says of each node that was asked for whether it can be measured, and if not, why. */
record NodeEligibility(Plan plan, Set<String> named, Consumer<Finding> findings) {

  boolean isFit(NodeInfo node) {
    Optional<Finding> unfitness = unfitness(node);
    unfitness.or(() -> unhealthyUnits(node)).ifPresent(findings);
    return unfitness.isEmpty();
  }

  private Optional<Finding> unfitness(NodeInfo node) {
    Subject subject = Subject.node(node.name());
    List<String> lacking = shortOf(node::healthyUnits);
    if (node.cordoned() && !named.contains(node.name())) {
      return Optional.of(
          Reason.NodeCordoned.about(
              subject,
              node.name() + " is cordoned, and was not tested.",
              "To test it all the same, list it in nodes.names."));
    } else if (!node.ready()) {
      return Optional.of(
          Reason.NodeNotReady.about(
              subject,
              node.name() + " is not Ready.",
              "See kubectl describe node " + node.name() + "."));
    } else if (!lacking.isEmpty()) {
      return Optional.of(
          Reason.ResourceMissing.about(
              subject,
              "%s has no healthy %s left.".formatted(node.name(), Words.list(lacking)),
              "Check its RDMA cards and its device plugin's pod."));
    } else if (node.busyWith() != null && plan.whenBusy() == NodesSpec.WhenBusy.Skip) {
      return Optional.of(
          Reason.NodeBusy.about(
              subject,
              "%s was not tested: the pod %s holds its GPUs or RDMA."
                  .formatted(node.name(), node.busyWith()),
              "Set nodes.whenBusy to Wait, or to Run if that job may be slowed."));
    }
    return new GpuNodes(plan)
        .unfitness(node)
        .or(() -> new RunnerPlacement(plan).obstacle(node))
        .or(() -> allHeld(node));
  }

  private Optional<Finding> allHeld(NodeInfo node) {
    List<String> held = shortOf(node::freeUnits);
    boolean isAwaited = node.busyWith() != null && plan.whenBusy() == NodesSpec.WhenBusy.Wait;
    return held.isEmpty() || isAwaited
        ? Optional.empty()
        : Optional.of(
            Reason.RunnerNotScheduled.about(
                Subject.node(node.name()),
                "No runner can go to %s: other pods hold its %s."
                    .formatted(node.name(), Words.list(held)),
                "Test it when they have ended. If they never do, set the chart's"
                    + " runner.resourceName to \"\", and runners request none."));
  }

  /** The plugin has given up on a part of its pool. The rest is still measured. */
  private Optional<Finding> unhealthyUnits(NodeInfo node) {
    return plan.resources().keySet().stream()
        .filter(
            resource -> node.healthyUnits(resource) < node.capacity().getOrDefault(resource, 0L))
        .findFirst()
        .map(
            resource ->
                Reason.ResourceMissing.about(
                    Subject.node(node.name()),
                    "Only %d of the %d units of %s on %s are healthy."
                        .formatted(
                            node.healthyUnits(resource),
                            node.capacity().get(resource),
                            resource,
                            node.name()),
                    "Check its RDMA cards and its device plugin's pod."));
  }

  private List<String> shortOf(ToLongFunction<String> units) {
    return plan.resources().entrySet().stream()
        .filter(wanted -> units.applyAsLong(wanted.getKey()) < wanted.getValue())
        .map(Map.Entry::getKey)
        .toList();
  }
}
