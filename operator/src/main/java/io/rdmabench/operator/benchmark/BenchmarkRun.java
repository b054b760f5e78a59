package io.rdmabench.operator.benchmark;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.run.Action;
import io.rdmabench.analysis.run.NodeSummaries;
import io.rdmabench.analysis.run.RoundPlanner;
import io.rdmabench.analysis.run.RunState;
import io.rdmabench.analysis.run.RunStateMachine;
import io.rdmabench.analysis.select.NodeSelection;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.operator.Cluster;
import io.rdmabench.operator.nodes.ClusterNodes;
import io.rdmabench.operator.pods.PodRunners;
import io.rdmabench.operator.pods.RunnerLogs;
import io.rdmabench.operator.queue.QueueWait;
import io.rdmabench.operator.status.StatusBuilder;
import io.rdmabench.operator.status.StatusWriter;
import io.rdmabench.operator.store.ConfigMapRunStore;
import io.rdmabench.operator.store.RunObjects;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Takes one benchmark from the queue to its verdict. What it remembers is only a cache: after a
 * restart it goes on from the ledger.
 */
final class BenchmarkRun {
  private static final Logger LOG = Logger.getLogger(BenchmarkRun.class);

  /**
   * How long a fault may last before it ends the run. An API server refuses all for its first
   * seconds.
   */
  private static final Duration FAULT_TIMEOUT = Duration.ofSeconds(20);

  /** A run that has not been admitted has no timeout yet. */
  private static final Duration TIMEOUT_IN_QUEUE = Duration.ofMinutes(5);

  /** Passes come each second, so after a longer silence anything may have happened. */
  private static final Duration MAX_BLINK = Duration.ofSeconds(10);

  private final Cluster cluster;
  private final InstantSource clock;
  private final RunObjects objects;
  private final ConfigMapRunStore ledgers;
  private final QueueWait admission;
  private final PodRunners runners;
  private final StatusWriter status;
  private @Nullable Plan plan;
  private @Nullable RunCheckpoint ledger;
  private @Nullable RunCheckpoint published;
  private @Nullable Verdict verdict;
  private @Nullable Instant faultySince;
  private Instant watchedSince;
  private Instant lastPassEnd;
  private boolean loaded;
  private boolean logsKept;

  BenchmarkRun(Cluster cluster, RunRef ref) {
    this.cluster = cluster;
    clock = cluster.clock();
    watchedSince = clock.instant();
    lastPassEnd = watchedSince;
    objects = new RunObjects(cluster.client(), ref);
    ledgers = new ConfigMapRunStore(cluster, ref);
    admission = new QueueWait(cluster);
    runners = new PodRunners(cluster, objects);
    status = new StatusWriter(cluster, ref);
  }

  /**
   * Comes before all that may be slow or fail, so that a benchmark without a phase always means
   * that no operator acts.
   */
  void acknowledge(RdmaBenchmark benchmark) {
    say(
        benchmark,
        cluster.tenants().hasSynced()
            ? "Choosing its nodes."
            : "Waiting for the operator to list the cluster's pods.");
  }

  void advance(RdmaBenchmark benchmark, List<Pod> pods, List<ConfigMap> storedStates) {
    if (ledger != null && clock.instant().isAfter(lastPassEnd.plus(MAX_BLINK))) {
      if (!objects.isOpen()) {
        return;
      }
      loaded = false;
      watchedSince = clock.instant();
    }
    pass(benchmark, pods, storedStates);
    lastPassEnd = clock.instant();
  }

  private void pass(RdmaBenchmark benchmark, List<Pod> pods, List<ConfigMap> storedStates) {
    String message = "";
    try {
      if (verdict == null) {
        message = step(benchmark, pods, storedStates);
      }
      faultySince = null;
    } catch (RuntimeException fault) {
      if (fault instanceof KubernetesClientException failed && !RunObjects.isRefusal(failed)) {
        outlast(failed, benchmark);
      } else {
        bear(fault, /* isOutOfTime= */ true);
      }
      if (verdict == null) {
        return;
      }
    }
    if (verdict != null && !logsKept) {
      keepLogs(pods, verdict);
    }
    say(benchmark, message);
  }

