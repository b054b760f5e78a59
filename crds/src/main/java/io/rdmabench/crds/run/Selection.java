package io.rdmabench.crds.run;

import io.rdmabench.crds.report.Finding;
import java.util.List;
import java.util.Map;

/**
 * The nodes of a run, as they were chosen when it left the queue.
 *
 * @param groups each node's topology group, where it has one
 * @param gpus how many GPUs each node's runner requests, where it requests any
 * @param findings what there is to say of the nodes that were asked for and left out
 */
public record Selection(
    List<String> nodes,
    Map<String, String> groups,
    Map<String, Long> gpus,
    List<Finding> findings) {

  /** Of nodes whose runners request no GPUs. */
  public Selection(List<String> nodes, Map<String, String> groups, List<Finding> findings) {
    this(nodes, groups, Map.of(), findings);
  }
}
