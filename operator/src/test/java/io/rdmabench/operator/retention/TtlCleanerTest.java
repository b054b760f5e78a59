package io.rdmabench.operator.retention;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.operator.ManualCluster;
import io.rdmabench.operator.ManualRun;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When ttlAfterFinished deletes a benchmark, and when it must not. */
class TtlCleanerTest {
  private final ManualCluster cluster = new ManualCluster();

  @Test
  void theTimeCountsFromTheVerdict() {
    cluster.join(2, node -> node.stalls = true);
    ManualRun run = cluster.submit("run", "timeout: 30s, ttlAfterFinished: 1h");
    run.reaches(Phase.Error);

    cluster.clock.advance(ofMinutes(60).minusSeconds(2));
    assertThat(cluster.operator().ttlCleaner.deleteIfExpired(run.resource()))
        .contains(ofSeconds(1));
    cluster.tick();
    assertThat(run.exists()).isTrue();
    cluster.tick();
    assertThat(run.exists()).isFalse();
    assertThat(cluster.api.all(ConfigMap.class)).isEmpty();
  }

  @Test
  void withNoTtlItStays() {
    ManualRun run = ended("");
    cluster.clock.advance(ofDays(1000));
    cluster.tick();

    assertThat(run.exists()).isTrue();
  }

  @Test
  void itStaysWhileAnOpenRunNeedsItAsABaseline() {
    ManualRun earlier = ended("ttlAfterFinished: 1m");
    cluster.startJob(cluster.join(1).getFirst(), "nvidia.com/gpu");
    ManualRun later = cluster.submit("later", "nodes: {whenBusy: Wait}, baseline: {name: run}");

    cluster.runFor(ofMinutes(2));
    assertThat(earlier.exists()).isTrue();
    later.cancel();
    cluster.runFor(ofSeconds(2));
    assertThat(earlier.exists()).isFalse();
  }

  @Test
  void itStaysWhileTheOperatorCannotKnowWhoNeedsIt() {
    ManualRun run = ended("ttlAfterFinished: 1m");
    cluster.setApiServerAway(true);
    cluster.api.recover();

    cluster.runFor(ofMinutes(2));

    assertThat(run.exists()).isTrue();
  }

  @Test
  void aTtlThatWasJustRaisedHolds() {
    ManualRun run = ended("ttlAfterFinished: 1m");
    RdmaBenchmark stale = run.resource();
    run.patch("{\"spec\": {\"ttlAfterFinished\": \"24h\"}}");
    cluster.clock.advance(ofMinutes(2));

    cluster.pass(stale);

    assertThat(run.exists()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"annotations\": {\"argocd.argoproj.io/tracking-id\": \"fleet\"}",
        "\"labels\": {\"kustomize.toolkit.fluxcd.io/name\": \"fleet\"}"
      })
  void aTtlIsIgnoredWhereGitWouldBringTheBenchmarkBack(String tracking) {
    ManualRun tracked = ended("");
    tracked.patch(
        "{\"metadata\": {%s}, \"spec\": {\"ttlAfterFinished\": \"0s\"}}".formatted(tracking));

    cluster.runFor(ofMinutes(1));

    assertThat(tracked.events()).containsOnlyOnce("Warning TtlIgnored");
    assertThat(tracked.exists()).isTrue();
  }

  private ManualRun ended(String spec) {
    cluster.join(2);
    ManualRun run = cluster.submit("run", spec);
    run.reaches(Phase.Passed);
    return run;
  }
}
