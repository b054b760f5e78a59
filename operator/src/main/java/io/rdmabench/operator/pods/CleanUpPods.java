package io.rdmabench.operator.pods;

import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.pod.RunnerSettings;
import io.rdmabench.analysis.run.RunnerSnapshot.CleanUpResult;
import io.rdmabench.analysis.run.RunnerSnapshot.RunnerProblem;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.operator.kube.ApiCalls;
import io.rdmabench.operator.store.RunObjects;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Runs the pods that remove what a runner left on its node when it was lost in a storage test. */
final class CleanUpPods {
  private final RunObjects objects;
  private final RunnerSettings chart;
  private final RunnerLogs logs;
  private final Set<String> started = new HashSet<>();
  private final Map<String, CleanUpResult> results = new HashMap<>();

  CleanUpPods(RunObjects objects, RunnerSettings chart, RunnerLogs logs) {
    this.objects = objects;
    this.chart = chart;
    this.logs = logs;
  }

  /** Starts the clean-ups that the checkpoint calls for, and returns those that have ended. */
  Map<String, CleanUpResult> sync(
      Plan plan, RunCheckpoint checkpoint, List<Pod> pods, Instant now) {
    for (ExcludedNode lost : checkpoint.exclusions()) {
      if (lost.needsCleanUpRunner() && !started.contains(lost.node())) {
        killRunner(lost.node(), pods);
        create(new RunnerPods(chart, objects.run(), plan, checkpoint).cleanUpPod(lost.node()));
        started.add(lost.node());
      }
    }
    for (Pod pod : pods) {
      if (RunnerPods.isCleanUp(pod)) {
        resultOf(pod, now).ifPresent(result -> results.putIfAbsent(RunnerPods.nodeOf(pod), result));
      }
    }
    return Map.copyOf(results);
  }

  /** A runner that hangs still locks its clean-up record, and a sidecar still holds its devices. */
  private void killRunner(String node, List<Pod> pods) {
    for (Pod pod : pods) {
      if (RunnerPods.nodeOf(pod).equals(node)
          && !RunnerPods.isCleanUp(pod)
          && !RunnerPods.hasEnded(pod)) {
        logs.readBeforeDeletion(pod);
        objects.select(pod).withGracePeriod(1).delete();
      }
    }
  }

  private void create(Pod pod) {
    try {
      objects.createIfAbsent(pod);
    } catch (KubernetesClientException e) {
      String detail = "The API server refused its pod: " + ApiCalls.refusalOrThrow(e);
      results.put(RunnerPods.nodeOf(pod), new CleanUpResult(false, detail));
    }
  }

  private static Optional<CleanUpResult> resultOf(Pod pod, Instant now) {
    ContainerStateTerminated end = RunnerPods.stateOf(pod).getTerminated();
    if (end != null && end.getExitCode() == 0) {
      return Optional.of(CleanUpResult.SUCCEEDED);
    }
    return PodProblems.of(pod, false, now)
        .filter(RunnerProblem::isFinal)
        .map(problem -> new CleanUpResult(false, problem.exclusion().detail()));
  }
}
