package io.rdmabench.operator.queue;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.Pod;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.pods.RunnerPods;
import jakarta.inject.Singleton;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The one admitter. Benchmarks that share a node would spoil each other's figures, so they run in
 * the order of their creation.
 */
@Singleton
public final class RunQueue {
  private final BenchmarkCache benchmarks;
  private volatile Supplier<Stream<Pod>> runnerPods = Stream::of;
  private final Map<String, Claim> claims = new HashMap<>();

  /** The nodes that a benchmark holds, or waits for. */
  private record Claim(Set<String> nodes, boolean admitted) {}

  public RunQueue(BenchmarkCache benchmarks) {
    this.benchmarks = benchmarks;
  }

  public void readPodsFrom(Supplier<Stream<Pod>> runnerPods) {
    this.runnerPods = runnerPods;
  }

  /**
   * Records the nodes of a run that has a ledger. After a restart, each run says so again before
   * any other is let in.
   */
  public synchronized void hold(String uid, List<String> nodes) {
    claims.put(uid, new Claim(Set.copyOf(nodes), true));
  }

  /** Takes a place in the queue, and says which benchmark this one must wait for, if any. */
  synchronized Optional<String> benchmarkAhead(RdmaBenchmark benchmark, List<String> nodes) {
    String uid = benchmark.getMetadata().getUid();
    var ours = new Claim(Set.copyOf(nodes), false);
    List<RdmaBenchmark> open =
        benchmarks
            .all()
            .filter(BenchmarkCache::isOpen)
            .sorted(comparing(RunQueue::arrival))
            .toList();
    claims
        .keySet()
        .retainAll(open.stream().map(other -> other.getMetadata().getUid()).collect(toSet()));
    claims.put(uid, ours);
    return open.stream()
        .filter(
            other -> !other.getMetadata().getUid().equals(uid) && isAhead(other, benchmark, ours))
        // The nearest, or every waiting benchmark's status would change whenever one ends.
        .reduce((_, later) -> later)
        .map(
            other ->
                "Waiting for the benchmark %s%s."
                    .formatted(
                        other.getMetadata().getName(),
                        claims.containsKey(other.getMetadata().getUid())
                            ? ""
                            : " to choose its nodes"));
  }

  /** A node is free only when its last runner is gone. */
  Optional<String> lingeringRunner(List<String> nodes) {
    return runnerPods
        .get()
        .filter(pod -> !RunnerPods.hasEnded(pod))
        .map(RunnerPods::nodeOf)
        .filter(Set.copyOf(nodes)::contains)
        .min(naturalOrder())
        .map("Waiting for an earlier runner to leave %s."::formatted);
  }

  /** Lets the benchmark in, unless there is an obstacle. */
  synchronized Optional<String> admit(RdmaBenchmark benchmark, List<String> nodes) {
    Optional<String> obstacle = benchmarkAhead(benchmark, nodes).or(() -> lingeringRunner(nodes));
    if (obstacle.isEmpty()) {
      hold(benchmark.getMetadata().getUid(), nodes);
    }
    return obstacle;
  }

  private boolean isAhead(RdmaBenchmark other, RdmaBenchmark benchmark, Claim ours) {
    Claim theirs = claims.get(other.getMetadata().getUid());
    boolean earlier = arrival(other).compareTo(arrival(benchmark)) < 0;
    if (theirs == null) {
      return earlier || BenchmarkCache.phaseOf(other) != Phase.Queued;
    }
    return (earlier || theirs.admitted()) && !Collections.disjoint(theirs.nodes(), ours.nodes());
  }

  /** The API server tells time in seconds. Within one, names decide. */
  private static String arrival(RdmaBenchmark benchmark) {
    return benchmark.getMetadata().getCreationTimestamp() + " " + benchmark.getMetadata().getName();
  }
}
