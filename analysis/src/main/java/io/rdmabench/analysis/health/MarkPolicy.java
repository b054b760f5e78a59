package io.rdmabench.analysis.health;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.model.finding.Words;
import io.rdmabench.model.store.NodeMarks;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides the taints and the condition of each node. */
public record MarkPolicy(HealthSettings settings, Instant now) {
  /** How long a node that registered with our taint keeps it while its device plugin is not up. */
  private static final Duration MAX_WAIT_FOR_PLUGIN = Duration.ofMinutes(15);

  /**
   * A node as it is now.
   *
   * @param taints the keys of ours that it has
   * @param hasRdma whether it offers an RDMA resource, or did
   */
  public record Seen(
      String name, Instant createdAt, NodeHealth health, Set<String> taints, boolean hasRdma) {}

  /**
   * What the schedule for new nodes knows.
   *
   * @param ready the nodes that have joined, and whose driver and device plugin are up
   * @param waitsFor the schedule's message
   */
  public record Newcomers(Set<String> ready, String waitsFor) {
    public static final Newcomers NONE = new Newcomers(Set.of(), "");
  }

  /** The status is True, False or Unknown. */
  public record Condition(String status, String reason, String message) {}

  /**
   * What a node should have.
   *
   * @param isOverLimit whether it lacks its taint only because too many others have one
   */
  public record Marks(
      NodeHealth health, Set<String> taints, @Nullable Condition condition, boolean isOverLimit) {}

  /** By node. If the newcomers are not known yet, no hold begins, and only a pass ends one. */
  public Map<String, Marks> decide(List<Seen> seen, @Nullable Newcomers newcomers) {
    List<Seen> nodes = seen.stream().map(this::withLifted).toList();
    long limit =
        Math.max(
            1, nodes.stream().filter(Seen::hasRdma).count() * settings.maxTaintedPercent() / 100);
    List<Seen> faulty =
        nodes.stream()
            .filter(
                node ->
                    settings.taint()
                        && !node.health().faults().isEmpty()
                        && !node.health().lifted().contains(NodeMarks.FAULTY_TAINT))
            .sorted(
                comparing((Seen node) -> !node.taints().contains(NodeMarks.FAULTY_TAINT))
                    .thenComparing(node -> node.health().faults().getLast().foundAt())
                    .thenComparing(Seen::name, Words.NATURAL_ORDER))
            .toList();
    // A taint that is there stays, even if the cluster has shrunk since.
    Set<String> overLimit =
        faulty.stream()
            .skip(limit)
            .filter(node -> !node.taints().contains(NodeMarks.FAULTY_TAINT))
            .map(Seen::name)
            .collect(toSet());
    Set<String> tainted =
        faulty.stream().map(Seen::name).filter(not(overLimit::contains)).collect(toSet());
    return nodes.stream()
        .collect(
            toMap(
                Seen::name,
                node ->
                    marksOf(
                        node,
                        tainted.contains(node.name()),
                        overLimit.contains(node.name()),
                        newcomers)));
  }

  /** Whoever removes a taint by hand has decided that the node may take jobs. */
  private Seen withLifted(Seen node) {
    NodeHealth was = node.health();
    var lifted = new HashSet<>(was.lifted());
    was.taints().stream().filter(not(node.taints()::contains)).forEach(lifted::add);
    NodeHealth health = was.withTaints(was.taints(), settings.setsTaints() ? lifted : Set.of());
    return new Seen(node.name(), node.createdAt(), health, node.taints(), node.hasRdma());
  }

  private Marks marksOf(
      Seen node, boolean isFaulty, boolean isOverLimit, @Nullable Newcomers newcomers) {
    NodeHealth was = node.health();
    var own = new HashSet<String>();
    if (isFaulty) {
      own.add(NodeMarks.FAULTY_TAINT);
    }
    if (mayHold(node)
        && (newcomers == null
            ? was.taints().contains(NodeMarks.UNCHECKED_TAINT)
            : newcomers.ready().contains(node.name()))) {
      own.add(NodeMarks.UNCHECKED_TAINT);
    }
    var taints = new HashSet<>(own);
    node.taints().stream()
        .filter(key -> !settings.setsTaints() || staysAsFound(node, key))
        .forEach(taints::add);
    Condition condition;
    if (!was.faults().isEmpty()) {
      condition = faultCondition(was.faults(), isOverLimit);
    } else if (settings.holdNewNodes() && taints.contains(NodeMarks.UNCHECKED_TAINT)) {
      condition = holdCondition(own.contains(NodeMarks.UNCHECKED_TAINT), newcomers);
    } else {
      condition = plainCondition(was);
    }
    return new Marks(was.withTaints(own, was.lifted()), taints, condition, isOverLimit);
  }

  private boolean mayHold(Seen node) {
    return settings.holdNewNodes()
        && !node.health().hasPassed()
        && !node.health().lifted().contains(NodeMarks.UNCHECKED_TAINT);
  }

  /** A taint that someone else has set is theirs, except that a node may register as unchecked. */
  private boolean staysAsFound(Seen node, String key) {
    return !node.health().taints().contains(key)
        && (key.equals(NodeMarks.FAULTY_TAINT)
            || !settings.holdNewNodes()
            || (mayHold(node) && now.isBefore(node.createdAt().plus(MAX_WAIT_FOR_PLUGIN))));
  }

  private static @Nullable Condition plainCondition(NodeHealth health) {
    if (health.doubt() != null) {
      return new Condition("Unknown", "NotPassed", health.doubt());
    }
    return health.hasPassed()
        ? new Condition("False", "Passed", "It has passed a benchmark, and has failed none since.")
        : null;
  }

  private Condition faultCondition(List<ProvedFault> faults, boolean isOverLimit) {
    ProvedFault newest = faults.getFirst();
    return new Condition(
        "True",
        newest.reason(),
        "%s%s%s After the repair, run: kubectl rdmabench rerun %s --failed"
            .formatted(
                newest.message(),
                faults.size() == 1 ? "" : " (And %d more.)".formatted(faults.size() - 1),
                isOverLimit
                    ? " It is not tainted, since that would exceed the chart's nodeHealth.maxTaintedPercent of %d."
                        .formatted(settings.maxTaintedPercent())
                    : "",
                newest.run()));
  }

  private static Condition holdCondition(boolean isReady, @Nullable Newcomers newcomers) {
    String why =
        isReady
            ? (newcomers == null ? Newcomers.NONE : newcomers).waitsFor()
            : "It does not offer its RDMA resource yet. Its driver and its device plugin must"
                + " tolerate that taint.";
    return new Condition(
        "Unknown",
        "AwaitingCheck",
        "The taint %s keeps new jobs off until it has passed a benchmark. %s"
            .formatted(NodeMarks.UNCHECKED_TAINT, why)
            .strip());
  }
}
