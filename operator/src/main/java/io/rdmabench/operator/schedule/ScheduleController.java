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
import io.rdmabench.operator.Cluster;
import io.rdmabench.operator.store.KnownNodeStore;
import io.rdmabench.operator.store.RunObjects;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Drives one schedule. What it remembers is only a cache, or ahead of one. */
final class ScheduleController {
  private final Cluster cluster;
  private final ScheduledRuns runs;
  private final TimeTrigger timed;
  private final NodeInformer nodes;
  private final KnownNodeStore store;
  private final ScheduleStatusWriter status;

  ScheduleController(Cluster cluster, NodeInformer nodes, RdmaBenchmarkSchedule schedule) {
    this.cluster = cluster;
    this.nodes = nodes;
    runs = new ScheduledRuns(cluster, schedule);
    timed = new TimeTrigger(runs, schedule);
    store = new KnownNodeStore(cluster, runs.asOwner());
    status = new ScheduleStatusWriter(cluster.client(), schedule);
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
      new HistoryPruner(cluster, schedule.getSpec(), runs, store).prune(now);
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
      seen.ifPresent(
          all ->
              new NodeRecorder(cluster, runs, store)
                  .record(spec.template().specOrEmpty(), changes, all, now));
      if (spec.suspended()) {
        return new ScheduleState(ScheduleState.ConditionReason.Suspended, "Suspended.", null);
      }
      Optional<String> ofChecks =
          Optional.ofNullable(spec.onNodeChange())
              .map(
                  _ ->
                      seen.map(
                              all ->
                                  new NodeChangeTrigger(cluster, runs, store)
                                      .advance(spec, plan, changes, all, now))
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
      if (!RunObjects.isRefusal(e)) {
        throw e;
      }
      return new ScheduleState(
          ScheduleState.ConditionReason.RunRefused,
          "The API server refused: " + e.getStatus().getMessage(),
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
      return cluster.plan(spec.template().specOrEmpty());
    } catch (InvalidInputException e) {
      throw new InvalidInputException(e.messages().stream().map("spec.template."::concat).toList());
    }
  }
}
