package io.rdmabench.analysis.judge;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.compare.RunComparison;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.comparison.Change;
import io.rdmabench.model.comparison.ComparedMetric;
import io.rdmabench.model.comparison.HostChange;
import io.rdmabench.model.comparison.Slowdown;
import io.rdmabench.model.comparison.Trend;
import io.rdmabench.model.comparison.Uncompared;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.ResultTable;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BaselineRuleTest {
  private static final Change HALVED = new Change(ComparedMetric.BandwidthGbps, 380, 190);
  private static final RunComparison ONE_PORT_SLOWER =
      new RunComparison(
          List.of(
              new Trend("bw", "bw (1 MiB)", 3, new Change(ComparedMetric.BandwidthGbps, 380, 380))),
          List.of(
              new Slowdown(
                  "a", "rail0", "mlx5_0", 1, null, "bw", "bw (1 MiB)", HALVED, List.of("bw"))),
          0,
          List.of(),
          List.of(new HostChange("a", "mlx5_0", "card.firmware", "28.39", "28.41")));

  @Test
  void aDropFailsItsPortAndPointsAtWhatChanged() {
    Verdict verdict = amended(List.of());
    assertThat(verdict.phase()).isEqualTo(Phase.Failed);
    assertThat(verdict.suspects()).containsExactly("a/mlx5_0");
    assertThat(verdict.message())
        .contains("last-week", "380 Gb/s → 190 Gb/s", "card.firmware 28.39 → 28.41");
    assertThat(verdict.clearedNodes()).containsExactlyInAnyOrder("b", "c");
  }

  @ParameterizedTest
  @CsvSource({"a, Error", ", Error", "b, Failed"})
  void aDropBesideForeignTrafficNeitherPassesNorFails(String sharedNode, Phase phase) {
    Verdict verdict =
        amended(
            List.of(
                Reason.ForeignTraffic.about(
                    sharedNode == null ? Subject.RUN : Subject.node(sharedNode), "", "")));
    assertThat(verdict.phase()).isEqualTo(phase);
    assertThat(verdict.tests()).extracting(TestSummary::phase).containsExactly(phase);
    assertThat(verdict.clearedNodes()).doesNotContain("a");
  }

  @Test
  void aPortThatHasLostItsFiguresKeepsTheRunFromPassing() {
    var lost = new Uncompared(Uncompared.GapKind.Lost, null, "a", "a (rail1) has none.");
    Verdict verdict =
        amended(
            List.of(),
            new RunComparison(ONE_PORT_SLOWER.trends(), List.of(), 0, List.of(lost), List.of()));

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(verdict.message()).startsWith(lost.message());
  }

  private static Verdict amended(List<Finding> findings) {
    return amended(findings, ONE_PORT_SLOWER);
  }

  private static Verdict amended(List<Finding> findings, RunComparison comparison) {
    TestSummary test =
        Json.read(
            "{\"name\": \"bw\", \"phase\": \"Passed\", \"measurements\": 6}", TestSummary.class);
    return BaselineRule.amend(
        Verdict.of(
            findings, false, List.of(test), Set.of("a", "b", "c"), "Fine.", ResultTable.EMPTY),
        BaselineRule.findings("last-week", comparison));
  }
}
