package io.rdmabench.analysis.select;

import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What GPUs mean for the choice of a run's nodes. */
record GpuNodes(Plan plan) {

  /** Why no node at all can hold the tests' buffers. */
  Optional<Finding> refusal(List<NodeInfo> cluster) {
    return plan.gpuResource()
        .filter(_ -> cluster.stream().allMatch(this::hasNone))
        .map(
            resource ->
                Reason.NoNodes.about(
                    Subject.RUN,
                    "The tests use %s memory, and no node offers the resource %s."
                        .formatted(plan.gpuType().orElseThrow(), resource),
                    "Check memory.type and the GPU's device plugin, or correct the chart's runner.gpus.%s.resourceName."
                        .formatted(plan.gpuType().orElseThrow())));
  }

  /** Why a run that names no nodes passes this one over. */
  Optional<Finding> passOver(NodeInfo node) {
    return plan.gpuResource()
        .filter(_ -> hasNone(node))
        .map(
            resource ->
                Reason.NodeWithoutResource.about(
                    Subject.node(node.name()),
                    "%s has no %s, and was not tested.".formatted(node.name(), resource),
                    "If it should have GPUs, check them and their device plugin. If not, choose the"
                        + " nodes with a selector."));
  }

  Optional<Finding> unfitness(NodeInfo node) {
    return plan.gpuResource()
        .filter(resource -> node.healthyUnits(resource) == 0)
        .map(
            resource ->
                Reason.ResourceMissing.about(
                    Subject.node(node.name()),
                    "%s has no healthy %s.".formatted(node.name(), resource),
                    "Check its GPUs and their device plugin's pod."));
  }

  /**
   * How many GPUs each node's runner requests: all, since which of them its cards are near is not
   * known until it runs. Where other pods may hold some it requests none, or it could not be
   * scheduled.
   */
  Map<String, Long> requests(List<NodeInfo> chosen) {
    return plan.gpuResource()
        .filter(_ -> plan.whenBusy() != NodesSpec.WhenBusy.Run)
        .map(
            resource ->
                chosen.stream()
                    .filter(node -> node.freeUnits(resource) == node.healthyUnits(resource))
                    .collect(toMap(NodeInfo::name, node -> node.healthyUnits(resource))))
        .orElse(Map.of());
  }

  /** A pass on host memory says nothing of the path that a training job takes. */
  Stream<Finding> untested(List<NodeInfo> chosen) {
    if (plan.gpuType().isPresent()) {
      return Stream.empty();
    }
    return new TreeMap<>(plan.policy().gpuResources())
        .entrySet().stream()
            .flatMap(
                kind -> {
                  long nodes = chosen.stream().filter(node -> node.offers(kind.getValue())).count();
                  return nodes == 0
                      ? Stream.empty()
                      : Stream.of(
                          Reason.GpuMemoryUntested.about(
                              Subject.RUN,
                              "Only host memory was tested on %s with %s, so the path between card and GPU was not."
                                  .formatted(Figures.count(nodes, "node"), kind.getValue()),
                              "To test it, add a test with memory: {type: %s}."
                                  .formatted(kind.getKey())));
                });
  }

  private boolean hasNone(NodeInfo node) {
    return plan.gpuResource().filter(resource -> !node.offers(resource)).isPresent();
  }
}
