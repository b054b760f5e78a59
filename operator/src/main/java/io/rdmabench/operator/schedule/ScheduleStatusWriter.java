package io.rdmabench.operator.schedule;

import static java.util.Comparator.naturalOrder;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.ConditionBuilder;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.analysis.schedule.KnownNode;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.crds.schedule.ScheduleStatus;
import io.rdmabench.crds.schedule.ScheduleStatus.LastRun;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.store.Benchmarks;
import io.rdmabench.operator.kube.ApiCalls;
import io.rdmabench.operator.kube.Conditions;
import io.rdmabench.operator.store.KnownNodeStore;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds a schedule's status, and writes it when it has changed. It has the Ready and Stalled
 * conditions, which Flux understands without configuration.
 */
final class ScheduleStatusWriter {
  private static final int MAX_ACTIVE = 100;
  private static final int MAX_MESSAGE_CHARACTERS = 2000;

  private final KubernetesClient client;
  private final ScheduledRuns runs;
  private final KnownNodeStore store;
  private ScheduleStatus written;

  ScheduleStatusWriter(
      KubernetesClient client,
      ScheduledRuns runs,
      KnownNodeStore store,
      RdmaBenchmarkSchedule schedule) {
    this.client = client;
    this.runs = runs;
    this.store = store;
    written = schedule.statusOrEmpty();
  }

  void write(
      RdmaBenchmarkSchedule schedule,
      ScheduleState state,
      Optional<Instant> lastStarted,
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
            .filter(Benchmarks::isOpen)
            .map(RdmaBenchmark::name)
            .sorted()
            .limit(MAX_ACTIVE)
            .toList();
    int unchecked = (int) store.nodes().stream().filter(KnownNode::awaitsCheck).count();
    int failed = KnownNode.namesOfUncleared(store.nodes()).size();
    var status =
        new ScheduleStatus(
            generation,
            message,
            List.of(
                condition(common, "Ready", ready, now), condition(common, "Stalled", !ready, now)),
            active.isEmpty() ? null : active,
            lastStarted.map(Instant::toString).orElse(null),
            state.next() == null ? null : state.next().toString(),
            lastSuccessfulTime(),
            runs.lastWithVerdict(Trigger.Time)
                .map(run -> new LastRun(run.name(), run.phase()))
                .orElse(written.lastRun()),
            schedule.getSpec().onNodeChange() != null && store.get().isPresent() ? unchecked : null,
            failed > 0 ? failed : null);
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

  /** The status keeps it after that run was pruned. */
  private @Nullable String lastSuccessfulTime() {
    Stream<String> times =
        runs.ended(Trigger.Time)
            .filter(run -> run.phase() == Phase.Passed)
            .map(run -> Benchmarks.endOf(run).toString());
    return Stream.concat(times, Stream.ofNullable(written.lastSuccessfulTime()))
        .max(naturalOrder())
        .orElse(null);
  }

  private Condition condition(Condition common, String type, boolean isTrue, Instant now) {
    String value = isTrue ? "True" : "False";
    String since = Conditions.lastTransitionTime(written.conditions(), type, value, now);
    return common.edit().withType(type).withStatus(value).withLastTransitionTime(since).build();
  }
}
