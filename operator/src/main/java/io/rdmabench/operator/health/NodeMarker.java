package io.rdmabench.operator.health;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.analysis.health.HealthUpdate;
import io.rdmabench.analysis.health.MarkPolicy;
import io.rdmabench.analysis.health.NodeHealth;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.run.RunState;
import io.rdmabench.analysis.select.NodeInfo;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.store.NodeMarks;
import io.rdmabench.operator.config.OperatorConfig;
import io.rdmabench.operator.kube.ApiCalls;
import io.rdmabench.operator.kube.EventRecorder;
import io.rdmabench.operator.nodes.NodeInformer;
import jakarta.inject.Singleton;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Brings the condition and the taints of all nodes in line with their records. */
@Singleton
public final class NodeMarker {
  private static final int MAX_ATTEMPTS = 5;

  /** How often a node that stays held says so again. Kubernetes keeps an event for an hour. */
  private static final Duration REMINDER_INTERVAL = Duration.ofMinutes(30);

  private final OperatorConfig config;
  private final KubernetesClient client;
  private final NodeInformer informer;
  private final InstantSource clock;
  private final EventRecorder events;
  private final Map<String, Instant> remindedAt = new HashMap<>();
  private MarkPolicy.@Nullable Newcomers newcomers;

  public NodeMarker(
      OperatorConfig config, KubernetesClient client, NodeInformer informer, InstantSource clock) {
    this.config = config;
    this.client = client;
    this.informer = informer;
    this.clock = clock;
    events = new EventRecorder(client, clock);
  }

  /** Applies a run's verdict to the nodes that it had, unless they were replaced since. */
  public synchronized void record(
      String run, RunState state, Verdict verdict, List<NodeSummary> summaries) {
    if (!config.nodeHealth().keepsCondition() || state.checkpoint().participants().isEmpty()) {
      return;
    }
    var update =
        new HealthUpdate(run, clock.instant(), state.plan(), verdict, state.hosts(), summaries);
    Map<String, String> uids = state.checkpoint().selection().uids();
    for (int attempt = 1; ; attempt++) {
      List<MarkedNode> nodes = informer.listAfresh().stream().map(MarkedNode::new).toList();
      Map<String, NodeHealth> known =
          nodes.stream()
              .filter(each -> each.node().getMetadata().getUid().equals(uids.get(each.name())))
              .collect(toMap(MarkedNode::name, MarkedNode::health));
      List<KubernetesClientException> conflicts = mark(nodes, update.applyTo(known));
      if (conflicts.isEmpty()) {
        return;
      } else if (attempt == MAX_ATTEMPTS) {
        throw conflicts.getFirst();
      }
    }
  }

  /**
   * Holds and releases new nodes, and mends what has changed. A conflict waits for the next call.
   */
  public synchronized void advance(MarkPolicy.@Nullable Newcomers current) {
    newcomers = current;
    informer
        .list()
        .ifPresent(nodes -> mark(nodes.stream().map(MarkedNode::new).toList(), Map.of()));
  }

  private List<KubernetesClientException> mark(
      List<MarkedNode> nodes, Map<String, NodeHealth> newer) {
    Instant now = clock.instant();
    Set<String> resources = config.plan(BenchmarkSpec.EMPTY).resources().keySet();
    var seen = new ArrayList<MarkPolicy.Seen>();
    for (MarkedNode each : nodes) {
      NodeHealth health = newer.containsKey(each.name()) ? newer.get(each.name()) : each.health();
      Map<String, Long> offered = NodeInfo.extendedResources(each.node().getStatus().getCapacity());
      boolean hasRdma =
          !health.equals(NodeHealth.UNKNOWN)
              || resources.stream().anyMatch(name -> offered.getOrDefault(name, 0L) > 0);
      seen.add(
          new MarkPolicy.Seen(
              each.name(),
              Instant.parse(each.node().getMetadata().getCreationTimestamp()),
              health,
              each.taints(),
              hasRdma));
    }
    Map<String, MarkPolicy.Marks> wanted =
        new MarkPolicy(config.nodeHealth(), now).decide(seen, newcomers);
    remindOfHolds(nodes, now);
    return ApiCalls.mapEach(
            nodes.stream()
                .filter(each -> !each.has(requireNonNull(wanted.get(each.name()))))
                .toList(),
            each -> write(each, requireNonNull(wanted.get(each.name())), now))
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }

  /** Returns the conflict, if the node has changed since it was read. */
  private Optional<KubernetesClientException> write(
      MarkedNode node, MarkPolicy.Marks wanted, Instant now) {
    try {
      ApiCalls.ignoring(HttpURLConnection.HTTP_NOT_FOUND, () -> node.write(client, wanted, now));
    } catch (KubernetesClientException e) {
      if (e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
        throw e;
      }
      return Optional.of(e);
    }
    announce(node, wanted);
    return Optional.empty();
  }

  private void announce(MarkedNode before, MarkPolicy.Marks now) {
    MarkPolicy.Condition condition = now.condition();
    if (condition != null
        && condition.status().equals("True")
        && !condition.equals(before.condition())) {
      events.warning(
          before.node(),
          now.isOverLimit() ? "TaintLimitReached" : NodeMarks.CONDITION,
          condition.message());
    }
    for (String key : NodeMarks.TAINTS) {
      boolean has = now.taints().contains(key);
      if (has != before.taints().contains(key)) {
        events.normal(
            before.node(),
            has ? "Tainted" : "TaintRemoved",
            "%s the taint %s.".formatted(has ? "Set" : "Removed", key));
      }
    }
  }

  private void remindOfHolds(List<MarkedNode> nodes, Instant now) {
    List<MarkedNode> held =
        nodes.stream()
            .filter(each -> each.health().taints().contains(NodeMarks.UNCHECKED_TAINT))
            .toList();
    remindedAt.keySet().retainAll(held.stream().map(MarkedNode::name).collect(toSet()));
    for (MarkedNode each : held) {
      MarkPolicy.Condition why = each.condition();
      if (why != null
          && !now.isBefore(
              remindedAt.computeIfAbsent(each.name(), _ -> now).plus(REMINDER_INTERVAL))) {
        events.warning(each.node(), "StillHeld", why.message());
        remindedAt.put(each.name(), now);
      }
    }
  }
}
