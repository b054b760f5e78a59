package io.rdmabench.operator.pods;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.rdmabench.analysis.run.RunState.RunnerProblem;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.ExcludedNode.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads from a runner's pod what is wrong with it, in the pod's own words. */
final class PodProblems {
  private static final Set<String> PULL_FAILURES = Set.of("ErrImagePull", "ImagePullBackOff");
  private static final Set<String> HOPELESS_IMAGES =
      Set.of("InvalidImageName", "ErrImageNeverPull");

  /** A kubelet that gives these is alive. They are about a sidecar, since a runner has no probe. */
  private static final Set<String> KUBELETS_REASONS =
      Set.of("ContainersNotReady", "ReadinessGatesNotReady");

  /** Long enough for the kubelet to try three times. */
  private static final Duration PULL_TIMEOUT = Duration.ofSeconds(45);

  private static final int MAX_CHARACTERS = 400;
  private static final int LAST_LINES = 2;

  /** The exit code after SIGKILL. */
  private static final int KILLED = 137;

  private PodProblems() {}

  static Optional<RunnerProblem> of(Pod pod, boolean hasReported, Instant now) {
    PodStatus status = requireNonNullElseGet(pod.getStatus(), PodStatus::new);
    Optional<ContainerState> runner = RunnerPods.stateOf(pod);
    Kind ended = hasReported ? Kind.Lost : Kind.NotStarted;
    if (pod.isMarkedForDeletion()) {
      return trouble(pod, ended, true, "Its pod was deleted or evicted.");
    }
    boolean failed = "Failed".equals(status.getPhase());
    if (failed && status.getMessage() != null) {
      return trouble(pod, ended, true, status.getReason() + ": " + status.getMessage());
    }
    return runner
        .map(ContainerState::getTerminated)
        .flatMap(end -> trouble(pod, ended, true, "It " + ending(end)))
        .or(
            () ->
                runner
                    .map(ContainerState::getWaiting)
                    .flatMap(
                        waiting ->
                            initTrouble(status)
                                .flatMap(why -> trouble(pod, Kind.NotStarted, failed, why))
                                .or(() -> waiting(pod, waiting, now))))
        .or(
            () ->
                falseCondition(status, "PodScheduled")
                    .flatMap(
                        unscheduled ->
                            trouble(pod, Kind.NotScheduled, false, unscheduled.getMessage())))
        // A runner that runs is ready, until the control plane stops hearing from its node.
        .or(
            () ->
                falseCondition(status, "Ready")
                    .filter(ready -> !KUBELETS_REASONS.contains(String.valueOf(ready.getReason())))
                    .filter(_ -> runner.map(ContainerState::getRunning).isPresent())
                    .flatMap(_ -> trouble(pod, ended, hasReported, "Its node is not ready.")));
  }

  /** An injected init container or native sidecar that keeps the runner from starting. */
  private static Optional<String> initTrouble(PodStatus status) {
    return status.getInitContainerStatuses().stream()
        .flatMap(
            init ->
                failure(init.getState())
                    .map(why -> "The injected container %s %s".formatted(init.getName(), why))
                    .stream())
        .findFirst();
  }

  private static Optional<String> failure(ContainerState state) {
    return Optional.ofNullable(state.getTerminated())
        .filter(end -> end.getExitCode() != 0)
        .map(PodProblems::ending)
        .or(
            () ->
                Optional.ofNullable(state.getWaiting())
                    .filter(waiting -> waiting.getMessage() != null)
                    .map(waiting -> "waits. " + waiting.getReason() + ": " + waiting.getMessage()));
  }

  private static String ending(ContainerStateTerminated end) {
    return "ended with code %d (%s). %s"
        .formatted(end.getExitCode(), end.getReason(), lastWords(end));
  }

  /**
   * What the runner said as it failed, or else the end of its log, which the kubelet puts in that
   * place.
   */
  private static String lastWords(ContainerStateTerminated end) {
    if (end.getExitCode() == KILLED) {
      return "It was killed.";
    }
    List<String> lines =
        requireNonNullElse(end.getMessage(), "")
            .strip()
            .lines()
            .filter(line -> !line.startsWith("\tat "))
            .toList();
    return String.join(" ", lines.subList(Math.max(0, lines.size() - LAST_LINES), lines.size()));
  }

  private static Optional<RunnerProblem> waiting(
      Pod pod, ContainerStateWaiting waiting, Instant now) {
    String reason = requireNonNullElse(waiting.getReason(), "Waiting");
    String detail =
        waiting.getMessage() == null
            ? "Its container is in the state %s.".formatted(reason)
            : reason + ": " + waiting.getMessage();
    boolean triedEnough =
        Instant.parse(pod.getMetadata().getCreationTimestamp()).plus(PULL_TIMEOUT).isBefore(now);
    boolean pullFailed = PULL_FAILURES.contains(reason);
    return pullFailed || HOPELESS_IMAGES.contains(reason)
        ? trouble(pod, Kind.ImageNotPulled, triedEnough || !pullFailed, detail)
        : trouble(pod, Kind.NotStarted, false, detail);
  }

  private static Optional<PodCondition> falseCondition(PodStatus status, String type) {
    return status.getConditions().stream()
        .filter(
            condition -> condition.getType().equals(type) && condition.getStatus().equals("False"))
        .findFirst();
  }

  private static Optional<RunnerProblem> trouble(
      Pod pod, Kind kind, boolean isFinal, @Nullable String detail) {
    return Optional.of(trouble(RunnerPods.nodeOf(pod), kind, isFinal, String.valueOf(detail)));
  }

  static RunnerProblem trouble(String node, Kind kind, boolean isFinal, String detail) {
    String line = detail.strip().replaceAll("\\s+", " ");
    String sentence =
        line.length() > MAX_CHARACTERS
            ? line.substring(0, MAX_CHARACTERS) + "…"
            : line.endsWith(".") ? line : line + ".";
    return new RunnerProblem(new ExcludedNode(node, kind, sentence), isFinal);
  }
}
