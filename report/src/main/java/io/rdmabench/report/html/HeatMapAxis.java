package io.rdmabench.report.html;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.report.view.ReportView;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/**
 * The rows and columns that all heat maps of a report share. Each is a block of one or more nodes.
 * A node that was never measured keeps its empty row.
 */
final class HeatMapAxis {
  /** With more rows than this a cell would be too small to see, so neighbouring nodes share one. */
  private static final int MAX_BLOCKS = 64;

  private final List<String> nodes;
  private final Map<String, Integer> indexes = new HashMap<>();
  private final List<Finding> culprits;

  HeatMapAxis(ReportView view) {
    culprits = view.report().findings().stream().filter(Subject::isCulprit).toList();
    Set<String> names = new HashSet<>();
    view.report().hosts().forEach(host -> names.add(host.node()));
    view.outcomes()
        .forEach(each -> Collections.addAll(names, each.client().node(), each.server().node()));
    nodes = names.stream().sorted(Words.NATURAL_ORDER).toList();
    nodes.forEach(node -> indexes.put(node, indexes.size()));
  }

  int nodesPerBlock() {
    return Math.ceilDiv(nodes.size(), MAX_BLOCKS);
  }

  int blockOf(Endpoint end) {
    return requireNonNull(indexes.get(end.node())) / nodesPerBlock();
  }

  /** The first node of each block. */
  List<String> labels() {
    return nodes.stream()
        .gather(Gatherers.windowFixed(nodesPerBlock()))
        .map(List::getFirst)
        .toList();
  }

  /** The nodes that a finding blames on this rail, and that have an abnormal pair on it. */
  List<Chart.HeatMap.Suspect> suspects(String rail, List<PairResult> pairs) {
    Set<String> blamed =
        culprits.stream()
            .filter(finding -> finding.rail() == null || finding.rail().equals(rail))
            .flatMap(finding -> Stream.ofNullable(finding.node()))
            .collect(toSet());
    return pairs.stream()
        .filter(pair -> pair.grade().isAbnormal())
        .flatMap(pair -> Stream.of(pair.client(), pair.server()))
        .filter(end -> blamed.contains(end.node()))
        .map(end -> new Chart.HeatMap.Suspect(blockOf(end), end.node()))
        .distinct()
        .toList();
  }
}
