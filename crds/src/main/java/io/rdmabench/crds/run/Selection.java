package io.rdmabench.crds.run;

import io.rdmabench.crds.report.Finding;
import java.util.List;
import java.util.Map;

/**
 * The nodes of a run, as they were chosen when it left the queue.
 *
 * @param groups each node's topology group, where it has one
 * @param findings what there is to say of the nodes that were asked for and left out
 */
public record Selection(List<String> nodes, Map<String, String> groups, List<Finding> findings) {}
