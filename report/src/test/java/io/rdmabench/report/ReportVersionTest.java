package io.rdmabench.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.SampleReports;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ReportVersionTest {
  @ParameterizedTest
  @EnumSource(names = {"TEXT", "JSON", "HTML", "CSV", "JUNIT"})
  void eachFormatHasTheVersionThatMeasured(Format format) {
    assertThat(Rendered.in(format, SampleReports.healthy("{}", 2).measuredBy("7.8.9-rc")))
        .contains("7.8.9-rc");
  }
}
