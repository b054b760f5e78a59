package io.rdmabench.model.store;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.crds.status.Phase;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** What the metadata and the status of an RdmaBenchmark say about it. */
public final class Benchmarks {
  /** Timestamps have whole seconds, so the creation time and then the name break ties. */
  public static final Comparator<RdmaBenchmark> LAST_ENDED_FIRST =
      comparing(Benchmarks::endOf)
          .thenComparing(benchmark -> benchmark.getMetadata().getCreationTimestamp())
          .thenComparing(RdmaBenchmark::name)
          .reversed();

  private Benchmarks() {}

  /** Whether it is queued or running. */
  public static boolean isOpen(RdmaBenchmark benchmark) {
    return !benchmark.isMarkedForDeletion() && !benchmark.phase().isFinal();
  }

  public static boolean isCancelled(RdmaBenchmark benchmark) {
    return Boolean.TRUE.equals(benchmark.specOrEmpty().cancel());
  }

  public static boolean hasEnded(RdmaBenchmark benchmark) {
    return !benchmark.isMarkedForDeletion() && benchmark.phase().isFinal();
  }

  /** Whether it has ended, and not by being cancelled. */
  public static boolean hasVerdict(RdmaBenchmark benchmark) {
    return hasEnded(benchmark) && benchmark.phase() != Phase.Cancelled;
  }

  /** When a finished benchmark ended. */
  public static Instant endOf(RdmaBenchmark benchmark) {
    return Instant.parse(
        requireNonNullElse(
            benchmark.statusOrEmpty().completionTime(),
            benchmark.getMetadata().getCreationTimestamp()));
  }

  /** The schedule that owns it. */
  public static Optional<OwnerReference> scheduleOf(RdmaBenchmark benchmark) {
    return benchmark.getMetadata().getOwnerReferences().stream()
        .filter(owner -> owner.getKind().equals(RdmaBenchmarkSchedule.KIND))
        .findFirst();
  }

  /** The nodes that a schedule's check names although they may have no RDMA. */
  public static List<String> presumedNodesOf(RdmaBenchmark benchmark) {
    String names =
        benchmark.getMetadata().getAnnotations().get(RdmaBenchmarkSchedule.PRESUMED_ANNOTATION);
    return names == null || scheduleOf(benchmark).isEmpty() ? List.of() : List.of(names.split(","));
  }

  public static OwnerReference asOwner(RdmaBenchmarkSchedule schedule) {
    return new OwnerReferenceBuilder()
        .withApiVersion(RdmaBenchmark.API_VERSION)
        .withKind(RdmaBenchmarkSchedule.KIND)
        .withName(schedule.getMetadata().getName())
        .withUid(schedule.getMetadata().getUid())
        .withController(true)
        .build();
  }

  /** What made a schedule start this benchmark. */
  public static Trigger triggerOf(RdmaBenchmark benchmark) {
    String label = benchmark.getMetadata().getLabels().get(RdmaBenchmarkSchedule.TRIGGER_LABEL);
    return Trigger.NodeChange.name().equals(label) ? Trigger.NodeChange : Trigger.Time;
  }
}
