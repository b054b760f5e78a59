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
import org.jspecify.annotations.Nullable;

/** Checks whether a node that the plan asks for can be tested, and reports why if it cannot. */
record NodeEligibility(Plan plan, Set<String> named, Consumer<Finding> findings) {
  boolean isEligible(NodeInfo node) {
    Optional<Finding> exclusion =
        Optional.ofNullable(unavailable(node))
            .or(() -> new RunnerPlacement(plan).obstacle(node))
            .or(() -> noFreeUnits(node));
    exclusion.or(() -> someUnitsUnhealthy(node)).ifPresent(findings);
    return exclusion.isEmpty();
  }

  private @Nullable Finding unavailable(NodeInfo node) {
    String name = node.name();
    Subject subject = Subject.node(name);
    List<String> lacking = insufficientResources(node::healthyUnits);
    String gpus = plan.gpuResource().orElse(null);
    if (node.cordoned() && !named.contains(name)) {
      return Reason.NodeCordoned.about(subject, name + " is cordoned, and was not tested.");
    } else if (!node.ready()) {
      String remedy = "See kubectl describe node " + name + ".";
      return Reason.NodeNotReady.about(subject, name + " is not Ready.", remedy);
    } else if (!lacking.isEmpty()) {
      String message = "%s has no healthy %s left.".formatted(name, Words.list(lacking));
      return Reason.ResourceMissing.about(subject, message);
    } else if (node.busyWith() != null && plan.whenBusy() == NodesSpec.WhenBusy.Skip) {
      String message =
          "%s was not tested: the pod %s holds its GPUs or RDMA.".formatted(name, node.busyWith());
      return Reason.NodeBusy.about(subject, message);
    } else if (gpus != null && node.healthyUnits(gpus) == 0) {
      String message = "%s has no healthy %s.".formatted(name, gpus);
      String remedy = "Check its GPUs and their device plugin's pod.";
      return Reason.ResourceMissing.about(subject, message, remedy);
    }
    return null;
  }

  private Optional<Finding> noFreeUnits(NodeInfo node) {
    List<String> held = insufficientResources(node::freeUnits);
    boolean runWaitsForNode = node.busyWith() != null && plan.whenBusy() == NodesSpec.WhenBusy.Wait;
    if (held.isEmpty() || runWaitsForNode) {
      return Optional.empty();
    }
    return RunnerPlacement.unschedulable(
        node,
        "other pods hold its " + Words.list(held),
        "Test it when they have ended. If they never do, set the chart's"
            + " runner.resourceName to \"\", and runners request none.");
  }

  /** Reports units that the device plugin calls unhealthy. The node's other units are measured. */
  private Optional<Finding> someUnitsUnhealthy(NodeInfo node) {
    for (String resource : plan.resources().keySet()) {
      long healthy = node.healthyUnits(resource);
      if (healthy < node.totalUnits(resource)) {
        String message =
            "Only %d of the %d units of %s on %s are healthy."
                .formatted(healthy, node.totalUnits(resource), resource, node.name());
        return Optional.of(Reason.ResourceMissing.about(Subject.node(node.name()), message));
      }
    }
    return Optional.empty();
  }

  private List<String> insufficientResources(ToLongFunction<String> units) {
    return plan.resources().entrySet().stream()
        .filter(request -> units.applyAsLong(request.getKey()) < request.getValue())
        .map(Map.Entry::getKey)
        .toList();
  }
}
