package io.rdmabench.operator.schedule;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.ConditionBuilder;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.analysis.schedule.KnownNode;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.crds.schedule.ScheduleStatus;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.operator.kube.ApiCalls;
import io.rdmabench.operator.kube.BenchmarkCache;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Builds a schedule's status, and writes it when it has changed. It has the Ready and Stalled
 * conditions, which Flux understands without configuration.
 */
final class ScheduleStatusWriter {
  private static final int MAX_ACTIVE = 100;
  private static final int MAX_MESSAGE_CHARACTERS = 2000;

  private final KubernetesClient client;
  private ScheduleStatus written;

  ScheduleStatusWriter(KubernetesClient client, RdmaBenchmarkSchedule schedule) {
    this.client = client;
    written = schedule.statusOrEmpty();
  }

  void write(
      RdmaBenchmarkSchedule schedule,
      ScheduleState state,
      ScheduledRuns runs,
      Optional<Instant> lastStarted,
      Optional<List<KnownNode>> nodes,
      Instant now) {
    Long generation = schedule.getMetadata().getGeneration();
    String message =
        state.message().substring(0, Math.min(state.message().length(), MAX_MESSAGE_CHARACTERS));
    boolean ready = state.reason().isReady();
    var common =
        new ConditionBuilder()
            .withReason(state.reason().name())
            .withMessage(ready ? "" : message)
            .withObservedGeneration(generation)
            .build();
    List<String> active =
        runs.all()
            .filter(BenchmarkCache::isOpen)
            .map(BenchmarkCache::nameOf)
            .sorted()
            .limit(MAX_ACTIVE)
            .toList();
    var status =
        new ScheduleStatus(
            generation,
            message,
            List.of(
                condition(common, "Ready", ready, now), condition(common, "Stalled", !ready, now)),
            active.isEmpty() ? null : active,
            lastStarted.map(Instant::toString).orElse(null),
            state.next() == null ? null : state.next().toString(),
            Stream.concat(
                    runs.ended(Trigger.Time)
                        .filter(run -> BenchmarkCache.phaseOf(run) == Phase.Passed)
                        .map(run -> BenchmarkCache.endOf(run).toString()),
                    Stream.ofNullable(written.lastSuccessfulTime()))
                .max(naturalOrder())
                .orElse(null),
            runs.ended(Trigger.Time)
                .filter(BenchmarkCache::hasVerdict)
                .findFirst()
                .map(
                    run ->
                        new ScheduleStatus.LastRun(
                            BenchmarkCache.nameOf(run), BenchmarkCache.phaseOf(run)))
                .orElse(written.lastRun()),
            nodes
                .filter(_ -> schedule.getSpec().onNodeChange() != null)
                .map(known -> count(known, KnownNode::awaitsCheck))
                .orElse(null),
            nodes
                .map(known -> count(known, node -> node.failedRun().isPresent()))
                .filter(count -> count > 0)
                .orElse(null));
    if (status.equals(written)) {
      return;
    }
    var patch = new RdmaBenchmarkSchedule();
    patch.setMetadata(
        new ObjectMetaBuilder()
            .withName(schedule.getMetadata().getName())
            .withUid(schedule.getMetadata().getUid())
            .build());
    patch.setStatus(status);
    try {
      client.resource(patch).subresource("status").patch(ApiCalls.APPLY);
    } catch (KubernetesClientException e) {
      if (client.resource(schedule).get() != null) {
        throw e;
      }
      return;
    }
    if (!ready && !message.equals(written.message())) {
      runs.warn(state.reason().name(), message);
    }
    written = status;
  }

  private static int count(List<KnownNode> nodes, Predicate<KnownNode> which) {
    return (int) nodes.stream().filter(which).count();
  }

  private Condition condition(Condition common, String type, boolean isTrue, Instant now) {
    String value = isTrue ? "True" : "False";
    String since =
        requireNonNullElse(written.conditions(), List.<Condition>of()).stream()
            .filter(old -> old.getType().equals(type) && old.getStatus().equals(value))
            .map(Condition::getLastTransitionTime)
            .findFirst()
            .orElse(now.toString());
    return common.edit().withType(type).withStatus(value).withLastTransitionTime(since).build();
  }
}
