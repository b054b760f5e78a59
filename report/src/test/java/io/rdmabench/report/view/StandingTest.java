package io.rdmabench.report.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.rdmabench.analysis.SampleReports;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.view.Standing.Level;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;

/** The page must show what the judge saw. */
class StandingTest {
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

    assertThat(standings(report))
        .filteredOn(standing -> standing.level() != Level.USUAL)
        .isNotEmpty()
        .allSatisfy(
            standing -> {
              assertThat(standing.client().node()).isEqualTo("gpu-2");
              assertThat(standing.level()).isEqualTo(Level.SLOW);
              assertThat(standing.workload().messageSizeBytes()).isEqualTo(65_536);
            });
  }

  @Test
  void aFabricThatIsSlowEverywhereDoesNotLookCalm() {
    assertThat(standings(SampleReports.of(WRITE.formatted(""), 6, _ -> 0.6)))
        .extracting(Standing::level)
        .containsOnly(Level.MISSED);
  }

  @Test
  void aRetestMendsALowReadingButNotAMissedExpectation() {
    ToDoubleFunction<SampleReports.Flow> lowOnce =
        flow -> flow.client().equals("gpu-2") && !flow.retest() ? 0.5 : 1;
    Report mended = SampleReports.of(WRITE.formatted(""), 6, lowOnce);
    Report missed =
        SampleReports.of(WRITE.formatted(", expect: [{minBandwidth: 90%}]"), 6, lowOnce);

    assertThat(mended.phase()).isEqualTo(Phase.Passed);
    assertThat(standings(mended))
        .extracting(Standing::level)
        .containsOnly(Level.USUAL, Level.RECOVERED);
    assertThat(missed.phase()).isEqualTo(Phase.Failed);
    assertThat(standings(missed))
        .extracting(Standing::level)
        .containsOnly(Level.USUAL, Level.MISSED);
  }

  @Test
  void aPairIsHeldOnlyAgainstThoseWithItsCeiling() {
    List<Standing> standings = standings(SampleReports.mixedSlots());

    assertThat(standings)
        .anyMatch(standing -> standing.client().node().equals("gpu-1"))
        .allSatisfy(
            standing ->
                assertThat(standing.level().isBad())
                    .isEqualTo(
                        Result.label(standing.client(), standing.server()).contains("gpu-5")));
  }

  @Test
  void aTestThatPassedHasNoPairBeyondTolerance() {
    Report report =
        SampleReports.of(
            "tests: [{name: bw, operation: Write, measure: Bandwidth, queuePairs: [1]}]",
            2,
            flow -> flow.client().equals("gpu-1") ? 0.5 : 1);

    assertThat(report.phase())
        .as("two readings cannot tell which is the odd one")
        .isEqualTo(Phase.Passed);
    assertThat(standings(report))
        .extracting(Standing::level)
        .containsOnly(Level.USUAL, Level.LOWER);
  }

  @Test
  void anIncastIsSummedAsTheJudgeSumsIt() {
    Report report =
        SampleReports.of(
            "pattern: {type: Incast, senders: 4}\n" + WRITE.formatted(""), 5, _ -> 0.25);

    assertThat(
            TestView.of(report).getFirst().headline().spread(Result::gbps).orElseThrow().median())
        .isCloseTo(report.tests().getFirst().bandwidthGbps().median(), within(0.001))
        .isGreaterThan(380);
    assertThat(standings(report)).hasSize(5).extracting(Standing::level).containsOnly(Level.USUAL);
  }

  private static List<Standing> standings(Report report) {
    return Standing.of(TestView.of(report).getFirst());
  }
}
