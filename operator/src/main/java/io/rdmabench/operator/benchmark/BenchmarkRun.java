package io.rdmabench.operator.benchmark;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.run.Action;
import io.rdmabench.analysis.run.RunDriver;
import io.rdmabench.analysis.select.NodeSelection;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Progress;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.store.Benchmarks;
import io.rdmabench.operator.config.OperatorConfig;
import io.rdmabench.operator.health.NodeMarker;
import io.rdmabench.operator.kube.ApiCalls;
import io.rdmabench.operator.nodes.ClusterNodes;
import io.rdmabench.operator.nodes.DevicePodIndex;
import io.rdmabench.operator.pods.PodRunners;
import io.rdmabench.operator.queue.QueueWait;
import io.rdmabench.operator.queue.RunQueue;
import io.rdmabench.operator.status.StatusBuilder;
import io.rdmabench.operator.status.StatusWriter;
import io.rdmabench.operator.store.ChartNamespace;
import io.rdmabench.operator.store.ConfigMapRunStore;
import io.rdmabench.operator.store.RunObjects;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Takes one benchmark from the queue to its verdict. What it holds in memory is only a cache: after
 * a restart it goes on from the checkpoint.
 */
final class BenchmarkRun {
  /** A run is reconciled every second. After a longer gap than this, its cache may be stale. */
  private static final Duration MAX_RECONCILE_GAP = Duration.ofSeconds(10);

  private final InstantSource clock;
  private final RunObjects objects;
  private final ConfigMapRunStore store;
  private final RunLoader loader;
  private final QueueWait queueWait;
  private final PodRunners runners;
  private final VerdictRecorder recorder;
  private final StatusWriter status;
  private final RunDriver driver;
  private final ErrorPolicy errors;
  private @Nullable Plan plan;
  private @Nullable Verdict verdict;
  private @Nullable Progress progress;
  private Instant reconciledAt;
  private boolean loaded;
  private boolean logsStored;

  BenchmarkRun(
      RunObjects objects,
      OperatorConfig config,
      InstantSource clock,
      ChartNamespace namespace,
      RunQueue queue,
      DevicePodIndex devicePods,
      NodeMarker marker,
      String operatorVersion) {
    this.clock = clock;
    this.objects = objects;
    var nodes = new ClusterNodes(namespace.client(), devicePods);
    store = new ConfigMapRunStore(objects, operatorVersion);
    loader = new RunLoader(config, namespace, queue);
    queueWait = new QueueWait(queue, nodes, namespace, clock);
    runners = new PodRunners(objects, config.runner(), devicePods, clock);
    recorder = new VerdictRecorder(namespace, nodes, marker);
    status = new StatusWriter(namespace.client(), clock, objects.run());
    driver = new RunDriver(runners, store);
    errors = new ErrorPolicy(clock, objects.run());
    reconciledAt = clock.instant();
  }

  void reconcile(RdmaBenchmark benchmark, List<Pod> pods, List<ConfigMap> runnerStates) {
    if (store.exists() && clock.instant().isAfter(reconciledAt.plus(MAX_RECONCILE_GAP))) {
      if (!objects.isBenchmarkOpen()) {
        return;
      }
      loaded = false;
      runners.restartTimeouts();
    }
    Optional<String> doing = tryToAdvance(benchmark, pods, runnerStates);
    if (verdict != null && !logsStored) {
      // The logs are stored first, so that whoever sees the verdict finds them.
      runners.storeLogs(pods, verdict.findings());
      logsStored = true;
    }
    if (verdict != null || doing.isPresent()) {
      writeStatus(benchmark, doing.orElse(""));
    }
    reconciledAt = clock.instant();
  }

  void writeStatus(RdmaBenchmark benchmark, String doing) {
    RunCheckpoint checkpoint = store.exists() ? store.checkpoint() : null;
    List<String> nodes =
        checkpoint != null ? checkpoint.selection().nodes() : queueWait.wantedNodes();
    BenchmarkStatus previous = benchmark.statusOrEmpty();
    var builder =
        new StatusBuilder(
            previous, plan, nodes, checkpoint, runners.states(), verdict, clock.instant());
    status.write(benchmark, builder.build(doing, progress, objects.resultsRef()));
  }

  /** Returns nothing after an error. One that the SDK should retry with a backoff is rethrown. */
  private Optional<String> tryToAdvance(
      RdmaBenchmark benchmark, List<Pod> pods, List<ConfigMap> runnerStates) {
    try {
      Optional<String> doing =
          verdict == null ? advance(benchmark, pods, runnerStates) : Optional.empty();
      errors.reset();
      return doing;
    } catch (RuntimeException error) {
      Instant deadline = store.exists() ? store.checkpoint().deadline() : null;
      if (errors.endsRun(error, deadline, Benchmarks.isCancelled(benchmark))) {
        Finding aborted = ErrorPolicy.aborted(objects.run(), "go on", error);
        verdict = Verdict.unmeasured(List.of(aborted), false);
      } else if (error instanceof KubernetesClientException failure
          && !ApiCalls.isRefusal(failure)) {
        // Without a plan the checkpoint has not been read, and so the phase is unknown.
        if (ApiCalls.isServerError(failure) && plan != null) {
          writeStatus(benchmark, "Held up by the API server: " + failure.getStatus().getMessage());
        }
        throw failure;
      }
      return Optional.empty();
    }
  }

  /** Returns what the run is waiting for, or nothing once it has its verdict. */
  private Optional<String> advance(
      RdmaBenchmark benchmark, List<Pod> pods, List<ConfigMap> runnerStates) {
    if (!loaded || store.isStale()) {
      loaded = false;
      RunLoader.Loaded found = loader.load(benchmark, store);
      plan = found.plan();
      verdict = found.verdict();
      loaded = true;
    }
    runners.update(pods, runnerStates);
    if (plan == null || verdict != null) {
      return Optional.empty();
    }
    if (!store.exists()) {
      Optional<String> obstacle = leaveQueue(benchmark, plan);
      if (!store.exists()) {
        return obstacle;
      }
    }
    return switch (driver.advance(plan, () -> Benchmarks.isCancelled(benchmark))) {
      case Action.Wait wait -> {
        progress = wait.progress();
        yield Optional.of(wait.message());
      }
      case Action.Finish(Verdict judged) -> {
        verdict = recorder.record(benchmark, judged, driver.state());
        yield Optional.empty();
      }
    };
  }

  /** Creates the checkpoint, or ends the run, or returns what it is waiting for. */
  private Optional<String> leaveQueue(RdmaBenchmark benchmark, Plan plan) {
    if (Benchmarks.isCancelled(benchmark)) {
      verdict = Verdict.unmeasured(List.of(), true);
      return Optional.empty();
    }
    Optional<String> obstacle = queueWait.request(benchmark, plan);
    if (obstacle.isEmpty()) {
      try {
        // The storage that is offered to benchmarks may have changed during the wait.
        loader.checkStorageAccess(plan);
        Selection selection = queueWait.selection();
        Duration timeout = NodeSelection.timeout(plan, selection);
        store.create(RunCheckpoint.start(clock.instant(), timeout, selection), plan.policy());
      } catch (InvalidInputException invalid) {
        verdict = Verdict.invalid(invalid);
      }
    }
    return obstacle;
  }
}
