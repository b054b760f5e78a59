package io.rdmabench.operator.pods;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.analysis.fabric.DevicePools;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.run.RunState.RunnerProblem;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.operator.Cluster;
import io.rdmabench.operator.kube.ApiCalls;
import io.rdmabench.operator.store.RunObjects;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Creates the pods of a run that is starting, and replaces those that requested too little of a
 * pool.
 */
final class PodLauncher {
  private final Cluster cluster;
  private final RunObjects objects;
  private final Map<String, RunnerProblem> refusals = new ConcurrentHashMap<>();
  private final Map<String, Instant> createdAt = new ConcurrentHashMap<>();

  /**
   * The nodes whose pod has been created, seen or refused. If such a pod goes, its runner is lost.
   */
  private final Set<String> served = ConcurrentHashMap.newKeySet();

  /** The nodes whose pod the cache may not show yet, or is about to be replaced. */
  private final Set<String> awaited = ConcurrentHashMap.newKeySet();

  private final Set<String> replacedUids = ConcurrentHashMap.newKeySet();

  PodLauncher(Cluster cluster, RunObjects objects) {
    this.cluster = cluster;
    this.objects = objects;
  }

  void launch(
      Plan plan, RunCheckpoint ledger, List<Pod> existing, Map<String, RunnerState> states) {
    if (ledger.round() != null) {
      return;
    }
    var pools = new DevicePools(plan, ledger.selection());
    Set<String> dropped = ledger.excludedNodes();
    if (!ledger.selection().exclusiveResources().isEmpty()) {
      ApiCalls.callEach(
          existing.stream()
              .filter(pod -> !dropped.contains(RunnerPods.nodeOf(pod)) && isOutdated(pod, pools))
              .toList(),
          this::retire);
    }
    existing.stream().filter(this::isCurrent).map(RunnerPods::nodeOf).forEach(served::add);
    states.values().stream()
        .filter(not(pools::isOutdated))
        .forEach(state -> served.add(state.host().node()));
    // The new pod has the old one's name, and needs its devices.
    Set<String> occupied = existing.stream().map(RunnerPods::nodeOf).collect(toSet());
    List<String> nodes = ledger.selection().nodes();
    List<Integer> lacking =
        IntStream.range(0, nodes.size())
            .filter(
                position ->
                    Stream.of(served, occupied, dropped)
                        .noneMatch(some -> some.contains(nodes.get(position))))
            .boxed()
            .toList();
    if (!lacking.isEmpty()) {
      var pods = new RunnerPods(cluster.installation().runner(), objects.run(), plan, ledger);
      objects.createToken();
      ApiCalls.callEach(lacking, position -> create(pods.pod(position)));
    }
  }

  /** False for a pod that is being replaced. */
  boolean isCurrent(Pod pod) {
    return !replacedUids.contains(pod.getMetadata().getUid());
  }

  /** For a pod that is being replaced, when that began. */
  Map<String, Instant> createdAt() {
    return Collections.unmodifiableMap(createdAt);
  }

  void noteSeen(Set<String> nodes) {
    awaited.removeAll(nodes);
  }

  /** Why a node has no pod, unless one is on its way. */
  Optional<RunnerProblem> absenceOf(String node) {
    return awaited.contains(node)
        ? Optional.empty()
        : Optional.of(
            refusals.getOrDefault(
                node,
                PodProblems.trouble(
                    node, ExcludedNode.Kind.Lost, true, "Its pod was deleted or evicted.")));
  }

  private boolean isOutdated(Pod pod, DevicePools pools) {
    return isCurrent(pod)
        && !RunnerPods.requestedUnits(pod).equals(pools.requests(RunnerPods.nodeOf(pod)));
  }

  /**
   * With its full grace, so that the kubelet has its devices back before the next pod asks for
   * them.
   */
  private void retire(Pod pod) {
    String node = RunnerPods.nodeOf(pod);
    cluster
        .client()
        .pods()
        .inNamespace(objects.run().namespace())
        .withField("metadata.name", pod.getMetadata().getName())
        .delete();
    replacedUids.add(pod.getMetadata().getUid());
    served.remove(node);
    await(node);
  }

  private void await(String node) {
    awaited.add(node);
    createdAt.put(node, cluster.clock().instant());
  }

  private void create(Pod pod) {
    String node = RunnerPods.nodeOf(pod);
    try {
      objects.createOnce(pod);
      await(node);
    } catch (KubernetesClientException e) {
      if (!RunObjects.isRefusal(e)) {
        throw e;
      }
      String why = e.getStatus().getMessage();
      String detail =
          why.contains("PodSecurity")
              ? "Pod Security refused its pod. Allow it with: kubectl label namespace %s pod-security.kubernetes.io/enforce=privileged"
                  .formatted(objects.run().namespace())
              : "The API server refused its pod: " + why;
      refusals.put(node, PodProblems.trouble(node, ExcludedNode.Kind.NotStarted, true, detail));
      awaited.remove(node);
    }
    served.add(node);
  }
}
