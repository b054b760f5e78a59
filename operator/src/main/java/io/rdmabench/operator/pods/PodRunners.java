package io.rdmabench.operator.pods;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.analysis.fabric.DevicePools;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.run.RunState;
import io.rdmabench.analysis.run.RunState.RunnerProblem;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.RunnerLog;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.StoredRun;
import io.rdmabench.operator.Cluster;
import io.rdmabench.operator.store.RunObjects;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps track of what a run's runners say, and of how their pods fare. */
public final class PodRunners {

  private final Cluster cluster;
  private final RunObjects objects;
  private final PodLauncher launch;
  private final Map<String, RunnerState> states = new HashMap<>();
  private final Map<String, String> stateVersions = new HashMap<>();

  private final Set<String> cleaning = new HashSet<>();
  private final Map<String, RunState.CleanUpResult> cleanUps = new HashMap<>();
  private final Map<String, RunnerLog> earlyLogs = new HashMap<>();

  public PodRunners(Cluster cluster, RunObjects objects) {
    this.cluster = cluster;
    this.objects = objects;
    launch = new PodLauncher(cluster, objects);
  }

  /** Creates the pods that a starting run still lacks. */
  public void launch(Plan plan, RunCheckpoint ledger, List<Pod> existing) {
    launch.launch(plan, ledger, existing, states);
  }

  public Map<String, Instant> podsCreatedAt() {
    return launch.createdAt();
  }

  /** Takes in the states that have changed. */
  public void read(List<ConfigMap> stored) {
    for (ConfigMap configMap : stored) {
      String name = configMap.getMetadata().getName();
      String version = configMap.getMetadata().getResourceVersion();
      if (!version.equals(stateVersions.get(name))) {
        RunnerState state = Chunk.in(configMap).read(RunnerState.class).getFirst();
        objects.run().requireAuthor(name, RunRef.Role.STATE, state.host().node());
        states.put(state.host().node(), state);
        stateVersions.put(name, version);
      }
    }
  }

  public Map<String, RunnerState> states() {
    return Collections.unmodifiableMap(states);
  }

  public List<RunnerProblem> troubles(
      Plan plan, RunCheckpoint ledger, List<Pod> pods, Instant now) {
    Map<String, Pod> byNode =
        pods.stream()
            .filter(not(RunnerPods::isCleanUp))
            .filter(launch::isCurrent)
            .collect(toMap(RunnerPods::nodeOf, pod -> pod));
    launch.noteSeen(byNode.keySet());
    var pools = new DevicePools(plan, ledger.selection());
    Set<String> resources = plan.resources().keySet();
    return ledger.selection().nodes().stream()
        .flatMap(
            node -> {
              Optional<String> tenant =
                  plan.whenBusy() == NodesSpec.WhenBusy.Run
                      ? Optional.empty()
                      : cluster.tenants().busyPodOn(node, resources);
              return tenant
                  .map(
                      pod ->
                          PodProblems.trouble(
                              node,
                              ExcludedNode.Kind.Busy,
                              true,
                              "The pod %s holds its GPUs or RDMA.".formatted(pod)))
                  .or(() -> ofPod(node, byNode.get(node), pools, now))
                  .stream();
            })
        .toList();
  }

  /**
   * Starts the clean-ups that the ledger calls for, and says what is known of the storage tests.
   */
  public RunState.Storage storage(Plan plan, RunCheckpoint ledger, List<Pod> pods) {
    ledger.dropouts().stream()
        .filter(dropout -> dropout.needsCleanUpPod() && !cleaning.contains(dropout.node()))
        .forEach(
            dropout -> {
              killIfAlive(dropout.node(), pods);
              startCleanUp(plan, ledger, dropout.node());
            });
    pods.stream()
        .filter(RunnerPods::isCleanUp)
        .forEach(
            pod -> endOf(pod).ifPresent(end -> cleanUps.putIfAbsent(RunnerPods.nodeOf(pod), end)));
    var stored = new StoredRun(cluster.client(), objects.run());
    return new RunState.Storage(stored::storageOutcomes, Map.copyOf(cleanUps));
  }

  /** The logs of those whose pods had to go before the verdict. */
  public Map<String, RunnerLog> earlyLogs() {
    return Map.copyOf(earlyLogs);
  }

  /**
   * A runner that hangs still holds its record, and a sidecar its devices. The clean-up needs both.
   */
  private void killIfAlive(String node, List<Pod> pods) {
    pods.stream()
        .filter(
            pod ->
                !RunnerPods.isCleanUp(pod)
                    && RunnerPods.nodeOf(pod).equals(node)
                    && !RunnerPods.hasEnded(pod))
        .forEach(
            pod -> {
              earlyLogs.computeIfAbsent(node, _ -> RunnerLogs.of(cluster.client(), pod));
              objects.kill(pod);
            });
  }

  private void startCleanUp(Plan plan, RunCheckpoint ledger, String node) {
    try {
      objects.createOnce(
          new RunnerPods(cluster.installation().runner(), objects.run(), plan, ledger)
              .cleanUpPod(node));
    } catch (KubernetesClientException e) {
      if (!RunObjects.isRefusal(e)) {
        throw e;
      }
      cleanUps.put(
          node,
          new RunState.CleanUpResult(
              false, "The API server refused its pod: " + e.getStatus().getMessage()));
    }
    cleaning.add(node);
  }

  private Optional<RunState.CleanUpResult> endOf(Pod cleanUp) {
    return RunnerPods.stateOf(cleanUp)
            .map(ContainerState::getTerminated)
            .filter(end -> end.getExitCode() == 0)
            .isPresent()
        ? Optional.of(new RunState.CleanUpResult(true, ""))
        : PodProblems.of(cleanUp, false, cluster.clock().instant())
            .filter(RunnerProblem::isFinal)
            .map(trouble -> new RunState.CleanUpResult(false, trouble.exclusion().detail()));
  }

  private Optional<RunnerProblem> ofPod(
      String node, @Nullable Pod pod, DevicePools pools, Instant now) {
    RunnerState state = states.get(node);
    return pod == null
        ? launch.absenceOf(node)
        : PodProblems.of(pod, state != null && !pools.isOutdated(state), now);
  }
}
