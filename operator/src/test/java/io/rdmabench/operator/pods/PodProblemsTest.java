package io.rdmabench.operator.pods;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.rdmabench.analysis.run.RunnerSnapshot.RunnerProblem;
import io.rdmabench.model.protocol.ExcludedNode;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pods into which a webhook has put other containers. A kubelet lists them by name. */
class PodProblemsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "{running: {}}",
        "{terminated: {exitCode: 1, reason: Error}}",
        "{waiting: {reason: ImagePullBackOff, message: no such image}}"
      })
  void aRunnerThatRunsHasNoProblemWhateverItsSidecarDoes(String sidecar) {
    assertThat(
            problemOf(
                """
                {phase: Running, conditions: [{type: Ready, status: "False", reason: ContainersNotReady}],
                 containerStatuses: [{name: proxy, state: %s}, {name: runner, state: {running: {}}}]}
                """
                    .formatted(sidecar)))
        .isEmpty();
  }

  @Test
  void aNodeThatFallsSilentIsStillSeen() {
    assertThat(
            problemOf(
                """
                {phase: Running, conditions: [{type: Ready, status: "False"}],
                 containerStatuses: [{name: proxy, state: {running: {}}}, {name: runner, state: {running: {}}}]}
                """))
        .contains(
            new RunnerProblem(
                new ExcludedNode("n1", ExcludedNode.Kind.Lost, "Its node is not ready."), true));
  }

  @Test
  void anInitContainerThatFailsIsNamedAtOnce() {
    assertThat(
            problemOf(
                """
                {phase: Failed,
                 initContainerStatuses: [{name: setup, state: {terminated: {exitCode: 2, reason: Error, message: no route}}}],
                 containerStatuses: [{name: runner, state: {waiting: {reason: PodInitializing}}}]}
                """))
        .contains(
            new RunnerProblem(
                new ExcludedNode(
                    "n1",
                    ExcludedNode.Kind.NotStarted,
                    "The injected container setup ended with code 2 (Error). no route."),
                true));
  }

  private static Optional<RunnerProblem> problemOf(String status) {
    Pod pod =
        new KubernetesSerialization()
            .unmarshal(
                """
                metadata: {creationTimestamp: "1970-01-01T00:00:00Z", annotations: {rdmabench.io/node: n1}}
                status: %s
                """
                    .formatted(status),
                Pod.class);
    return PodProblems.of(pod, true, Instant.EPOCH);
  }
}
