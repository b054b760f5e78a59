package io.rdmabench.operator.queue;

import static java.util.Objects.requireNonNull;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.select.NodeSelection;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.operator.nodes.ClusterNodes;
import io.rdmabench.operator.store.ChartNamespace;
import io.rdmabench.operator.store.KnownNodeStore;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One benchmark's wait for its nodes. */
public final class QueueWait {
  /** Listing the nodes is slow. But it must be repeated, since an awaited node may go down. */
  private static final Duration SELECTION_LIFETIME = Duration.ofSeconds(10);

  private final RunQueue queue;
  private final ClusterNodes nodes;
  private final ChartNamespace namespace;
  private final InstantSource clock;
  private @Nullable Selection selection;
  private Instant selectedAt = Instant.EPOCH;

  public QueueWait(
      RunQueue queue, ClusterNodes nodes, ChartNamespace namespace, InstantSource clock) {
    this.queue = queue;
    this.nodes = nodes;
    this.namespace = namespace;
    this.clock = clock;
  }

  /** Selects the nodes afresh and takes them, or returns what the benchmark is waiting for. */
  public Optional<String> request(RdmaBenchmark benchmark, Plan plan) {
    return obstacleToLastSelection(benchmark, plan).or(() -> selectAndAdmit(benchmark, plan));
  }

  /** The nodes that were last selected. */
  public Selection selection() {
    return requireNonNull(selection);
  }

  public List<String> wantedNodes() {
    return selection == null ? List.of() : selection.nodes();
  }

  private Optional<String> obstacleToLastSelection(RdmaBenchmark benchmark, Plan plan) {
    if (selection == null) {
      return Optional.empty();
    }
    Optional<String> ahead = queue.benchmarkAhead(benchmark, wantedNodes());
    return ahead.isPresent() || clock.instant().isAfter(selectedAt.plus(SELECTION_LIFETIME))
        ? ahead
        : busyNode(plan).or(() -> queue.lingeringRunner(wantedNodes()));
  }

  private Optional<String> selectAndAdmit(RdmaBenchmark benchmark, Plan plan) {
    Selection selected = NodeSelection.select(plan, nodes.list(plan));
    selection = KnownNodeStore.withKnownRdmaNodes(namespace, benchmark, selected);
    selectedAt = clock.instant();
    if (wantedNodes().isEmpty()) {
      return Optional.empty();
    }
    return queue
        .benchmarkAhead(benchmark, wantedNodes())
        .or(() -> busyNode(plan))
        .or(() -> queue.admit(benchmark, wantedNodes()));
  }

  private Optional<String> busyNode(Plan plan) {
    if (plan.whenBusy() == NodesSpec.WhenBusy.Wait) {
      Set<String> resources = plan.resources().keySet();
      for (String node : wantedNodes()) {
        Optional<String> pod = nodes.devicePods().busyPodOn(node, resources);
        if (pod.isPresent()) {
          return Optional.of("Waiting for the pod %s to leave %s.".formatted(pod.get(), node));
        }
      }
    }
    return Optional.empty();
  }
}
