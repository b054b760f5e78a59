package io.rdmabench.analysis.schedule;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.select.GoodPeers;
import io.rdmabench.analysis.select.NodeInfo;
import io.rdmabench.analysis.select.NodeScope;
import io.rdmabench.crds.schedule.NodeChangeSpec;
import io.rdmabench.crds.schedule.NodeChangeSpec.Event;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.crds.spec.PatternSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Notices the nodes that join or reboot, and chooses the peers to check them against. */
public final class NodeChanges {
  /**
   * How long a node may take to come up, since its driver may need installing. After that it is
   * checked anyway, and fails.
   */
  private static final Duration NODE_UP_TIMEOUT = Duration.ofMinutes(30);

  private static final int MAX_NODES_PER_CHECK = 32;

  /**
   * How long a node is remembered that the template no longer selects. It may have lost its label
   * together with its cards.
   */
  private static final Duration DESELECTED_RETENTION = Duration.ofDays(7);

  private final @Nullable NodeChangeSpec trigger;
  private final Plan plan;
  private final NodeScope scope;

  /** With no trigger, changes are recorded but no node is checked. */
  public NodeChanges(@Nullable NodeChangeSpec trigger, Plan plan) {
    this.trigger = trigger;
    this.plan = plan;
    scope = new NodeScope(plan);
  }

  /** The records of the nodes that exist when a schedule starts. They do not count as joined. */
  public List<KnownNode> initialNodes(List<ObservedNode> nodes) {
    Set<String> included = included(nodes, List.of());
    return inOrder(
        nodes.stream().filter(seen -> included.contains(seen.name())).map(KnownNode::of));
  }

  /** Brings the records up to date. A node that has left the cluster is forgotten. */
  public List<KnownNode> update(List<KnownNode> known, List<ObservedNode> nodes, Instant now) {
    Map<String, KnownNode> before = known.stream().collect(toMap(KnownNode::name, node -> node));
    Set<String> included = included(nodes, known);
    var records = new ArrayList<KnownNode>();
    for (ObservedNode seen : nodes) {
      KnownNode was = before.get(seen.name());
      if (included.contains(seen.name())) {
        records.add(update(was, seen, now).withReadiness(scope.isUp(seen.node()), now));
      } else if (was != null && was.uid().equals(seen.uid())) {
        Instant leftAt = requireNonNullElse(was.leftAt(), now);
        if (now.isBefore(leftAt.plus(DESELECTED_RETENTION))) {
          records.add(was.deselected(leftAt));
        }
      }
    }
    return inOrder(records.stream().map(node -> trigger == null ? node.checked() : node));
  }

  /** The unchecked nodes that could be checked now, if they had peers. */
  public List<NodeInfo> dueForCheck(
      List<KnownNode> known, Map<String, NodeInfo> nodes, Instant now) {
    return known.stream()
        .filter(node -> node.awaitsCheck() && !node.isBackingOff(now))
        .filter(node -> node.upSince() != null || !node.hasFailedSinceChange())
        .filter(node -> !now.isBefore(dueAt(node)))
        .map(node -> requireNonNull(nodes.get(node.name())))
        .filter(this::isFree)
        .toList();
  }

  /**
   * The next check. Where no node has passed, as after a power cut, those that are due are checked
   * against each other.
   *
   * @param passedAt for each node whose last verdict is a pass, when that run started
   */
  public Optional<NodeCheck> nextCheck(
      List<NodeInfo> due,
      List<KnownNode> known,
      Map<String, NodeInfo> nodes,
      Map<String, Instant> passedAt) {
    List<NodeInfo> healthy =
        known.stream()
            .filter(node -> !node.unchecked() && node.leftAt() == null)
            .filter(node -> isSinceChange(passedAt.get(node.name()), node))
            .map(node -> requireNonNull(nodes.get(node.name())))
            .filter(
                node -> scope.isUp(node) && !node.cordoned() && !node.isMarked() && isFree(node))
            .toList();
    boolean needsPeers =
        plan.tests().stream().anyMatch(test -> test.pattern().type() != PatternSpec.Type.Loopback);
    for (String group : due.stream().map(this::groupOf).distinct().toList()) {
      List<String> checked = within(group, due).limit(MAX_NODES_PER_CHECK).toList();
      int wanted = needsPeers ? GoodPeers.wantedFor(checked.size()) : 0;
      var peers = new ArrayList<>(within(group, healthy).toList());
      // Each retry gets other peers, since a peer may be why the last one gave no verdict.
      Collections.rotate(peers, -wanted * triesOf(checked, known));
      if (!needsPeers || checked.size() + peers.size() > 1) {
        return Optional.of(new NodeCheck(checked, peers.stream().limit(wanted).toList()));
      }
    }
    return Optional.empty();
  }

  private Instant dueAt(KnownNode node) {
    Instant up =
        node.upSince() != null
            ? node.upSince()
            : requireNonNull(node.changedAt()).plus(NODE_UP_TIMEOUT);
    return up.plus(requireNonNull(trigger).delay());
  }

  private static boolean isSinceChange(@Nullable Instant time, KnownNode node) {
    return time != null && (node.changedAt() == null || !time.isBefore(node.changedAt()));
  }

  private Set<String> included(List<ObservedNode> nodes, List<KnownNode> known) {
    Set<String> before =
        known.stream().filter(node -> node.leftAt() == null).map(KnownNode::name).collect(toSet());
    return scope.included(nodes.stream().map(ObservedNode::node).toList(), before);
  }

  private KnownNode update(@Nullable KnownNode was, ObservedNode seen, Instant now) {
    if (was == null) {
      return KnownNode.of(seen).changed(now, callsForCheck(Event.Join));
    }
    boolean replaced = !was.uid().equals(seen.uid());
    boolean joined = replaced || was.leftAt() != null;
    boolean rebooted = hasRebooted(was, seen);
    KnownNode is = replaced ? KnownNode.of(seen) : was.selectedAs(seen);
    boolean needsCheck =
        (joined && callsForCheck(Event.Join)) || (rebooted && callsForCheck(Event.Reboot));
    return joined || rebooted ? is.changed(now, was.unchecked() || needsCheck) : is;
  }

  private boolean callsForCheck(Event event) {
    return trigger != null && trigger.includes(event);
  }

  private static int triesOf(List<String> nodes, List<KnownNode> known) {
    return known.stream()
        .filter(node -> nodes.contains(node.name()))
        .mapToInt(KnownNode::tries)
        .max()
        .orElse(0);
  }

  private static boolean hasRebooted(KnownNode was, ObservedNode seen) {
    return !was.bootId().isEmpty()
        && !seen.bootId().isEmpty()
        && !was.bootId().equals(seen.bootId());
  }

  private boolean isFree(NodeInfo node) {
    return node.busyWith() == null || plan.whenBusy() == NodesSpec.WhenBusy.Run;
  }

  /**
   * The group from which a node's peers must come, or empty for any. Groups that a template keeps
   * apart may have no link between them.
   */
  private String groupOf(NodeInfo node) {
    String label = plan.nodes().topologyLabel();
    return label != null
            && plan.tests().stream()
                .anyMatch(test -> test.pattern().scopeOrAny() == PatternSpec.Scope.WithinGroup)
        ? node.labels().getOrDefault(label, "")
        : "";
  }

  private Stream<String> within(String group, List<NodeInfo> nodes) {
    return nodes.stream().filter(node -> groupOf(node).equals(group)).map(NodeInfo::name);
  }

  private static List<KnownNode> inOrder(Stream<KnownNode> nodes) {
    return nodes.sorted(comparing(KnownNode::name)).toList();
  }
}
