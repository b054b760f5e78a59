package io.rdmabench.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.SampleReports;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.model.results.Report;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DrainListTest {
  private static final Report TWO_FAULTS = SampleReports.failure(41, PatternSpec.Type.Ring);
  private static final Report SLOW_PORT =
      SampleReports.edited(TWO_FAULTS, json -> json.withArray("findings").remove(0));

  @Test
  void eachNodeWithAProvedFaultIsOneShortLine() {
    assertThat(Rendered.in(Format.DRAIN, TWO_FAULTS))
        .matches(
            "gpu-40 rdmabench Unreachable: gpu-40/mlx5_5 [ -~]{10,170}\n"
                + "gpu-17 rdmabench SlowPort: gpu-17/mlx5_3 [ -~]{10,170}\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Error", "Cancelled", "Running"})
  void aRunThatDidNotFailListsNoNode(String phase) {
    assertThat(
            Rendered.in(
                Format.DRAIN, SampleReports.edited(SLOW_PORT, json -> json.put("phase", phase))))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "reason, BelowExpectation",
    "reason, StorageUnreachable",
    "reason, SlowPath",
    "reason, OfALaterRelease",
    "peer, gpu-18",
    "node, ALL"
  })
  void aFailureThatProvesNothingOfOneNodeListsNone(String field, String value) {
    assertThat(Rendered.in(Format.DRAIN, withFirstFinding(field, value))).isEmpty();
  }

  @Test
  void textFromAHostCannotBreakTheLine() {
    assertThat(
            Rendered.in(
                Format.DRAIN,
                withFirstFinding("message", "a\ngpu-01 \"b\" \033|" + "c".repeat(999))))
        .hasLineCount(1)
        .startsWith("gpu-17 rdmabench SlowPort: a gpu-01 b ccc")
        .hasSizeLessThan(210);
  }

  private static Report withFirstFinding(String field, String value) {
    return SampleReports.edited(
        SLOW_PORT, json -> json.withObject("/findings/0").put(field, value));
  }
}
