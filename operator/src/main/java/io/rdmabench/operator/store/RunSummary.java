package io.rdmabench.operator.store;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.results.NodeSummary.NodeVerdict;
import io.rdmabench.model.store.Chunk;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the operator keeps in memory of a finished benchmark.
 *
 * @param packed its nodes' summaries, which stay compressed since they are large and seldom read
 * @param measuredNodes those with a port that carried traffic
 * @param findings how many there are of each kind
 */
public record RunSummary(
    List<Chunk> packed,
    Map<String, NodeVerdict> verdicts,
    Set<String> measuredNodes,
    Map<FindingKind, Long> findings) {
  /** What findings are counted by. */
  public record FindingKind(Finding.Severity severity, String reason) {}

  static RunSummary of(List<Chunk> packed, List<Finding> findings) {
    var summary = new RunSummary(packed, new HashMap<>(), new HashSet<>(), new HashMap<>());
    for (NodeSummary node : summary.nodes().toList()) {
      summary.verdicts.put(node.node(), node.verdict());
      if (node.hasValues()) {
        summary.measuredNodes.add(node.node());
      }
    }
    findings.forEach(
        each ->
            summary.findings.merge(new FindingKind(each.severity(), each.reason()), 1L, Long::sum));
    return summary;
  }

  public Stream<NodeSummary> nodes() {
    return packed.stream().flatMap(chunk -> chunk.read(NodeSummary.class).stream());
  }
}
