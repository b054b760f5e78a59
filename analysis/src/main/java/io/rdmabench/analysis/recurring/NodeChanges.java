package io.rdmabench.analysis.recurring;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.Candidate;
import io.rdmabench.analysis.NodeScope;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.recurring.NodeChangeSpec;
import io.rdmabench.crds.recurring.NodeChangeSpec.Event;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.crds.spec.PatternSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Notices the nodes that join or reboot, and chooses the peers to check them against. */
public final class NodeChanges {
  /**
   * A driver may take this long to install. A node that is still not up then is checked all the
   * same, and fails.
   */
  private static final Duration PATIENCE = Duration.ofMinutes(30);

  private static final int MOST_IN_A_CHECK = 32;

  /** With these, and two for each node that is checked, the peers' own pairs set the median. */
  private static final int FEWEST_PEERS = 4;

  private final NodeChangeSpec trigger;
  private final Plan plan;
  private final NodeScope scope;

  public NodeChanges(NodeChangeSpec trigger, Plan plan) {
    this.trigger = trigger;
    this.plan = plan;
    scope = new NodeScope(plan);
  }

  /** The nodes that are there when a schedule starts to look have not joined. */
  public List<KnownNode> first(List<Sighting> nodes) {
    return inOrder(included(nodes, Set.of()).map(KnownNode::of));
  }

  /** Brings what was known up to date. */
  public List<KnownNode> notice(List<KnownNode> known, List<Sighting> nodes, Instant now) {
    Map<String, KnownNode> before = known.stream().collect(toMap(KnownNode::name, node -> node));
    return inOrder(
        included(nodes, before.keySet())
            .map(
                seen ->
                    notice(before.get(seen.node().name()), seen, now)
                        .up(scope.isUp(seen.node()), now)));
  }

  private Stream<Sighting> included(List<Sighting> nodes, Set<String> before) {
    Set<String> names = scope.included(nodes.stream().map(Sighting::node).toList(), before);
    return nodes.stream().filter(seen -> names.contains(seen.node().name()));
  }

  /** The unchecked nodes that could be checked now, if they had peers. */
  public List<Candidate> due(List<KnownNode> known, Map<String, Candidate> nodes, Instant now) {
    return known.stream()
        .filter(
            node ->
                node.unchecked()
                    && !now.isBefore(
                        requireNonNullElseGet(
                                node.upSince(),
                                () -> requireNonNull(node.changedAt()).plus(PATIENCE))
                            .plus(trigger.delay())))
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
  public Optional<NodeCheck> next(
      List<Candidate> due,
      List<KnownNode> known,
      Map<String, Candidate> nodes,
      Map<String, Instant> passedAt) {
    List<Candidate> proven =
        known.stream()
            .filter(
                node ->
                    !node.unchecked()
                        && passedAt.containsKey(node.name())
                        && !passedAt
                            .get(node.name())
                            .isBefore(requireNonNullElse(node.changedAt(), Instant.EPOCH)))
            .map(node -> requireNonNull(nodes.get(node.name())))
            .filter(node -> scope.isUp(node) && !node.cordoned() && isFree(node))
            .toList();
    boolean needsPeers =
        plan.tests().stream().anyMatch(test -> test.pattern().type() != PatternSpec.Type.Loopback);
    return due.stream()
        .map(this::reach)
        .distinct()
        .map(
            reach -> {
              List<String> checked = within(reach, due, MOST_IN_A_CHECK);
              return new NodeCheck(
                  checked,
                  within(
                      reach, proven, needsPeers ? Math.max(FEWEST_PEERS, 2 * checked.size()) : 0));
            })
        .filter(check -> !needsPeers || check.all().size() > 1)
        .findFirst();
  }

  private KnownNode notice(@Nullable KnownNode was, Sighting seen, Instant now) {
    if (was == null || !was.uid().equals(seen.uid())) {
      return requireNonNullElse(was, KnownNode.of(seen))
          .as(seen)
          .changed(
              now,
              trigger.includes(Event.Join)
                  || (was != null && hasRebooted(was, seen) && trigger.includes(Event.Reboot)));
    }
    return hasRebooted(was, seen)
        ? was.as(seen).changed(now, trigger.includes(Event.Reboot))
        : was.as(seen);
  }

  private static boolean hasRebooted(KnownNode was, Sighting seen) {
    return !was.bootId().isEmpty()
        && !seen.bootId().isEmpty()
        && !was.bootId().equals(seen.bootId());
  }

  private boolean isFree(Candidate node) {
    return node.busyWith() == null || plan.whenBusy() == NodesSpec.WhenBusy.Run;
  }

  /** Groups that a template keeps apart may have no link between them. */
  private String reach(Candidate node) {
    String label = plan.nodes().topologyLabel();
    return label != null
            && plan.tests().stream()
                .anyMatch(test -> test.pattern().scopeOrAny() == PatternSpec.Scope.WithinGroup)
        ? node.labels().getOrDefault(label, "")
        : "";
  }

  private List<String> within(String reach, List<Candidate> nodes, int most) {
    return nodes.stream()
        .filter(node -> reach(node).equals(reach))
        .limit(most)
        .map(Candidate::name)
        .toList();
  }

  private static List<KnownNode> inOrder(Stream<KnownNode> nodes) {
    return nodes.sorted(comparing(KnownNode::name)).toList();
  }
}
