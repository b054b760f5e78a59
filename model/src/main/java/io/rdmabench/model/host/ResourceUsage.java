package io.rdmabench.model.host;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_DEFAULT;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The verbs resources in use on one device, as {@code rdma resource} shows them.
 *
 * @param limits absent if the device could not be queried
 * @param queuePairs absent, like the owners, where there are too many to list
 * @param owners the processes and modules that hold them, those with most queue pairs first
 * @param omittedOwners how many further owners are not listed
 */
public record ResourceUsage(
    String device,
    ResourceCounts inUse,
    @Nullable ResourceCounts limits,
    @Nullable List<QueuePairs> queuePairs,
    @Nullable List<Owner> owners,
    @JsonInclude(NON_DEFAULT) int omittedOwners) {
  /** A count of each kind of resource. */
  public record ResourceCounts(
      long queuePairs, long completionQueues, long memoryRegions, long protectionDomains) {
    public static ResourceCounts of(ToLongFunction<Kind> count) {
      return new ResourceCounts(
          count.applyAsLong(Kind.QUEUE_PAIR),
          count.applyAsLong(Kind.COMPLETION_QUEUE),
          count.applyAsLong(Kind.MEMORY_REGION),
          count.applyAsLong(Kind.PROTECTION_DOMAIN));
    }

    public long count(Kind kind) {
      return switch (kind) {
        case QUEUE_PAIR -> queuePairs;
        case COMPLETION_QUEUE -> completionQueues;
        case MEMORY_REGION -> memoryRegions;
        case PROTECTION_DOMAIN -> protectionDomains;
      };
    }
  }

  /** The kinds of resource that are counted. */
  public enum Kind {
    QUEUE_PAIR,
    COMPLETION_QUEUE,
    MEMORY_REGION,
    PROTECTION_DOMAIN;

    /** Such as {@code queue pair}. */
    public String noun() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  /** The queue pairs of one type in one state, both as {@code rdma resource} names them. */
  public record QueuePairs(String type, String state, long count) {}

  /**
   * A process or a kernel module. One with no name is in another PID namespace, or has ended.
   *
   * @param pid absent for a kernel module
   */
  public record Owner(
      @Nullable String name,
      @Nullable Integer pid,
      boolean kernel,
      @Nullable Pod pod,
      @Nullable String slurmJob,
      ResourceCounts holds) {
    public String label() {
      String process =
          pid == null
              ? "processes out of sight"
              : "%s (pid %d)".formatted(requireNonNullElse(name, "?"), pid);
      String who = kernel ? "[" + name + "]" : process;
      return who + job().map(job -> " in " + job).orElse("");
    }

    /** Such as {@code Slurm job 4711} or {@code pod ml/train-0}. Slurm itself may run in a pod. */
    public Optional<String> job() {
      return Optional.ofNullable(slurmJob)
          .map(id -> "Slurm job " + id)
          .or(() -> Optional.ofNullable(pod).map(known -> "pod " + known.label()));
    }
  }

  /** A pod. Its names are known only where the kubelet's log folder can be read. */
  public record Pod(String uid, @Nullable String namespace, @Nullable String name) {
    public String label() {
      return name == null ? uid : namespace + "/" + name;
    }
  }

  /** Such as {@code ", most by trainer (pid 7)"}, or an empty string if no owner is known. */
  public String largestOwnerClause(Kind kind) {
    return requireNonNullElse(owners, List.<Owner>of()).stream()
        .max(comparingLong(owner -> owner.holds().count(kind)))
        .map(owner -> ", most by " + owner.label())
        .orElse("");
  }

  public ResourceUsage withLargestOwners(int maxOwners) {
    if (owners == null || owners.size() <= maxOwners) {
      return this;
    }
    List<Owner> kept = List.copyOf(owners.subList(0, maxOwners));
    int omitted = omittedOwners + owners.size() - maxOwners;
    return new ResourceUsage(device, inUse, limits, queuePairs, kept, omitted);
  }
}
