package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.rdmabench.analysis.findings.Reason;
import io.rdmabench.analysis.recurring.Recurrence;
import io.rdmabench.crds.encoding.Json;
import io.rdmabench.crds.recurring.ScheduleSpec;
import io.rdmabench.crds.recurring.ScheduleStatus;
import io.rdmabench.crds.report.Finding;
import io.rdmabench.crds.report.Phase;
import io.rdmabench.crds.status.BenchmarkStatus;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Benchmarks that start themselves. */
class ScheduleCases extends Cases {
  private static final String OFTEN = "schedule: '@every 1s'";

  @Test
  void eachRunIsHeldAgainstTheLastThatPassedAndOldOnesArePruned() {
    List<Machine> nodes = nodes(2);
    Recurring nightly =
        schedule(
            OFTEN + ", suspend: true, successfulHistoryLimit: 0",
            "baseline: {lastPassed: true}, tolerance: {bandwidth: 4%}");
    Submission first = step(nightly, nodes, 1.0);
    assertThat(finding(first.reaches(Phase.Passed), Reason.NotInBaseline).message())
        .contains("No earlier run");

    Submission second = step(nightly, nodes, 1.0);
    assertThat(second.reaches(Phase.Passed).findings())
        .extracting(Finding::reason)
        .doesNotContain("NotInBaseline");
    assertThat(second.resource().getSpec().baseline().name()).isEqualTo(first.name());

    Submission third = step(nightly, nodes, 0.92);
    assertThat(third.reaches(Phase.Failed).message()).contains(second.name());
    Eventually.holds(
        () -> {
          assertThat(nightly.runs())
              .as("the baseline outlasts the limit")
              .containsExactly(second.name(), third.name());
          assertThat(nightly.get().getStatus().lastRun())
              .isEqualTo(new ScheduleStatus.LastRun(third.name(), Phase.Failed));
        });
    assertThat(nightly.get().getStatus().lastSuccessfulTime())
        .isEqualTo(second.status().completionTime());
    assertThat(cluster.operator().get("/metrics"))
        .contains(
            "{benchmark=\"%s\",trigger=\"Time\",phase=\"Failed\",} 1.0".formatted(nightly.name()))
        .doesNotContain(second.name(), third.name());
    assertThat(cluster.kubectl("get", "rdmabenchmarkschedules", nightly.name()))
        .matches(
            "NAME +SCHEDULE +TIMEZONE +SUSPEND +READY +LAST SCHEDULE +VERDICT +AGE\n"
                + "\\S+ +@every 1s +true +True +\\w+ +Failed +\\w+\n");
    assertThat(ArgoHealth.of(nightly.get())).isEqualTo("Suspended");

    nightly.change("template: {spec: {tests: [{name: other, messageSizes: [2Mi]}]}}");
    Submission renewed = step(nightly, nodes, 0.92);
    assertThat(finding(renewed.reaches(Phase.Passed), Reason.NotInBaseline).message())
        .contains("of this template");

    nightly.delete();
    Eventually.holds(() -> assertThat(nightly.runs()).isEmpty());
  }

  @Test
  void theConcurrencyPolicySaysWhatBecomesOfARunThatHasNotEnded() {
    nodes(2, node -> node.stalls = true);
    Recurring schedule = schedule(OFTEN, "");
    Submission first = schedule.nextRun();
    assertThat(schedule.says("is waiting for " + first.name()).active())
        .containsExactly(first.name());

    schedule.change("concurrencyPolicy: Allow");
    schedule.nextRun().says(Phase.Queued, first.name());
    assertThat(first.exists()).isTrue();

    schedule.change("concurrencyPolicy: Replace");
    Eventually.holds(() -> assertThat(schedule.runs()).hasSize(1).doesNotContain(first.name()));
  }

