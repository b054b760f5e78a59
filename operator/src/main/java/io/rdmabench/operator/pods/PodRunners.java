package io.rdmabench.operator.pods;

import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Pod;
import io.rdmabench.analysis.fabric.DevicePools;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.pod.RunnerSettings;
import io.rdmabench.analysis.run.RunnerSnapshot;
import io.rdmabench.analysis.run.RunnerSnapshot.RunnerProblem;
import io.rdmabench.analysis.run.Runners;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.operator.nodes.DevicePodIndex;
import io.rdmabench.operator.store.RunObjects;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Runs each runner as a pod. Assignments go out and runners' states come back in ConfigMaps. */
public final class PodRunners implements Runners {
  private final RunObjects objects;
  private final DevicePodIndex devicePods;
  private final InstantSource clock;
  private final PodLauncher launcher;
  private final CleanUpPods cleanUps;
  private final RunnerLogs logs;
  private final Map<String, RunnerState> states = new HashMap<>();
  private final Map<String, String> stateVersions = new HashMap<>();
  private List<Pod> pods = List.of();
  private Instant watchedSince;

  public PodRunners(
      RunObjects objects, RunnerSettings chart, DevicePodIndex devicePods, InstantSource clock) {
    this.objects = objects;
    this.devicePods = devicePods;
    this.clock = clock;
    launcher = new PodLauncher(objects, chart, clock);
    logs = new RunnerLogs(objects, clock);
    cleanUps = new CleanUpPods(objects, chart, logs);
    watchedSince = clock.instant();
  }

  /** Takes the run's pods and the runners' states from the informers. */
  public void update(List<Pod> currentPods, List<ConfigMap> storedStates) {
    pods = currentPods;
    for (ConfigMap configMap : storedStates) {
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

  /** Gives the runners their whole time again, after the operator could not watch them. */
  public void restartTimeouts() {
    watchedSince = clock.instant();
  }

  public Map<String, RunnerState> states() {
    return Collections.unmodifiableMap(states);
  }

  public void storeLogs(List<Pod> currentPods, List<Finding> worstFirst) {
    logs.store(currentPods, worstFirst);
  }

  @Override
  public RunnerSnapshot sync(Plan plan, RunCheckpoint checkpoint, boolean cancelled) {
    boolean starting = checkpoint.round() == null;
    if (starting && !cancelled) {
      launcher.launch(plan, checkpoint, pods, states);
    }
    Instant now = clock.instant();
    // After an early cancellation some pods were never created, and must not count as lost.
    List<RunnerProblem> problems =
        starting && cancelled ? List.of() : problems(plan, checkpoint, now);
    return new RunnerSnapshot(
        now,
        states(),
        problems,
        watchedSince,
        launcher.launchedAt(),
        cleanUps.sync(plan, checkpoint, pods, now));
  }

  @Override
  public void assign(List<Assignment> shards) {
    objects.storeAssignments(shards);
  }

  private List<RunnerProblem> problems(Plan plan, RunCheckpoint checkpoint, Instant now) {
    Map<String, Pod> byNode =
        pods.stream()
            .filter(pod -> !RunnerPods.isCleanUp(pod) && launcher.isCurrent(pod))
            .collect(toMap(RunnerPods::nodeOf, pod -> pod));
    launcher.markSeen(byNode.keySet());
    var pools = new DevicePools(plan, checkpoint.selection());
    Set<String> resources = plan.resources().keySet();
    var problems = new ArrayList<RunnerProblem>();
    for (String node : checkpoint.selection().nodes()) {
      Optional<String> busyPod =
          plan.whenBusy() == NodesSpec.WhenBusy.Run
              ? Optional.empty()
              : devicePods.busyPodOn(node, resources);
      Pod pod = byNode.get(node);
      RunnerState state = states.get(node);
      if (busyPod.isPresent()) {
        String detail = "The pod %s holds its GPUs or RDMA.".formatted(busyPod.get());
        problems.add(PodProblems.problem(node, ExcludedNode.Kind.Busy, true, detail));
      } else if (pod == null) {
        launcher.whyMissing(node).ifPresent(problems::add);
      } else {
        PodProblems.of(pod, state != null && !pools.isOutdated(state), now)
            .ifPresent(problems::add);
      }
    }
    return problems;
  }
}
