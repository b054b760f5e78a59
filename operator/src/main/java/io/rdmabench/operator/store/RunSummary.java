package io.rdmabench.operator.store;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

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
 * What the operator keeps in memory of a benchmark that has ended.
 *
 * @param packed its nodes' digests, which stay compressed since they are large and seldom read
 * @param findings how many there are of each kind
 */
public record RunSummary(
    List<Chunk> packed,
    Map<String, NodeVerdict> standings,
    Set<String> measuredNodes,
    Map<FindingKind, Long> findings) {
  /** What findings are counted by. */
  public record FindingKind(Finding.Severity severity, String reason) {}

  static RunSummary of(List<Chunk> packed, Stream<Finding> findings) {
    var standings = new HashMap<String, NodeVerdict>();
    var measured = new HashSet<String>();
    unpack(packed)
        .forEach(
            node -> {
              standings.put(node.node(), node.standing());
              if (!node.figures().isEmpty()) {
                measured.add(node.node());
              }
            });
    return new RunSummary(
        packed,
        standings,
        measured,
        findings.collect(
            groupingBy(
                finding -> new FindingKind(finding.severity(), finding.reason()), counting())));
  }

  public Stream<NodeSummary> nodes() {
    return unpack(packed);
  }

  private static Stream<NodeSummary> unpack(List<Chunk> packed) {
    return packed.stream().flatMap(chunk -> chunk.read(NodeSummary.class).stream());
  }
}