  @Test
  void aRunCarriesTheTemplatesMarksButNoneThatTrack() {
    Recurring schedule = schedule(OFTEN + ", suspend: true", "");
    schedule.says("Suspended");
    assertThat(schedule.runs()).isEmpty();
    cluster.kubectl(
        "label",
        "rdmabenchmarkschedule",
        schedule.name(),
        "kustomize.toolkit.fluxcd.io/name=fleet");
    schedule.change(
        """
        suspend: false, failedHistoryLimit: 100, template: {metadata: {
          labels: {team: net, app.kubernetes.io/instance: fleet, kustomize.toolkit.fluxcd.io/name: fleet},
          annotations: {note: kept, argocd.argoproj.io/tracking-id: fleet}}}\
        """);

    ObjectMeta run = schedule.nextRun().resource().getMetadata();
    assertThat(run.getLabels())
        .isEqualTo(
            Map.of(
                "team",
                "net",
                "rdmabench.io/schedule",
                schedule.name(),
                "rdmabench.io/trigger",
                "Time"));
    assertThat(run.getAnnotations()).isEqualTo(Map.of("note", "kept"));
    Eventually.holds(
        () -> assertThat(schedule.get().getStatus().lastRun()).as("with no nodes").isNotNull());
    assertThat(ArgoHealth.of(schedule.get())).isEqualTo("Degraded");
  }

  @Test
  void aScheduleThatCannotWorkSaysWhyUntilItIsCorrected() {
    Recurring schedule = schedule("schedule: '0 25 * * *'", "");
    assertThat(schedule.says("spec.schedule: \"0 25 * * *\"").conditions())
        .extracting(Condition::getType, Condition::getStatus, Condition::getReason)
        .containsExactly(
            tuple("Ready", "False", "InvalidSpec"), tuple("Stalled", "True", "InvalidSpec"));
    assertThat(ArgoHealth.of(schedule.get())).isEqualTo("Degraded");

    schedule.change(
        "schedule: '@yearly', timeZone: Asia/Tokyo, template: {spec: {tests: [{expect:"
            + " [{messageSize: 7, minBandwidth: 9%}]}]}}");
    schedule.says("spec.template.spec.tests[0].expect[0]");

    schedule.change("template: {spec: {tests: null}}");
    assertThat(schedule.says("The next run is at").nextScheduleTime()).endsWith("-12-31T15:00:00Z");
    assertThat(ArgoHealth.of(schedule.get())).isEqualTo("Healthy");

    schedule.change(OFTEN + ", template: {metadata: {labels: {not a label: x}}}");
    assertThat(schedule.says("not a label").conditions())
        .extracting(Condition::getReason)
        .containsOnly("RunRefused");
  }

  @Test
  void aNodeThatJoinsOrRebootsIsCheckedAgainstPeersThatPassed() {
    List<Machine> old = nodes(5);
    Machine faulty = old.getFirst();
    faulty.slowDevices.put("mlx5_0", 0.5);
    Recurring watching = schedule("onNodeChange: {delaySeconds: 0}, failedHistoryLimit: 0", "");
    watching.says("No node is waiting");

    Machine joined = nodes(1, node -> node.slowDevices.put("mlx5_1", 0.5)).getFirst();
    assertThat(watching.says("when a peer that has passed").uncheckedNodes()).isOne();
    submitSpec("nodes: {names: %s}\n%s".formatted(names(old), ONE_TEST)).reaches(Phase.Failed);
    Submission failed = watching.nextRun();
    BenchmarkStatus status = failed.reaches(Phase.Failed);
    assertThat(status.summary().suspects()).isEqualTo(joined.name + "/mlx5_1");
    assertThat(status.nodes()).hasSize(5).doesNotContain(faulty.name);

    faulty.slowDevices.clear();
    reboot(faulty);
    assertThat(watching.nextRun().reaches(Phase.Passed).nodes())
        .startsWith(faulty.name)
        .doesNotContain(joined.name);
    watching.says("No node is waiting");
    String fault =
        "rdmabench_node_fault{benchmark=\"%s\",trigger=\"NodeChange\",node=\"%s\""
            .formatted(watching.name(), joined.name);
    assertThat(cluster.operator().get("/metrics"))
        .as("another node's check does not clear it")
        .contains(fault);

    joined.slowDevices.clear();
    reboot(joined);
    watching.nextRun().reaches(Phase.Passed);
    Eventually.holds(() -> assertThat(failed.exists()).isFalse());
    assertThat(cluster.operator().get("/metrics")).doesNotContain(fault);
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
