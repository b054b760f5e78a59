package io.rdmabench.report.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.rdmabench.analysis.SampleReports;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.Report;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;

/** The row that stands for each pair of a test. */
class TestViewTest {
  private static final String WRITE =
      "tests: [{name: bw, operation: Write, measure: Bandwidth, queuePairs: [4], messageSizes:"
          + " [64Ki, 1Mi]%s}]";

  @Test
  void aPairThatIsSlowAtOneSizeIsShownAtThatSize() {
    Report report =
        SampleReports.of(
            WRITE.formatted(""),
            6,
            flow -> flow.client().equals("gpu-2") && flow.bytes() == 65_536 ? 0.5 : 1);

    assertThat(pairs(report))
        .filteredOn(pair -> pair.grade() != Grade.Ok)
        .isNotEmpty()
        .allSatisfy(
            pair -> {
              assertThat(pair.client().node()).isEqualTo("gpu-2");
              assertThat(pair.grade()).isEqualTo(Grade.Slow);
              assertThat(pair.workload().messageSizeBytes()).isEqualTo(65_536);
            });
  }

  @Test
  void aFabricThatIsSlowEverywhereMissesItsThreshold() {
    assertThat(pairs(SampleReports.of(WRITE.formatted(""), 6, _ -> 0.6)))
        .extracting(PairResult::grade)
        .containsOnly(Grade.BelowThreshold);
  }

  @Test
  void aRetestClearsASlowReadingButNotAMissedExpectation() {
    ToDoubleFunction<SampleReports.Flow> slowOnce =
        flow -> flow.client().equals("gpu-2") && !flow.retest() ? 0.5 : 1;
    Report mended = SampleReports.of(WRITE.formatted(""), 6, slowOnce);
    Report missed =
        SampleReports.of(WRITE.formatted(", expect: [{minBandwidth: 90%}]"), 6, slowOnce);

    assertThat(mended.phase()).isEqualTo(Phase.Passed);
    assertThat(pairs(mended)).extracting(PairResult::grade).containsOnly(Grade.Ok, Grade.Recovered);
    assertThat(missed.phase()).isEqualTo(Phase.Failed);
    assertThat(pairs(missed))
        .extracting(PairResult::grade)
        .containsOnly(Grade.Ok, Grade.BelowThreshold);
  }

  @Test
  void aPairIsComparedOnlyWithThoseWithItsCeiling() {
    List<PairResult> pairs = pairs(SampleReports.mixedSlots());

    assertThat(pairs)
        .anyMatch(pair -> pair.client().node().equals("gpu-1"))
        .allSatisfy(
            pair ->
                assertThat(pair.grade().isAbnormal()).isEqualTo(pair.label().contains("gpu-5")));
  }

  @Test
  void aTestThatPassedHasNoPairBeyondTolerance() {
    Report report =
        SampleReports.of(
            "tests: [{name: bw, operation: Write, measure: Bandwidth, messageSizes: [4Ki]}]",
            2,
            flow -> flow.client().equals("gpu-1") ? 0.5 : 1);

    assertThat(report.phase())
        .as("two readings cannot tell which is the odd one")
        .isEqualTo(Phase.Passed);
    assertThat(pairs(report)).extracting(PairResult::grade).containsOnly(Grade.Ok, Grade.Tolerated);
  }

  @Test
  void anIncastIsSummedAsTheJudgeSumsIt() {
    Report report =
        SampleReports.of(
            "pattern: {type: Incast, senders: 4}\n" + WRITE.formatted(""), 5, _ -> 0.25);

    assertThat(
            new ReportView(report)
                .verbsTests()
                .getFirst()
                .headline()
                .spread(Metric.BandwidthGbps)
                .orElseThrow()
                .median())
        .isCloseTo(report.tests().getFirst().bandwidthGbps().median(), within(0.001))
        .isGreaterThan(380);
    assertThat(pairs(report)).hasSize(5).extracting(PairResult::grade).containsOnly(Grade.Ok);
  }

  private static List<PairResult> pairs(Report report) {
    return new ReportView(report).verbsTests().getFirst().pairs();
  }
}
