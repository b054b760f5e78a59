package io.rdmabench.operator.schedule;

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
import io.rdmabench.operator.nodes.NodeInformer;
import io.rdmabench.operator.retention.Retention;
import io.rdmabench.operator.schedule.ScheduleState.ConditionReason;
import io.rdmabench.operator.store.ChartNamespace;
import io.rdmabench.operator.store.KnownNodeStore;
import io.rdmabench.operator.store.RunSummaries;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reconciles one schedule. All that it keeps in memory can be read again after a restart. */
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
    status = new ScheduleStatusWriter(namespace.client(), runs, store, schedule);
  }

  /** The records of its nodes. Any thread may call it. */
  List<KnownNode> known() {
    return store.nodes();
  }

  /**
   * Starts what is due, and returns whether the schedule is ready. The status is written before
   * runs are pruned, so that it records them first.
   */
  boolean advance(RdmaBenchmarkSchedule schedule, Instant now) {
    runs.refresh(schedule);
    store.load();
    ScheduleState state = start(schedule, now);
    status.write(schedule, state, timed.lastStarted(), now);
    if (state.reason().isReady()) {
      pruner.prune(schedule.getSpec(), now);
    }
    return state.reason().isReady();
  }

  private ScheduleState start(RdmaBenchmarkSchedule schedule, Instant now) {
    ScheduleSpec spec = schedule.getSpec();
    try {
      Recurrence times =
          Recurrence.of(spec, Instant.parse(schedule.getMetadata().getCreationTimestamp()));
      Plan plan = plan(spec);
      var changes = new NodeChanges(spec.onNodeChange(), plan);
      Optional<List<ObservedNode>> seen = nodes.observe(plan);
      seen.ifPresent(all -> recorder.record(spec.template().specOrEmpty(), changes, all, now));
      if (spec.suspended()) {
        return new ScheduleState(ConditionReason.Suspended, "Suspended.", null);
      }
      var sentences = new ArrayList<String>();
      if (spec.onNodeChange() != null) {
        sentences.add(
            seen.map(all -> checks.advance(spec, plan, changes, all, now))
                .orElse("Listing the nodes."));
      }
      timed.advance(spec, times, now).ifPresent(sentences::addFirst);
      List<String> failed = KnownNode.namesOfUncleared(known());
      if (!failed.isEmpty()) {
        sentences.add("Not passed since a failure: %s.".formatted(Words.list(failed)));
      }
      String message = String.join(" ", sentences);
      return new ScheduleState(ConditionReason.Scheduled, message, times.next(now).orElse(null));
    } catch (InvalidInputException invalid) {
      return new ScheduleState(
          ConditionReason.InvalidSpec, String.join(" ", invalid.messages()), null);
    } catch (KubernetesClientException e) {
      String message = "The API server refused: " + ApiCalls.refusalOrThrow(e);
      return new ScheduleState(ConditionReason.RunRefused, message, null);
    }
  }

  private Plan plan(ScheduleSpec spec) {
    try {
      return config.plan(spec.template().specOrEmpty());
    } catch (InvalidInputException e) {
      throw e.mapPaths("spec.template."::concat);
    }
  }
}