  private void say(RdmaBenchmark benchmark, String message) {
    List<String> nodes = ledger != null ? ledger.selection().nodes() : admission.wantedNodes();
    status.write(
        benchmark,
        new StatusBuilder(
                benchmark.statusOrEmpty(),
                plan,
                nodes,
                ledger,
                runners.states(),
                verdict,
                clock.instant())
            .status(message, objects.resultsRef()));
  }

  /** Goes as far as it can, and says what it is waiting for. */
  private String step(RdmaBenchmark benchmark, List<Pod> pods, List<ConfigMap> storedStates) {
    if (!loaded) {
      load(benchmark);
    }
    runners.read(storedStates);
    if (plan == null || verdict != null) {
      return "";
    }
    boolean cancelled = isCancelled(benchmark);
    if (ledger == null && cancelled) {
      verdict = Verdict.unmeasured(List.of(), true);
      return "";
    }
    if (ledger == null) {
      Optional<String> obstacle = admission.request(benchmark, plan);
      if (obstacle.isPresent()) {
        return obstacle.get();
      }
      try {
        // What is offered may have changed while it was queued.
        new StorageAccessCheck(cluster.client(), objects.run().namespace()).check(plan);
      } catch (InvalidInputException mistakes) {
        verdict = Verdict.invalid(mistakes);
        return "";
      }
      Selection selection = admission.selection();
      store(
          RunCheckpoint.start(clock.instant(), NodeSelection.timeout(plan, selection), selection));
    }
    return conduct(benchmark, plan, pods, cancelled);
  }

  /** Throws it again for another try, unless the run has had its time. */
  private void outlast(KubernetesClientException failure, RdmaBenchmark benchmark) {
    if (!RunObjects.isServerError(failure)) {
      throw failure;
    }
    Instant deadline =
        ledger != null
            ? ledger.deadline()
            : requireNonNullElseGet(faultySince, clock::instant).plus(TIMEOUT_IN_QUEUE);
    bear(failure, isCancelled(benchmark) || clock.instant().isAfter(deadline));
    if (verdict == null) {
      // Until the ledger has been read, the phase is not known.
      if (plan != null) {
        say(benchmark, "Held up by the API server: " + failure.getStatus().getMessage());
      }
      throw failure;
    }
  }

  /** A run that tried for ever would hold its nodes and the queue, and tell nobody why. */
  private void bear(RuntimeException fault, boolean isOutOfTime) {
    Instant now = clock.instant();
    if (faultySince == null) {
      faultySince = now;
      LOG.warnf(fault, "%s is held up", objects.run().benchmark());
    } else if (isOutOfTime && now.isAfter(faultySince.plus(FAULT_TIMEOUT))) {
      verdict = Verdict.unmeasured(List.of(aborted("go on", fault)), false);
    }
  }

  private Finding aborted(String task, RuntimeException fault) {
    return Reason.Aborted.about(
        Subject.RUN,
        "The operator could not %s: %s"
            .formatted(
                task,
                requireNonNullElse(fault.getMessage(), fault.toString())
                    .lines()
                    .findFirst()
                    .orElse("")),
        "Its log has the details: kubectl logs --namespace %s deployment/rdmabench-operator"
            .formatted(objects.run().namespace()));
  }

  private static boolean isCancelled(RdmaBenchmark benchmark) {
    return Boolean.TRUE.equals(benchmark.specOrEmpty().cancel());
  }

  private void load(RdmaBenchmark benchmark) {
    ledger = ledgers.read().orElse(null);
    try {
      if (ledger != null) {
        resume(benchmark, ledger);
      } else {
        check(benchmark);
      }
    } catch (InvalidInputException mistakes) {
      verdict = Verdict.invalid(mistakes);
    }
    loaded = true;
  }

