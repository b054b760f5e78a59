package io.rdmabench.analysis.schedule;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.schedule.LastVerdict.Suspicion;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.results.NodeSummary.NodeVerdict;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a finished run of a schedule found, as far as the nodes' records need it.
 *
 * @param findings the worst first
 * @param inspection whether it sent no traffic, and so passes no node
 * @param skipped the comparisons that it could not make for nodes with an earlier failure
 */
public record FinishedRun(
    String name,
    Trigger trigger,
    Instant startedAt,
    Instant endedAt,
    Selection selection,
    List<NodeSummary> nodes,
    List<Finding> findings,
    boolean inspection,
    Set<SkippedComparison> skipped) {

  /** A comparison that the run could not make for a node, by the failure that it can find. */
  public record SkippedComparison(String node, Reason reason, String test) {}

  /**
   * Applies this run to the records. It may add a failed node that the template does not select.
   */
  public List<KnownNode> update(List<KnownNode> known, List<ObservedNode> cluster) {
    var records = new TreeMap<>(known.stream().collect(toMap(KnownNode::name, node -> node)));
    Map<String, ObservedNode> same = sameNodes(cluster);
    Map<String, String> uids = known.stream().collect(toMap(KnownNode::name, KnownNode::uid));
    for (NodeSummary found : nodes) {
      ObservedNode seen = same.get(found.node());
      KnownNode was = records.get(found.node());
      if (seen != null && was != null && was.leftAt() == null) {
        records.put(found.node(), was.after(this, found, uids));
      } else if (seen != null && (was != null || found.verdict() == NodeVerdict.Failed)) {
        KnownNode deselected = (was == null ? KnownNode.of(seen) : was).deselected(endedAt);
        records.put(found.node(), deselected.after(this, found, uids));
      }
    }
    // A node without RDMA needs no check, unless it had a card before.
    for (Finding finding : findings) {
      String node = finding.node();
      if (node != null && Reason.of(finding) == Reason.NodeWithoutRdma && same.containsKey(node)) {
        records.computeIfPresent(node, (_, was) -> was.hasShownRdma() ? was : was.checkedBy(this));
      }
    }
    return List.copyOf(records.values());
  }

  /** The nodes that passed, whatever the run's verdict, and have not been replaced since. */
  public Set<String> passed(List<ObservedNode> cluster) {
    Map<String, ObservedNode> same = sameNodes(cluster);
    return nodes.stream()
        .filter(found -> found.verdict() == NodeVerdict.Passed && same.containsKey(found.node()))
        .map(NodeSummary::node)
        .collect(toSet());
  }

  /** The cluster's nodes that have not been replaced since this run, by name. */
  public Map<String, ObservedNode> sameNodes(List<ObservedNode> cluster) {
    Map<String, String> uids = selection.uids();
    var same = new HashMap<String, ObservedNode>();
    for (ObservedNode seen : cluster) {
      String uid = uids.get(seen.name());
      if (uid == null ? !seen.createdAt().isAfter(startedAt) : uid.equals(seen.uid())) {
        same.put(seen.name(), seen);
      }
    }
    return same;
  }

  boolean hasJudged(NodeSummary found) {
    return found.verdict() != NodeVerdict.Unknown
        || (inspection && findingsAbout(found.node()).noneMatch(Reason::preventsPass));
  }

  /** Whether the run judged a node on measurements. One that is not ready fails without any. */
  boolean hasMeasured(NodeSummary found) {
    return hasJudged(found) && (found.verdict() != NodeVerdict.Failed || found.hasValues());
  }

  /** Whether the run made the comparison behind such a failure. A node check has no baseline. */
  boolean couldDetect(String node, Reason reason, @Nullable String test) {
    return (trigger == Trigger.Time || reason != Reason.BelowBaseline)
        && skipped.stream()
            .filter(one -> one.node().equals(node) && one.reason() == reason)
            .noneMatch(one -> test == null || test.equals(one.test()));
  }

  /**
   * Whether this run ends a suspicion. That takes a timed run that measured both ends of each pair,
   * unless the other end is gone.
   */
  boolean clears(NodeSummary found, Suspicion suspicion, Map<String, String> uids) {
    if (trigger != Trigger.Time || found.verdict() == NodeVerdict.Failed) {
      return false;
    }
    var peers = new HashSet<>(suspicion.peerUids().keySet());
    peers.removeIf(peer -> !Objects.equals(suspicion.peerUids().get(peer), uids.get(peer)));
    if (peers.isEmpty() && !suspicion.peerUids().isEmpty()) {
      return true;
    }
    return nodes.stream().filter(peer -> peers.contains(peer.node()) && hasMeasured(peer)).count()
            == peers.size()
        && suspicion.droppedTests().stream()
            .allMatch(test -> couldDetect(found.node(), Reason.BelowBaseline, test));
  }

  /** The failures of a timed run that involve a node without blaming it. */
  @Nullable Suspicion suspicionOf(NodeSummary found, Map<String, String> uids) {
    if (trigger != Trigger.Time || found.verdict() != NodeVerdict.Unknown) {
      return null;
    }
    List<Finding> failures =
        findingsAbout(found.node())
            .filter(finding -> Reason.of(finding).fails())
            // The peers of a slow node miss an expectation with it.
            .filter(finding -> Reason.of(finding) != Reason.BelowExpectation || !blamesANode())
            .toList();
    var peers = new HashMap<String, String>();
    var dropped = new HashSet<String>();
    for (Finding failure : failures) {
      String peer = found.node().equals(failure.node()) ? failure.peer() : failure.node();
      if (peer != null && !peer.equals(found.node()) && uids.containsKey(peer)) {
        peers.put(peer, uids.get(peer));
      }
      if (Reason.of(failure) == Reason.BelowBaseline && failure.test() != null) {
        dropped.add(failure.test());
      }
    }
    return failures.isEmpty()
        ? null
        : new Suspicion(name, failures.getFirst().reason(), peers, dropped);
  }

  private boolean blamesANode() {
    return nodes.stream().anyMatch(found -> found.verdict() == NodeVerdict.Failed);
  }

  private Stream<Finding> findingsAbout(String node) {
    return findings.stream().filter(finding -> Subject.involves(finding, node, selection.groups()));
  }
}
