package io.rdmabench.operator.pods;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.rdmabench.analysis.run.RunnerSnapshot.RunnerProblem;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.ExcludedNode.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads from the status of a runner's pod what is wrong with it. */
final class PodProblems {
  static final String DELETED = "Its pod was deleted or evicted.";

  private static final Set<String> PULL_FAILURES = Set.of("ErrImagePull", "ImagePullBackOff");
  private static final Set<String> PERMANENT_PULL_FAILURES =
      Set.of("InvalidImageName", "ErrImageNeverPull");

  /** Only a live kubelet gives these reasons. They concern a sidecar: a runner has no probe. */
  private static final Set<String> SIDECAR_NOT_READY =
      Set.of("ContainersNotReady", "ReadinessGatesNotReady");

  /** Long enough for the kubelet to try three times. */
  private static final Duration PULL_TIMEOUT = Duration.ofSeconds(45);

  private static final int MAX_DETAIL_CHARACTERS = 400;
  private static final int MAX_MESSAGE_LINES = 2;
  private static final int SIGKILL_EXIT_CODE = 137;

  private PodProblems() {}

  static Optional<RunnerProblem> of(Pod pod, boolean hasReported, Instant now) {
    PodStatus status = requireNonNullElseGet(pod.getStatus(), PodStatus::new);
    ContainerState runner = RunnerPods.stateOf(pod);
    Kind ended = hasReported ? Kind.Lost : Kind.NotStarted;
    boolean failed = "Failed".equals(status.getPhase());
    if (pod.isMarkedForDeletion()) {
      return problem(pod, ended, true, DELETED);
    }
    if (failed && status.getMessage() != null) {
      return problem(pod, ended, true, status.getReason() + ": " + status.getMessage());
    }
    if (runner.getTerminated() != null) {
      return problem(pod, ended, true, "It " + describe(runner.getTerminated()));
    }
    if (runner.getWaiting() != null) {
      return initContainerFailure(status)
          .flatMap(why -> problem(pod, Kind.NotStarted, failed, why))
          .or(() -> waiting(pod, runner.getWaiting(), now));
    }
    Optional<PodCondition> unscheduled = falseCondition(status, "PodScheduled");
    if (unscheduled.isPresent()) {
      return problem(pod, Kind.NotScheduled, false, unscheduled.get().getMessage());
    }
    // A running runner is ready until the control plane stops hearing from its node.
    return falseCondition(status, "Ready")
        .filter(_ -> runner.getRunning() != null)
        .filter(ready -> !SIDECAR_NOT_READY.contains(String.valueOf(ready.getReason())))
        .flatMap(_ -> problem(pod, ended, hasReported, "Its node is not ready."));
  }

  /** Finds an injected init container or native sidecar that keeps the runner from starting. */
  private static Optional<String> initContainerFailure(PodStatus status) {
    for (ContainerStatus init : status.getInitContainerStatuses()) {
      String subject = "The injected container " + init.getName();
      ContainerStateTerminated end = init.getState().getTerminated();
      ContainerStateWaiting waiting = init.getState().getWaiting();
      if (end != null && end.getExitCode() != 0) {
        return Optional.of(subject + " " + describe(end));
      } else if (waiting != null && waiting.getMessage() != null) {
        return Optional.of(
            subject + " waits. " + waiting.getReason() + ": " + waiting.getMessage());
      }
    }
    return Optional.empty();
  }

  /** The termination message is the runner's own error, or else the tail of its log. */
  private static String describe(ContainerStateTerminated end) {
    List<String> lines =
        requireNonNullElse(end.getMessage(), "")
            .strip()
            .lines()
            .filter(line -> !line.startsWith("\tat "))
            .toList();
    List<String> last = lines.subList(Math.max(0, lines.size() - MAX_MESSAGE_LINES), lines.size());
    String message =
        end.getExitCode() == SIGKILL_EXIT_CODE ? "It was killed." : String.join(" ", last);
    return "ended with code %d (%s). %s".formatted(end.getExitCode(), end.getReason(), message);
  }

  private static Optional<RunnerProblem> waiting(
      Pod pod, ContainerStateWaiting waiting, Instant now) {
    String reason = requireNonNullElse(waiting.getReason(), "Waiting");
    String detail =
        waiting.getMessage() == null
            ? "Its container is in the state %s.".formatted(reason)
            : reason + ": " + waiting.getMessage();
    if (PULL_FAILURES.contains(reason)) {
      Instant createdAt = Instant.parse(pod.getMetadata().getCreationTimestamp());
      return problem(pod, Kind.ImageNotPulled, createdAt.plus(PULL_TIMEOUT).isBefore(now), detail);
    }
    boolean permanent = PERMANENT_PULL_FAILURES.contains(reason);
    return problem(pod, permanent ? Kind.ImageNotPulled : Kind.NotStarted, permanent, detail);
  }

  private static Optional<PodCondition> falseCondition(PodStatus status, String type) {
    return status.getConditions().stream()
        .filter(found -> found.getType().equals(type) && found.getStatus().equals("False"))
        .findFirst();
  }

  private static Optional<RunnerProblem> problem(
      Pod pod, Kind kind, boolean isFinal, @Nullable String detail) {
    return Optional.of(problem(RunnerPods.nodeOf(pod), kind, isFinal, String.valueOf(detail)));
  }

  /** Makes one sentence of limited length out of the detail. */
  static RunnerProblem problem(String node, Kind kind, boolean isFinal, String detail) {
    String line = detail.strip().replaceAll("\\s+", " ");
    String sentence =
        StringUtils.abbreviate(line.endsWith(".") ? line : line + ".", "…", MAX_DETAIL_CHARACTERS);
    return new RunnerProblem(new ExcludedNode(node, kind, sentence), isFinal);
  }
}
