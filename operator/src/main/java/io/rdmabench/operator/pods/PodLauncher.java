package io.rdmabench.operator.pods;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.analysis.fabric.DevicePools;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.pod.RunnerSettings;
import io.rdmabench.analysis.run.RunnerSnapshot.RunnerProblem;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.operator.kube.ApiCalls;
import io.rdmabench.operator.store.RunObjects;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Creates the pods of a run that is starting. It replaces those that requested one unit of a
 * resource that has turned out to be a pool of devices.
 */
final class PodLauncher {
  private final RunObjects objects;
  private final RunnerSettings chart;
  private final InstantSource clock;
  private final Map<String, RunnerProblem> refusals = new ConcurrentHashMap<>();
  private final Map<String, Instant> launchedAt = new ConcurrentHashMap<>();

  /** The nodes whose pod has been created, seen or refused. None of them gets another. */
  private final Set<String> launched = ConcurrentHashMap.newKeySet();

  /** The nodes whose pod the cache may not show yet, or is about to be replaced. */
  private final Set<String> pending = ConcurrentHashMap.newKeySet();

  private final Set<String> replacedUids = ConcurrentHashMap.newKeySet();

  PodLauncher(RunObjects objects, RunnerSettings chart, InstantSource clock) {
    this.objects = objects;
    this.chart = chart;
    this.clock = clock;
  }

  void launch(
      Plan plan, RunCheckpoint checkpoint, List<Pod> existing, Map<String, RunnerState> states) {
    var pools = new DevicePools(plan, checkpoint.selection());
    Set<String> excluded = checkpoint.excludedNodes();
    if (!checkpoint.selection().exclusiveResources().isEmpty()) {
      ApiCalls.callEach(
          existing.stream()
              .filter(pod -> !excluded.contains(RunnerPods.nodeOf(pod)) && isOutdated(pod, pools))
              .toList(),
          this::deleteForReplacement);
    }
    existing.stream().filter(this::isCurrent).map(RunnerPods::nodeOf).forEach(launched::add);
    states.values().stream()
        .filter(not(pools::isOutdated))
        .forEach(state -> launched.add(state.host().node()));
    // A replacement must wait until the old pod is gone, since it needs its name and its devices.
    Set<String> occupied = existing.stream().map(RunnerPods::nodeOf).collect(toSet());
    List<String> missing =
        checkpoint.withoutExcluded(checkpoint.selection().nodes()).stream()
            .filter(node -> !launched.contains(node) && !occupied.contains(node))
            .toList();
    if (!missing.isEmpty()) {
      var pods = new RunnerPods(chart, objects.run(), plan, checkpoint);
      objects.createToken();
      ApiCalls.callEach(missing, node -> create(node, pods.pod(node)));
    }
  }

  /** False for a pod that is being replaced. */
  boolean isCurrent(Pod pod) {
    return !replacedUids.contains(pod.getMetadata().getUid());
  }

  /** When each node's pod was created, or when its replacement began. */
  Map<String, Instant> launchedAt() {
    return Collections.unmodifiableMap(launchedAt);
  }

  /** Notes that the cache shows the pods of these nodes. */
  void markSeen(Set<String> nodes) {
    pending.removeAll(nodes);
  }

  /** Why a node has no pod, unless one is on its way. */
  Optional<RunnerProblem> whyMissing(String node) {
    var deleted = PodProblems.problem(node, ExcludedNode.Kind.Lost, true, PodProblems.DELETED);
    return pending.contains(node)
        ? Optional.empty()
        : Optional.of(refusals.getOrDefault(node, deleted));
  }

  private boolean isOutdated(Pod pod, DevicePools pools) {
    return isCurrent(pod)
        && !RunnerPods.requestedUnits(pod).equals(pools.requests(RunnerPods.nodeOf(pod)));
  }

  /** Allows the full grace period, so that the kubelet has the devices back for the next pod. */
  private void deleteForReplacement(Pod pod) {
    objects.select(pod).delete();
    replacedUids.add(pod.getMetadata().getUid());
    launched.remove(RunnerPods.nodeOf(pod));
    markPending(RunnerPods.nodeOf(pod));
  }

  private void markPending(String node) {
    pending.add(node);
    launchedAt.put(node, clock.instant());
  }

  private void create(String node, Pod pod) {
    try {
      objects.createIfAbsent(pod);
      markPending(node);
    } catch (KubernetesClientException e) {
      String why = ApiCalls.refusalOrThrow(e);
      String detail =
          why.contains("PodSecurity")
              ? "Pod Security refused its pod. Allow it with: kubectl label namespace %s pod-security.kubernetes.io/enforce=privileged"
                  .formatted(objects.run().namespace())
              : "The API server refused its pod: " + why;
      refusals.put(node, PodProblems.problem(node, ExcludedNode.Kind.NotStarted, true, detail));
      pending.remove(node);
    }
    launched.add(node);
  }
}
