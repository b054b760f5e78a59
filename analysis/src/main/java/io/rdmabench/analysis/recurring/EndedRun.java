package io.rdmabench.analysis.recurring;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.findings.Reason;
import io.rdmabench.analysis.judge.NodeDigest;
import io.rdmabench.analysis.judge.NodeDigest.Standing;
import io.rdmabench.analysis.recurring.LastVerdict.Suspicion;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.crds.report.Finding;
import io.rdmabench.crds.run.Selection;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a run of a schedule has to tell of its nodes.
 *
 * @param findings the worst first
 * @param inspection whether it sent no traffic, and so passes no node
 */
public record EndedRun(
    String name,
    Trigger trigger,
    Instant startedAt,
    Instant endedAt,
    Selection selection,
    List<NodeDigest> nodes,
    List<Finding> findings,
    boolean inspection) {

  /** The records after this run. It may blame a node that the template does not select. */
  public List<KnownNode> update(List<KnownNode> known, List<Sighting> cluster) {
    var records = new TreeMap<>(known.stream().collect(toMap(KnownNode::name, node -> node)));
    Map<String, Sighting> same = sameNodes(cluster);
    for (NodeDigest found : nodes) {
      Sighting seen = same.get(found.node());
      KnownNode was = records.get(found.node());
      if (seen != null && was != null && was.leftAt() == null) {
        records.put(found.node(), was.after(this, found));
      } else if (seen != null && (was != null || found.standing() == Standing.Failed)) {
        records.put(
            found.node(),
            (was == null ? KnownNode.of(seen) : was).left(endedAt).after(this, found));
      }
    }
    // A node that has turned out to have no RDMA has nothing to be checked, unless it has lost it.
    findings.stream()
        .filter(finding -> Reason.of(finding) == Reason.NodeWithoutRdma)
        .flatMap(finding -> Stream.ofNullable(finding.node()))
        .filter(same::containsKey)
        .forEach(
            node ->
                records.computeIfPresent(
                    node, (_, was) -> was.hasShownRdma() ? was : was.settledBy(this)));
    return List.copyOf(records.values());
  }

  /** Those that passed, whatever became of the run, and have not been replaced since. */
  public Set<String> passed(List<Sighting> cluster) {
    Map<String, Sighting> same = sameNodes(cluster);
    return nodes.stream()
        .filter(found -> found.standing() == Standing.Passed && same.containsKey(found.node()))
        .map(NodeDigest::node)
        .collect(toSet());
  }

  /** The nodes that are still those that this run met under their names. */
  public Map<String, Sighting> sameNodes(List<Sighting> cluster) {
    Map<String, String> uids = selection.uids();
    return cluster.stream()
        .filter(
            seen ->
                uids.containsKey(seen.node().name())
                    ? seen.uid().equals(uids.get(seen.node().name()))
                    : !seen.createdAt().isAfter(startedAt))
        .collect(toMap(seen -> seen.node().name(), seen -> seen));
  }

  boolean hasJudged(NodeDigest found) {
    return found.standing() != Standing.Unknown
        || (inspection
            && reasonsAbout(found.node())
                .noneMatch(reason -> reason.fails() || reason.blocksPass()));
  }

  Optional<Suspicion> suspicionOf(NodeDigest found) {
    return trigger == Trigger.Time && found.standing() == Standing.Unknown
        ? reasonsAbout(found.node())
            .filter(Reason::fails)
            // The peers of a slow node miss an expectation with it.
            .filter(reason -> reason != Reason.BelowExpectation || !blamesANode())
            .findFirst()
            .map(reason -> new Suspicion(name, reason.name()))
        : Optional.empty();
  }

  private boolean blamesANode() {
    return nodes.stream().anyMatch(found -> found.standing() == Standing.Failed);
  }

  private Stream<Reason> reasonsAbout(String node) {
    return findings.stream()
        .filter(
            finding ->
                finding.node() != null
                    ? node.equals(finding.node()) || node.equals(finding.peer())
                    : finding.group() == null
                        || finding.group().equals(selection.groups().get(node)))
        .map(Reason::of);
  }
}
