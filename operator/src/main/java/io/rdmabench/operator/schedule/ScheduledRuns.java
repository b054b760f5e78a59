package io.rdmabench.operator.schedule;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.crds.schedule.ScheduleSpec;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.model.store.Benchmarks;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.kube.EventRecorder;
import io.rdmabench.operator.retention.GitOps;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The benchmarks of one schedule, including those that are too new for the cache. */
final class ScheduledRuns {
  private final KubernetesClient client;
  private final BenchmarkCache benchmarks;
  private final EventRecorder events;
  private final Set<String> notYetCached = new HashSet<>();
  private final List<RdmaBenchmark> runs = new ArrayList<>();
  private RdmaBenchmarkSchedule schedule;

  ScheduledRuns(
      KubernetesClient client,
      BenchmarkCache benchmarks,
      EventRecorder events,
      RdmaBenchmarkSchedule schedule) {
    this.client = client;
    this.benchmarks = benchmarks;
    this.events = events;
    this.schedule = schedule;
  }

  void refresh(RdmaBenchmarkSchedule newer) {
    schedule = newer;
    runs.clear();
    benchmarks.of(schedule).forEach(runs::add);
    runs.forEach(run -> notYetCached.remove(run.name()));
    for (String name : List.copyOf(notYetCached)) {
      Optional.ofNullable(client.resources(RdmaBenchmark.class).withName(name).get())
          .ifPresentOrElse(runs::add, () -> notYetCached.remove(name));
    }
  }

  Stream<RdmaBenchmark> all() {
    return runs.stream();
  }

  Stream<RdmaBenchmark> open(Trigger trigger) {
    return all().filter(run -> Benchmarks.triggerOf(run) == trigger && Benchmarks.isOpen(run));
  }

  /** The last to end comes first. */
  Stream<RdmaBenchmark> ended(Trigger trigger) {
    return all()
        .filter(run -> Benchmarks.triggerOf(run) == trigger && Benchmarks.hasEnded(run))
        .sorted(Benchmarks.LAST_ENDED_FIRST);
  }

  Optional<RdmaBenchmark> lastWithVerdict(Trigger trigger) {
    return ended(trigger).filter(Benchmarks::hasVerdict).findFirst();
  }

  boolean owns(RdmaBenchmark run) {
    return run.hasOwnerReferenceFor(schedule);
  }

  /** Creates a run. If its name is taken, it was already created before a restart. */
  void start(
      String nameSuffix,
      Trigger trigger,
      BenchmarkSpec spec,
      Map<String, String> annotations,
      String why) {
    ScheduleSpec.Metadata wanted =
        requireNonNullElse(
            schedule.getSpec().template().metadata(), new ScheduleSpec.Metadata(null, null));
    String name = nameWith(nameSuffix);
    var run = new RdmaBenchmark();
    run.setSpec(spec);
    run.setMetadata(
        new ObjectMetaBuilder()
            .withName(name)
            .withLabels(GitOps.withoutTracking(wanted.labels()))
            .addToLabels(RdmaBenchmarkSchedule.NAME_LABEL, schedule.getMetadata().getName())
            .addToLabels(RdmaBenchmarkSchedule.TRIGGER_LABEL, trigger.name())
            .withAnnotations(GitOps.withoutTracking(wanted.annotations()))
            .addToAnnotations(annotations)
            .withOwnerReferences(asOwner())
            .build());
    try {
      runs.add(client.resource(run).create());
      notYetCached.add(name);
      events.normal(schedule, "RunStarted", "Started %s %s.".formatted(name, why));
    } catch (KubernetesClientException e) {
      if (e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
        throw e;
      }
    }
  }

  void replace(RdmaBenchmark run) {
    client.resource(run).delete();
    runs.remove(run);
    events.normal(
        schedule,
        "RunReplaced",
        "Deleted %s, which had not ended by the next time.".formatted(run.name()));
  }

  String nameWith(String suffix) {
    return schedule.getMetadata().getName() + "-" + suffix;
  }

  /** Records a warning Event on the schedule. */
  void warn(String reason, String message) {
    events.warning(schedule, reason, message);
  }

  OwnerReference asOwner() {
    return Benchmarks.asOwner(schedule);
  }
}
