package io.rdmabench.operator.schedule;

import static io.rdmabench.operator.schedule.ManualSchedule.ONE_TEST;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.operator.ManualCluster;
import io.rdmabench.operator.ManualNode;
import io.rdmabench.operator.ManualRun;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** When a schedule starts its runs, and which it keeps. The clock starts on 1 March at noon. */
class TimeTriggerTest {
  private final ManualCluster cluster = new ManualCluster();
  private final List<ManualNode> nodes = cluster.join(2);

  @Test
  void aRunStartsAtItsTimeAndOnlyOnce() {
    ManualSchedule nightly = schedule("schedule: '30 3 * * *', timeZone: Europe/Berlin");
    cluster.clock.advance(ofHours(14).plusMinutes(30).minusSeconds(1));
    assertThat(nightly.status().nextScheduleTime()).isEqualTo("2026-03-02T02:30:00Z");
    assertThat(nightly.runs()).isEmpty();

    assertThat(nightly.status().active()).containsExactly("nightly-20260302-023000");
    cluster.startOperator();
    nightly.nextRun().reaches(Phase.Passed);
    assertThat(nightly.events()).containsExactly("RunStarted");
  }

  @Test
  void ofTheTimesThatWereMissedOnlyTheLastIsMadeUp() {
    ManualSchedule nightly = schedule("schedule: '@daily'");
    cluster.clock.advance(ofDays(10));

    nightly.nextRun().reaches(Phase.Passed);
    cluster.runFor(ofSeconds(5));

    assertThat(nightly.runs()).containsExactly("nightly-20260311-000000");
  }

  @Test
  void aRunThatIsPastItsDeadlineIsLeftOut() {
    ManualSchedule nightly = schedule("schedule: '@daily', startingDeadlineSeconds: 10");
    cluster.clock.advance(ofHours(12).plusSeconds(11));
    cluster.runFor(ofSeconds(3));
    assertThat(nightly.status().message()).contains("could not start within 10 s");
    assertThat(nightly.runs()).isEmpty();
    assertThat(nightly.events()).containsExactly("RunMissed");

    assertThat(nightly.nextTimedRun().name()).isEqualTo("nightly-20260303-000000");
  }

  @Test
  void theConcurrencyPolicySaysWhatBecomesOfARunThatHasNotEnded() {
    nodes.forEach(node -> node.stalls = true);
    ManualSchedule often = schedule("schedule: '@every 10s'");
    ManualRun first = often.nextRun();
    cluster.runFor(ofSeconds(10));
    assertThat(often.status().message()).contains("is waiting for " + first.name());
    assertThat(often.status().active()).containsExactly(first.name());

    often.change("concurrencyPolicy: Allow");
    often.nextRun().says(Phase.Queued, first.name());
    assertThat(first.exists()).isTrue();

    often.change("concurrencyPolicy: Replace");
    ManualRun last = often.nextRun();
    assertThat(often.runs()).containsExactly(last.name());
  }

  @Test
  void passesAndOtherEndsHaveHistoryLimitsOfTheirOwn() {
    ManualSchedule nightly = schedule("schedule: '@daily', successfulHistoryLimit: 2");
    var names = new ArrayList<String>();
    for (Phase end :
        List.of(Phase.Cancelled, Phase.Passed, Phase.Passed, Phase.Passed, Phase.Cancelled)) {
      ManualRun run = nightly.nextTimedRun();
      if (end == Phase.Cancelled) {
        run.cancel();
      }
      run.reaches(end);
      names.add(run.name());
    }

    assertThat(nightly.status().lastRun().name()).isEqualTo(names.get(3));
    assertThat(nightly.runs()).isEqualTo(names.subList(2, 5));
  }

  @Test
  void aTtlSparesTheLastVerdict() {
    ManualSchedule nightly = schedule("schedule: '@daily'");
    nightly.change("template: {spec: {ttlAfterFinished: 1h}}");
    ManualRun first = nightly.nextTimedRun();
    first.reaches(Phase.Passed);
    ManualRun second = nightly.nextTimedRun();
    assertThat(first.exists()).isTrue();

    String end = second.reaches(Phase.Passed).completionTime();

    assertThat(nightly.status().lastSuccessfulTime()).isEqualTo(end);
    assertThat(nightly.runs()).containsExactly(second.name());
  }

  @Test
  void whatFellDueWhileSuspendedStartsAfterwardsWithNoMarksThatTrack() {
    ManualSchedule nightly = schedule("schedule: '@daily', suspend: true");
    cluster.clock.advance(ofDays(1));
    assertThat(nightly.status().message()).isEqualTo("Suspended.");
    assertThat(nightly.runs()).isEmpty();
    cluster.patch(
        nightly.resource(),
        "{\"metadata\": {\"labels\": {\"kustomize.toolkit.fluxcd.io/name\": \"fleet\"}}}");
    nightly.change(
        """
        suspend: false, template: {metadata: {
          labels: {team: net, app.kubernetes.io/instance: fleet, kustomize.toolkit.fluxcd.io/name: fleet},
          annotations: {note: kept, argocd.argoproj.io/tracking-id: fleet}}}\
        """);

    ObjectMeta run = nightly.nextRun().resource().getMetadata();
    assertThat(run.getLabels())
        .isEqualTo(
            Map.of(
                "team", "net", "rdmabench.io/schedule", "nightly", "rdmabench.io/trigger", "Time"));
    assertThat(run.getAnnotations()).isEqualTo(Map.of("note", "kept"));
  }

  @Test
  void aScheduleThatCannotWorkSaysWhyUntilItIsCorrected() {
    ManualSchedule nightly = schedule("schedule: '0 25 * * *'");
    assertThat(nightly.status().message()).contains("spec.schedule: \"0 25 * * *\"");
    assertThat(nightly.status().conditions())
        .extracting(Condition::getType, Condition::getStatus, Condition::getReason)
        .containsExactly(
            tuple("Ready", "False", "InvalidSpec"), tuple("Stalled", "True", "InvalidSpec"));

    nightly.change(
        "schedule: '@yearly', timeZone: Asia/Tokyo, template: {spec: {tests: [{expect:"
            + " [{messageSize: 7, minBandwidth: 9%}]}]}}");
    assertThat(nightly.status().message()).contains("spec.template.spec.tests[0].expect[0]");

    nightly.change("template: {spec: {tests: null}}");
    assertThat(nightly.status().message()).isEqualTo("The next run is at 2026-12-31T15:00:00Z.");
  }

  private ManualSchedule schedule(String spec) {
    return ManualSchedule.of(cluster, spec, ONE_TEST);
  }
}
