package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.fabric8.kubernetes.api.model.Condition;
import io.rdmabench.acceptance.InProcess;
import io.rdmabench.analysis.schedule.Recurrence;
import io.rdmabench.crds.schedule.ScheduleSpec;
import io.rdmabench.crds.schedule.ScheduleStatus;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.json.Json;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a real API server shows of schedules. The operator's unit tests have their rules. */
class ScheduleCases extends Cases {
  private static final String OFTEN = "schedule: '@every 1s'";

  @Test
  void aRunAndItsRerunAreComparedWithBaselinesThatSurviveTheHistoryLimit() {
    List<Machine> nodes = nodes(2);
    Recurring nightly =
        schedule(
            OFTEN + ", suspend: true, successfulHistoryLimit: 0",
            "baseline: {lastPassed: true}, tolerance: {bandwidth: 4%}");
    Submission first = step(nightly, nodes, 1.0);
    String passedAt = first.reaches(Phase.Passed).completionTime();
    Eventually.holds(
        () -> assertThat(nightly.get().getStatus().lastSuccessfulTime()).isEqualTo(passedAt));

    Submission second = step(nightly, nodes, 0.92);
    assertThat(second.reaches(Phase.Failed).message()).contains(first.name());
    Eventually.holds(
        () -> {
          assertThat(nightly.runs()).containsExactly(second.name());
          assertThat(nightly.get().getStatus().lastRun())
              .isEqualTo(new ScheduleStatus.LastRun(second.name(), Phase.Failed));
        });
    assertThat(nightly.get().getStatus().lastSuccessfulTime()).isEqualTo(passedAt);
    assertThat(cluster.operator().get("/metrics"))
        .contains(
            "{benchmark=\"%s\",trigger=\"Time\",phase=\"Failed\",} 1.0".formatted(nightly.name()))
        .doesNotContain(first.name(), second.name());
    assertThat(cluster.kubectl("get", "rdmabenchmarkschedules", nightly.name()))
        .matches(
            "NAME +SCHEDULE +TIMEZONE +SUSPEND +READY +LAST SCHEDULE +VERDICT +AGE\n"
                + "\\S+ +@every 1s +true +True +\\w+ +Failed +\\w+\n");
    assertThat(ArgoHealth.of(nightly.get())).isEqualTo("Suspended");
    assertThat(
            InProcess.run(
                    "rerun",
                    second.name(),
                    "--kubeconfig",
                    cluster.controlPlane().adminKubeconfig())
                .out())
        .contains("BelowBaseline", first.name());

    nightly.change("schedule: '@yearly', suspend: false");
    nightly.says("The next run is at");
    assertThat(ArgoHealth.of(nightly.get())).as("after a failed run").isEqualTo("Degraded");

    nightly.delete();
    Eventually.holds(
        () -> {
          assertThat(nightly.runs()).isEmpty();
          assertThat(
                  cluster
                      .admin()
                      .configMaps()
                      .inAnyNamespace()
                      .withLabel("rdmabench.io/schedule", nightly.name())
                      .list()
                      .getItems())
              .isEmpty();
        });
  }

  @Test
  void aNewNodeThatFailsItsCheckDegradesTheScheduleUntilItPasses() {
    nodes(2);
    // A node that the operator's watch brought only after the schedule would count as joined.
    submit(ONE_TEST).reaches(Phase.Passed);
    Recurring watching = schedule("onNodeChange: {delaySeconds: 0}", "");
    watching.says("No node is waiting");

    Machine joined = nodes(1, node -> node.slowDevices.put("mlx5_1", 0.5)).getFirst();
    assertThat(watching.nextRun().reaches(Phase.Failed).summary().suspects())
        .isEqualTo(joined.name + "/mlx5_1");
    watching.says("Not passed since a failure: " + joined.name);
    assertThat(ArgoHealth.of(watching.get())).isEqualTo("Degraded");

    joined.slowDevices.clear();
    reboot(joined);
    watching.nextRun().reaches(Phase.Passed);
    Eventually.holds(() -> assertThat(watching.get().getStatus().failedNodes()).isNull());
    assertThat(ArgoHealth.of(watching.get())).isEqualTo("Healthy");
  }

  @Test
  void aScheduleWhoseRunsAreRefusedSaysWhy() {
    Recurring schedule = schedule(OFTEN + ", suspend: true", "");
    schedule.change("suspend: false, template: {metadata: {labels: {not a label: x}}}");

    assertThat(schedule.says("not a label").conditions())
        .extracting(Condition::getReason)
        .containsOnly("RunRefused");
    assertThat(ArgoHealth.of(schedule.get())).isEqualTo("Degraded");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0 2 * * *",
        "*/15 1-5/2 1,15 jan-MAR ?",
        "5/20 * ? * mon-fri",
        "@midnight",
        "@every 90m",
        "0 0 * * 7",
        "0 0 0 * * *",
        "60 * * * *",
        "0 0 0 * *",
        "0 0 L * *",
        "0 0 * * 5#2",
        "0 22-2 * * *",
        "@reboot",
        "TZ=UTC 0 2 * * *"
      })
  void takesTheTextsThatACronJobTakes(String text) {
    Throwable theirs =
        catchThrowable(
            () ->
                cluster
                    .admin()
                    .resource(
                        """
                        apiVersion: batch/v1
                        kind: CronJob
                        metadata: {name: probe, namespace: default}
                        spec: {schedule: "%s", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}}
                        """
                            .formatted(text))
                    .dryRun()
                    .create());
    Throwable ours =
        catchThrowable(
            () ->
                Recurrence.of(
                    Json.MAPPER.convertValue(Map.of("schedule", text), ScheduleSpec.class),
                    Instant.EPOCH));
    assertThat(ours == null).as("%s, and for a CronJob %s", ours, theirs).isEqualTo(theirs == null);
  }

  @Test
  void theSchemaRefusesWhatCouldNeverRun() {
    assertThatThrownBy(() -> cluster.create(Recurring.yaml(id, "template: {}")))
        .hasMessageContaining("schedule, onNodeChange or both");
    assertThatThrownBy(
            () -> cluster.create(Recurring.yaml("n".repeat(64), OFTEN + ", template: {}")))
        .hasMessageContaining("63 characters");
    assertThatThrownBy(
            () -> cluster.create(Recurring.yaml(id, OFTEN + ", template: {spec: {timeout: 30}}")))
        .hasMessageContaining("needs its unit");
  }

  /** Lets exactly one run start, on nodes with this share of their bandwidth. */
  private static Submission step(Recurring schedule, List<Machine> nodes, double share) {
    nodes.forEach(
        node -> {
          node.slowDevices.putAll(Map.of("mlx5_0", share, "mlx5_1", share));
          node.stalls = true;
        });
    schedule.change("suspend: false");
    Submission run = schedule.nextRun();
    schedule.change("suspend: true");
    schedule.says("Suspended");
    nodes.forEach(node -> node.stalls = false);
    return run;
  }
}
