package io.rdmabench.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.SampleReports;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.model.results.Report;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReportCsvTest {
  @Test
  void aMeasurementIsARowWithItsExactFiguresAndNoZeroForWhatWasNotMeasured() throws IOException {
    Report report = SampleReports.sweep();

    List<Map<String, String>> rows = rows(report);

    assertThat(rows).hasSameSizeAs(report.measurements());
    assertThat(rows.getFirst())
        .containsEntry("test", "write-bw")
        .containsEntry("outcome", "Measured")
        .containsEntry("messageSizeBytes", "2")
        .containsEntry("clientNode", "gpu-1")
        .containsEntry("serverNode", "gpu-2")
        .containsEntry("latencyP50Micros", "")
        .containsEntry("iops", "");
    assertThat(Double.parseDouble(rows.getFirst().get("bandwidthMeanGbps")))
        .isEqualTo(report.measurements().getFirst().bandwidthGbps().mean());
    assertThat(rows.getLast())
        .containsEntry("latencyKind", "HalfRoundTrip")
        .containsEntry("bandwidthMeanGbps", "");
  }

  @Test
  void aPairThatFailedHasARowWithNoFigures() throws IOException {
    assertThat(rows(SampleReports.failure(41, PatternSpec.Type.Ring)).getLast())
        .containsEntry("outcome", "Unreachable")
        .containsEntry("problem", "The peer never acknowledged.")
        .containsEntry("bandwidthMeanGbps", "");
  }

  @Test
  void storageSaysWhetherRdmaCarriedIt() throws IOException {
    assertThat(rows(SampleReports.storage()).get(2))
        .containsEntry("test", "home")
        .containsEntry("clientNode", "gpu-3")
        .containsEntry("onRdma", "false")
        .containsEntry("bandwidthMeanGbps", "41")
        .containsEntry("tcpGbps", "52")
        .containsEntry("latencyP99Micros", "800");
  }

  @ParameterizedTest
  @ValueSource(strings = {"=1+1", "+1", "-1", "@SUM(A1)", "  =1", "＝1"})
  void aNameIsNeverAFormula(String name) throws IOException {
    Report report =
        SampleReports.edited(
            SampleReports.healthy("{}", 2),
            json -> json.withObject("/measurements/0/client").put("node", name));

    assertThat(rows(report).getFirst()).containsEntry("clientNode", "'" + name);
  }

  @Test
  void quotesCommasAndControlCharactersStayInTheirCell() throws IOException {
    assertThat(rows(SampleReports.awkward()))
        .extracting(row -> row.get("clientNode"))
        .containsOnly("a", "b", "c", "'" + SampleReports.AWKWARD_AS_TEXT);
  }

  @Test
  void aSemicolonDoesNotStartAFormula() throws IOException {
    Report report =
        SampleReports.edited(
            SampleReports.healthy("{}", 2),
            json -> json.withObject("/measurements/0/client").put("node", "a;=1;b"));

    assertThat(rows(report).getFirst()).containsEntry("clientNode", "a;'=1;b");
  }

  private static List<Map<String, String>> rows(Report report) throws IOException {
    return Rendered.csvRows(report);
  }
}
