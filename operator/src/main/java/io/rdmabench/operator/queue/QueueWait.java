package io.rdmabench.operator.queue;

import static java.util.Objects.requireNonNull;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.select.NodeSelection;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.operator.Cluster;
import io.rdmabench.operator.nodes.ClusterNodes;
import io.rdmabench.operator.store.KnownNodeStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One benchmark's wait for its nodes. */
public final class QueueWait {
  /** Listing the nodes is dear, but a node that is waited for may go down and never become free. */
  private static final Duration CHOICE_LIFETIME = Duration.ofSeconds(10);

  private final Cluster cluster;
  private @Nullable Selection selection;
  private Instant chosenAt = Instant.EPOCH;

  public QueueWait(Cluster cluster) {
    this.cluster = cluster;
  }

  /** Takes the nodes, as they are now, or says what it is waiting for. */
  public Optional<String> request(RdmaBenchmark benchmark, Plan plan) {
    return obstacleToLastChoice(benchmark, plan).or(() -> chooseAndAsk(benchmark, plan));
  }

  /** The nodes that were last chosen. */
  public Selection selection() {
    return requireNonNull(selection);
  }

  public List<String> wantedNodes() {
    return selection == null ? List.of() : selection.nodes();
  }

  private Optional<String> obstacleToLastChoice(RdmaBenchmark benchmark, Plan plan) {
    if (selection == null) {
      return Optional.empty();
    }
    Optional<String> ahead = cluster.queue().benchmarkAhead(benchmark, wantedNodes());
    return ahead.isPresent() || cluster.clock().instant().isAfter(chosenAt.plus(CHOICE_LIFETIME))
        ? ahead
        : busyNode(plan).or(() -> cluster.queue().lingeringRunner(wantedNodes()));
  }

  private Optional<String> chooseAndAsk(RdmaBenchmark benchmark, Plan plan) {
    selection =
        KnownNodeStore.withKnownRdmaNodes(
            cluster,
            benchmark,
            NodeSelection.select(
                plan, new ClusterNodes(cluster.client()).candidates(cluster.tenants(), plan)));
    chosenAt = cluster.clock().instant();
    if (wantedNodes().isEmpty()) {
      return Optional.empty();
    }
    return cluster
        .queue()
        .benchmarkAhead(benchmark, wantedNodes())
        .or(() -> busyNode(plan))
        .or(() -> cluster.queue().admit(benchmark, wantedNodes()));
  }

  private Optional<String> busyNode(Plan plan) {
    if (plan.whenBusy() != NodesSpec.WhenBusy.Wait) {
      return Optional.empty();
    }
    Set<String> resources = plan.resources().keySet();
    return wantedNodes().stream()
        .flatMap(
            node ->
                cluster.tenants().busyPodOn(node, resources).stream()
                    .map(pod -> "Waiting for the pod %s to leave %s.".formatted(pod, node)))
        .findFirst();
  }
}