  /**
   * The ledger holds the number of a round, not its pairs. Another version may plan other pairs or
   * tests under that number, and would then judge what the runners never measured.
   */
  private void resume(RdmaBenchmark benchmark, RunCheckpoint stored) {
    cluster.queue().hold(objects.run().uid(), stored.selection().nodes());
    if (ledgers.isOfThisVersion()) {
      plan = Planner.plan(benchmark.specOrEmpty().withoutTtl(), ledgers.policy());
      return;
    }
    Finding upgraded =
        Reason.Aborted.about(
            Subject.RUN,
            "The operator changed to version %s during the run, and cannot finish what another began."
                .formatted(cluster.version()),
            "What was measured is kept. Run it again: kubectl rdmabench rerun "
                + objects.run().benchmark());
    verdict = Verdict.unmeasured(List.of(upgraded), isCancelled(benchmark));
  }

  private void check(RdmaBenchmark queued) {
    Plan checked = cluster.plan(queued.specOrEmpty());
    new StorageAccessCheck(cluster.client(), objects.run().namespace()).check(checked);
    verdict =
        new BaselineComparison(cluster, queued)
            .refusal()
            .map(why -> Verdict.unmeasured(List.of(why), false))
            .orElse(null);
    plan = checked;
  }

  private String conduct(RdmaBenchmark benchmark, Plan plan, List<Pod> pods, boolean cancelled) {
    while (true) {
      RunCheckpoint current = requireNonNull(ledger);
      if (!cancelled) {
        runners.launch(plan, current, pods);
      }
      Instant now = clock.instant();
      List<RunState.RunnerProblem> troubles =
          cancelled && current.round() == null
              ? List.of()
              : runners.troubles(plan, current, pods, now);
      var state =
          new RunState(
              plan,
              current,
              runners.states(),
              troubles,
              cancelled,
              now,
              watchedSince,
              runners.podsCreatedAt(),
              objects.stored()::outcomes,
              runners.storage(plan, current, pods));
      switch (RunStateMachine.next(state)) {
        case Action.Advance(RunCheckpoint newer) -> store(newer);
        case Action.Wait waiting -> {
          if (current.round() != null && !current.equals(published)) {
            objects.publish(RoundPlanner.assignments(state));
            published = current;
          }
          return waiting.message();
        }
        case Action.Finish(Verdict reached) -> {
          conclude(state, new BaselineComparison(cluster, benchmark).amend(reached, state));
          return reached.message();
        }
      }
    }
  }

  private void conclude(RunState state, Verdict judged) {
    List<NodeSummary> nodes =
        NodeSummaries.of(state.plan(), state.ledger(), judged, state.outcomes().get());
    Verdict reached =
        Boolean.TRUE.equals(state.plan().nodes().labelVerdict())
                && judged.phase() != Phase.Cancelled
            ? label(nodes, state.ledger(), judged)
            : judged;
    objects.storeAll(Role.FINDINGS, reached.findings());
    objects.storeAll(Role.MARKS, reached.results().thresholds());
    objects.storeAll(Role.GRADES, reached.results().grades().toList());
    objects.storeAll(Role.DIGEST, nodes);
    verdict = reached.withoutResults();
  }

  /** Labels that cannot be written spoil a pass, since old ones may stand, but no other verdict. */
  private Verdict label(List<NodeSummary> nodes, RunCheckpoint ended, Verdict judged) {
    try {
      new ClusterNodes(cluster.client())
          .label(
              nodes,
              node -> judged.phase() == Phase.Failed && !ended.excludedNodes().contains(node));
      return judged;
    } catch (KubernetesClientException e) {
      if (!RunObjects.isRefusal(e)) {
        throw e;
      }
      LOG.warnf(e, "%s could not label its nodes", objects.run().benchmark());
      return judged.with(List.of(aborted("label the nodes", e)));
    }
  }

  /**
   * Before the verdict is written, so that whoever sees it finds them. It does not depend on them.
   */
  private void keepLogs(List<Pod> pods, Verdict reached) {
    try {
      RunnerLogs.keep(objects, clock, pods, runners.earlyLogs(), reached.findings());
    } catch (KubernetesClientException e) {
      LOG.warnf("The logs of %s could not be kept: %s", objects.run().benchmark(), e.getMessage());
    }
    logsKept = true;
  }

  private void store(RunCheckpoint newer) {
    // If the write fails, what is stored is not known.
    loaded = false;
    ledgers.write(newer, requireNonNull(plan).policy());
    loaded = true;
    ledger = newer;
  }
}
