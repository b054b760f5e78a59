package io.rdmabench.operator;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.analysis.Conductor;
import io.rdmabench.analysis.Course;
import io.rdmabench.analysis.Next;
import io.rdmabench.analysis.NodeChoice;
import io.rdmabench.analysis.RunState;
import io.rdmabench.analysis.findings.Reason;
import io.rdmabench.analysis.findings.Subject;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.encoding.InvalidInputException;
import io.rdmabench.crds.report.Finding;
import io.rdmabench.crds.report.Phase;
import io.rdmabench.crds.run.Ledger;
import io.rdmabench.crds.run.RunRef;
import io.rdmabench.crds.run.Selection;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Takes one benchmark from the queue to its verdict. What it remembers is only a cache: after a
 * restart it goes on from the ledger.
 */
final class Run {
  private static final Logger LOG = Logger.getLogger(Run.class);

  /** How long a fault that is not the API server's absence may last before it ends the run. */
  private static final Duration FAULT_PATIENCE = Duration.ofSeconds(5);

  private final Cluster cluster;
  private final RunObjects objects;
  private final Admission admission;
  private final Runners runners;
  private final StatusWriter status;
  private @Nullable Plan plan;
  private @Nullable Ledger ledger;
  private @Nullable Ledger published;
  private @Nullable Verdict verdict;
  private @Nullable Instant faultySince;
  private boolean loaded;

  Run(Cluster cluster, RunRef ref) {
    this.cluster = cluster;
    objects = new RunObjects(cluster.client(), ref);
    admission = new Admission(cluster);
    runners = new Runners(cluster, objects);
    status = new StatusWriter(cluster.client(), ref);
  }

  void advance(RdmaBenchmark benchmark, List<Pod> pods, List<ConfigMap> storedStates) {
    String message = "";
    try {
      if (verdict == null) {
        message = step(benchmark, pods, storedStates);
      }
      faultySince = null;
    } catch (RuntimeException fault) {
      if (fault instanceof KubernetesClientException failed && !RunObjects.isRefusal(failed)) {
        throw fault;
      }
      bear(fault);
      if (verdict == null) {
        return;
      }
    }
    List<String> nodes = ledger != null ? ledger.selection().nodes() : admission.wantedNodes();
    status.write(
        benchmark,
        new Statuses(
                benchmark.statusOrEmpty(),
                plan,
                nodes,
                ledger,
                runners.states(),
                verdict,
                Instant.now())
            .status(message, objects.resultsRef()));
  }

  /** Goes as far as it can, and says what it is waiting for. */
  private String step(RdmaBenchmark benchmark, List<Pod> pods, List<ConfigMap> storedStates) {
    if (!loaded) {
      load(benchmark);
    }
    runners.read(storedStates);
    if (plan == null) {
      return "";
    }
    boolean cancelled = Boolean.TRUE.equals(benchmark.specOrEmpty().cancel());
    if (ledger == null && cancelled) {
      verdict = Verdict.unmeasured(List.of(), true);
      return "";
    }
    if (ledger == null) {
      Optional<String> obstacle = admission.request(benchmark, plan);
      if (obstacle.isPresent()) {
        return obstacle.get();
      }
      Selection selection = admission.selection();
      store(Ledger.open(Instant.now(), NodeChoice.timeout(plan, selection), selection));
    }
    return conduct(plan, pods, cancelled);
  }

  /** A run that tried for ever would hold its nodes and the queue, and tell nobody why. */
  private void bear(RuntimeException fault) {
    Instant now = Instant.now();
    if (faultySince == null) {
      faultySince = now;
      LOG.warnf(fault, "%s is held up", objects.run().benchmark());
    } else if (now.isAfter(faultySince.plus(FAULT_PATIENCE))) {
      Finding why =
          Reason.Aborted.about(
              Subject.RUN,
              "The operator could not go on: "
                  + requireNonNullElse(fault.getMessage(), fault.toString())
                      .lines()
                      .findFirst()
                      .orElse(""),
              "Its log has the details: kubectl logs --namespace %s deployment/rdmabench-operator"
                  .formatted(objects.run().namespace()));
      verdict = Verdict.unmeasured(List.of(why), false);
    }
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

  private String conduct(Plan plan, List<Pod> pods, boolean cancelled) {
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
      var state =
          new RunState(
              plan, current, runners.states(), troubles, cancelled, now, objects::outcomes);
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
