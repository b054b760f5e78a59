package io.rdmabench.analysis.judge;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.compare.ComparedRun;
import io.rdmabench.analysis.compare.RunComparison;
import io.rdmabench.analysis.compare.Tolerance;
import io.rdmabench.analysis.simulation.DraftRun;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.results.Grade;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A drop of 6% passes the run's own judge, and exceeds the baseline's tolerance of 4%. */
class BaselineRuleTest {
  private static final String SPEC = "tests: [{name: bw, messageSizes: [1Mi], queuePairs: [4]}]";

  private final List<Host> hosts = MadeUp.cluster(6, 1);
  private final Verdict earlier = new Simulation(SPEC, hosts).run();
  private final Verdict slower =
      new Simulation(SPEC, hosts).slowing(flow -> flow.touches("n1/"), 0.94).run();

  @Test
  void aDropFailsItsPortAndPointsAtWhatChanged() {
    var changed = new ArrayList<>(hosts);
    changed.set(1, MadeUp.host("n1", MadeUp.infiniBand(0).with(port -> port.mtuBytes = 1024)));

    Verdict verdict = withBaseline(slower, changed);

    assertThat(slower.phase()).isEqualTo(Phase.Passed);
    assertThat(verdict.phase()).isEqualTo(Phase.Failed);
    assertThat(verdict.suspects()).containsExactly("n1/mlx5_0");
    assertThat(verdict.message()).contains("last-week", "(-6%)", "mtuBytes 4096 → 1024");
    assertThat(verdict.clearedNodes()).containsExactlyInAnyOrder("n0", "n2", "n3", "n4", "n5");
  }

  @ParameterizedTest
  @CsvSource({"n1, Error, Disturbed", ", Error, Disturbed", "n4, Failed, BelowBaseline"})
  void aDropBesideForeignTrafficNeitherPassesNorFails(String sharedNode, Phase phase, Grade grade) {
    Subject shared = sharedNode == null ? Subject.RUN : Subject.node(sharedNode);

    Verdict verdict =
        withBaseline(slower.with(List.of(Reason.ForeignTraffic.about(shared, "", ""))), hosts);

    assertThat(verdict.phase()).isEqualTo(phase);
    assertThat(verdict.tests()).extracting(TestSummary::phase).containsExactly(phase);
    assertThat(verdict.clearedNodes()).doesNotContain("n1");
    assertThat(verdict.results().series().getFirst().rows())
        .allSatisfy(
            row ->
                assertThat(row.grade())
                    .isEqualTo(row.pair().touches(Set.of("n1")) ? grade : Grade.Ok));
  }

  @Test
  void aPortThatHasLostItsValuesKeepsTheRunFromPassing() {
    Verdict verdict = withBaseline(new Simulation(SPEC, hosts.subList(0, 5)).run(), hosts);

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(verdict.message())
        .startsWith("n5 (rail0) has figures in last-week that are missing");
  }

  private Verdict withBaseline(Verdict later, List<Host> laterHosts) {
    return BaselineRule.applyNamed(
        later,
        new RunComparison(
            side("last-week", earlier, hosts),
            side("now", later, laterHosts),
            new Tolerance(0.04, 1)));
  }

  private static ComparedRun side(String name, Verdict verdict, List<Host> hosts) {
    return new ComparedRun(
        name, new DraftRun(SPEC).spec, hosts, verdict.results(), List.of(), verdict.findings());
  }
}
