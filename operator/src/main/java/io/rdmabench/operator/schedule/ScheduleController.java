package io.rdmabench.operator.schedule;

import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.schedule.KnownNode;
import io.rdmabench.analysis.schedule.NodeChanges;
import io.rdmabench.analysis.schedule.ObservedNode;
import io.rdmabench.analysis.schedule.Recurrence;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.schedule.ScheduleSpec;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.operator.config.OperatorConfig;
import io.rdmabench.operator.kube.ApiCalls;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.kube.EventRecorder;
import io.rdmabench.operator.retention.Retention;
import io.rdmabench.operator.store.ChartNamespace;
import io.rdmabench.operator.store.KnownNodeStore;
import io.rdmabench.operator.store.RunSummaries;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Drives one schedule. What it remembers is only a cache, or ahead of one. */
final class ScheduleController {
  private final OperatorConfig config;
  private final ScheduledRuns runs;
  private final TimeTrigger timed;
  private final NodeInformer nodes;
  private final KnownNodeStore store;
  private final NodeRecorder recorder;
  private final NodeChangeTrigger checks;
  private final HistoryPruner pruner;
  private final ScheduleStatusWriter status;

  ScheduleController(
      OperatorConfig config,
      ChartNamespace namespace,
      BenchmarkCache benchmarks,
      RunSummaries summaries,
      Retention retention,
      EventRecorder events,
      NodeInformer nodes,
      RdmaBenchmarkSchedule schedule) {
    this.config = config;
    this.nodes = nodes;
    runs = new ScheduledRuns(namespace.client(), benchmarks, events, schedule);
    timed = new TimeTrigger(runs, schedule);
    store = new KnownNodeStore(namespace, runs.asOwner());
    recorder = new NodeRecorder(namespace, summaries, runs, store);
    checks = new NodeChangeTrigger(benchmarks, summaries, runs, store);
    pruner = new HistoryPruner(retention, runs, store);
    status = new ScheduleStatusWriter(namespace.client(), schedule);
  }

  /** Any thread may ask. */
  List<KnownNode> known() {
    return store.get().orElse(List.of());
  }

  /**
   * Starts what is due, and says whether it could. The status tells of a run before that may be
   * pruned.
   */
  boolean advance(RdmaBenchmarkSchedule schedule, Instant now) {
    runs.refresh(schedule);
    store.load();
    ScheduleState progress = start(schedule, now);
    status.write(schedule, progress, runs, timed.lastStarted(), store.get(), now);
    if (progress.state().isReady()) {
      pruner.prune(schedule.getSpec(), now);
    }
    return progress.state().isReady();
  }

  private ScheduleState start(RdmaBenchmarkSchedule schedule, Instant now) {
    ScheduleSpec spec = schedule.getSpec();
    try {
      Recurrence times =
          Recurrence.of(spec, Instant.parse(schedule.getMetadata().getCreationTimestamp()));
      Plan plan = plan(spec);
      var changes = new NodeChanges(spec.onNodeChange(), plan);
      Optional<List<ObservedNode>> seen = nodes.sightings(plan);
      seen.ifPresent(all -> recorder.record(spec.template().specOrEmpty(), changes, all, now));
      if (spec.suspended()) {
        return new ScheduleState(ScheduleState.ConditionReason.Suspended, "Suspended.", null);
      }
      Optional<String> ofChecks =
          Optional.ofNullable(spec.onNodeChange())
              .map(
                  _ ->
                      seen.map(all -> checks.advance(spec, plan, changes, all, now))
                          .orElse("Listing the nodes."));
      String message =
          Stream.of(timed.advance(spec, times, now), ofChecks, failed())
              .flatMap(Optional::stream)
              .collect(joining(" "));
      return new ScheduleState(
          ScheduleState.ConditionReason.Scheduled, message, times.next(now).orElse(null));
    } catch (InvalidInputException mistakes) {
      return new ScheduleState(
          ScheduleState.ConditionReason.InvalidSpec, String.join(" ", mistakes.messages()), null);
    } catch (KubernetesClientException e) {

      return new ScheduleState(
          ScheduleState.ConditionReason.RunRefused,
          "The API server refused: " + ApiCalls.refusalOrThrow(e),
          null);
    }
  }

  private Optional<String> failed() {
    return Optional.of(
            known().stream()
                .filter(node -> node.failedRun().isPresent())
                .map(KnownNode::name)
                .toList())
        .filter(names -> !names.isEmpty())
        .map(names -> "Not passed since a failure: %s.".formatted(Words.list(names)));
  }

  private Plan plan(ScheduleSpec spec) {
    try {
      return config.plan(spec.template().specOrEmpty());
    } catch (InvalidInputException e) {
      throw e.mapPaths("spec.template."::concat);
    }
  }
}
