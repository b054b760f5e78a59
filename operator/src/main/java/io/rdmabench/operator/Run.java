package io.rdmabench.operator;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Pod;
import io.rdmabench.analysis.Conductor;
import io.rdmabench.analysis.Course;
import io.rdmabench.analysis.Next;
import io.rdmabench.analysis.NodeChoice;
import io.rdmabench.analysis.RunState;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.encoding.InvalidInputException;
import io.rdmabench.crds.report.Phase;
import io.rdmabench.crds.run.Ledger;
import io.rdmabench.crds.run.RunRef;
import io.rdmabench.crds.run.RunnerState;
import io.rdmabench.crds.run.Selection;
import io.rdmabench.crds.spec.NodesSpec;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes one benchmark from the queue to its verdict. What it remembers is only a cache: after a
 * restart it goes on from the ledger.
 */
final class Run {
  private final Cluster cluster;
  private final RunObjects objects;
  private final Runners runners;
  private final StatusWriter status;
  private @Nullable Plan plan;
  private @Nullable Selection wanted;
  private @Nullable Ledger ledger;
  private @Nullable Ledger published;
  private @Nullable Verdict verdict;
  private boolean loaded;

  Run(Cluster cluster, RunRef ref) {
    this.cluster = cluster;
    objects = new RunObjects(cluster.client(), ref);
    runners = new Runners(cluster, objects);
    status = new StatusWriter(cluster.client(), ref);
  }

  void advance(RdmaBenchmark benchmark, List<Pod> pods, List<ConfigMap> storedStates) {
    if (!loaded) {
      load(benchmark);
    }
    Map<String, RunnerState> states = runners.states(storedStates);
    boolean cancelled = Boolean.TRUE.equals(benchmark.specOrEmpty().cancel());
    String message = "";
    if (verdict == null && ledger == null) {
      if (cancelled) {
        verdict = Verdict.unmeasured(List.of(), true);
      } else {
        message = leaveQueue(benchmark, requireNonNull(plan)).orElse("");
      }
    }
    if (verdict == null && ledger != null) {
      message = conduct(requireNonNull(plan), pods, states, cancelled);
    }
    List<String> nodes =
        ledger != null ? ledger.selection().nodes() : wanted != null ? wanted.nodes() : List.of();
    status.write(
        benchmark,
        new Statuses(benchmark.statusOrEmpty(), plan, nodes, ledger, states, verdict, Instant.now())
            .status(message, objects.resultsRef()));
  }

  private void load(RdmaBenchmark benchmark) {
    ledger = objects.ledger().orElse(null);
    if (ledger != null) {
      cluster.queue().hold(objects.run().uid(), ledger.selection().nodes());
    }
    try {
      plan = cluster.installation().plan(benchmark.specOrEmpty());
    } catch (InvalidInputException mistakes) {
      verdict = Verdict.invalid(mistakes);
    }
    loaded = true;
  }

  /** Opens the ledger, or says what the run is waiting for. */
  private Optional<String> leaveQueue(RdmaBenchmark benchmark, Plan plan) {
    // While the old choice of nodes is still held up, the nodes need not be listed again.
    Optional<String> obstacle =
        wanted == null
            ? Optional.empty()
            : cluster
                .queue()
                .obstacle(benchmark, wanted.nodes())
                .or(() -> busyNode(plan, requireNonNull(wanted)));
    if (obstacle.isPresent()) {
      return obstacle;
    }
    Set<String> resources = plan.resources().keySet();
    Selection selection =
        NodeChoice.select(
            plan,
            new Nodes(cluster.client()).candidates(node -> cluster.tenants().on(node, resources)));
    wanted = selection;
    obstacle =
        selection.nodes().isEmpty()
            ? Optional.empty()
            : busyNode(plan, selection)
                .or(() -> cluster.queue().admit(benchmark, selection.nodes()));
    if (obstacle.isEmpty()) {
      store(Ledger.open(Instant.now(), NodeChoice.timeout(plan, selection), selection));
    }
    return obstacle;
  }

  private Optional<String> busyNode(Plan plan, Selection selection) {
    Set<String> resources = plan.resources().keySet();
    return selection.nodes().stream()
        .filter(_ -> plan.whenBusy() == NodesSpec.WhenBusy.Wait)
        .flatMap(
            node ->
                cluster.tenants().on(node, resources).stream()
                    .map(pod -> "Waiting for the pod %s to leave %s.".formatted(pod, node)))
        .findFirst();
  }

  private String conduct(
      Plan plan, List<Pod> pods, Map<String, RunnerState> states, boolean cancelled) {
    if (!cancelled) {
      runners.launch(plan, requireNonNull(ledger), pods);
    }
    while (true) {
      Ledger current = requireNonNull(ledger);
      Instant now = Instant.now();
      List<RunState.Trouble> troubles =
          cancelled && current.round() == null
              ? List.of()
              : runners.troubles(plan, current, pods, now);
      var state = new RunState(plan, current, states, troubles, cancelled, now, objects::outcomes);
      switch (Conductor.next(state)) {
        case Next.Advance(Ledger newer) -> store(newer);
        case Next.Wait waiting -> {
          if (current.round() != null && !current.equals(published)) {
            objects.publish(Course.assignments(state));
            published = current;
          }
          return waiting.message();
        }
        case Next.Finish(Verdict reached) -> {
          conclude(plan, current, reached);
          return reached.message();
        }
      }
    }
  }

  private void conclude(Plan plan, Ledger last, Verdict reached) {
    objects.storeFindings(reached.findings());
    if (Boolean.TRUE.equals(plan.nodes().labelVerdict()) && reached.phase() != Phase.Cancelled) {
      new Nodes(cluster.client()).label(last, reached);
    }
    verdict = reached;
  }

  private void store(Ledger newer) {
    objects.store(newer);
    ledger = newer;
  }
}
