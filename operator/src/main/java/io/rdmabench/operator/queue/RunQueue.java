package io.rdmabench.operator.queue;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.Pod;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.store.Benchmarks;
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
 * Admits benchmarks to their nodes. Benchmarks that share a node would spoil each other's results,
 * so they run in the order of their creation.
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
   * Records the nodes of a run that has left the queue. After a restart, each such run calls this
   * again before any other is admitted.
   */
  public synchronized void hold(String uid, List<String> nodes) {
    claims.put(uid, new Claim(Set.copyOf(nodes), true));
  }

  /** Takes a place in the queue, and says which benchmark this one must wait for, if any. */
  synchronized Optional<String> benchmarkAhead(RdmaBenchmark benchmark, List<String> nodes) {
    String uid = uidOf(benchmark);
    var ours = new Claim(Set.copyOf(nodes), false);
    List<RdmaBenchmark> open =
        benchmarks.all().filter(Benchmarks::isOpen).sorted(comparing(RunQueue::arrival)).toList();
    claims.keySet().retainAll(open.stream().map(RunQueue::uidOf).collect(toSet()));
    claims.put(uid, ours);
    // It names the nearest one, or every waiting benchmark's status would change whenever one ends.
    for (RdmaBenchmark other : open.reversed()) {
      if (!uidOf(other).equals(uid) && isAhead(other, benchmark, ours)) {
        String why = claims.containsKey(uidOf(other)) ? "" : " to choose its nodes";
        return Optional.of("Waiting for the benchmark %s%s.".formatted(other.name(), why));
      }
    }
    return Optional.empty();
  }

  /** Names a node that still has the pod of an earlier run, and so is not free yet. */
  Optional<String> lingeringRunner(List<String> nodes) {
    return runnerPods
        .get()
        .filter(pod -> !RunnerPods.hasEnded(pod))
        .map(RunnerPods::nodeOf)
        .filter(Set.copyOf(nodes)::contains)
        .min(naturalOrder())
        .map("Waiting for an earlier runner to leave %s."::formatted);
  }

  /** Admits the benchmark, or returns what it must wait for. */
  synchronized Optional<String> admit(RdmaBenchmark benchmark, List<String> nodes) {
    Optional<String> obstacle = benchmarkAhead(benchmark, nodes).or(() -> lingeringRunner(nodes));
    if (obstacle.isEmpty()) {
      hold(uidOf(benchmark), nodes);
    }
    return obstacle;
  }

  private boolean isAhead(RdmaBenchmark other, RdmaBenchmark benchmark, Claim ours) {
    Claim theirs = claims.get(uidOf(other));
    boolean earlier = arrival(other).compareTo(arrival(benchmark)) < 0;
    if (theirs == null) {
      return earlier || other.phase() != Phase.Queued;
    }
    return (earlier || theirs.admitted()) && !Collections.disjoint(theirs.nodes(), ours.nodes());
  }

  /** The sort key of the queue. Timestamps have whole seconds, so the name breaks ties. */
  private static String arrival(RdmaBenchmark benchmark) {
    return benchmark.getMetadata().getCreationTimestamp() + " " + benchmark.name();
  }

  private static String uidOf(RdmaBenchmark benchmark) {
    return benchmark.getMetadata().getUid();
  }
}
