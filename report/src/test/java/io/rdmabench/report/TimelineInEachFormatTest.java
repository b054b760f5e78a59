package io.rdmabench.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.analysis.SampleReports;
import io.rdmabench.analysis.simulation.BurnInRun;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class TimelineInEachFormatTest {
  private static final Report REPORT = SampleBurnIn.REPORT;

  @Test
  void theTextJoinsPassesAndLosesNoEvent() {
    assertThat(Rendered.in(Format.TEXT, REPORT))
        .contains("Timeline of 1 MiB, 4 queue pairs: 96 passes in 24h")
        .containsPattern("9–16 +04:00:00 .* 7 +0 +0 +0 +60\n")
        .containsPattern("17–24 +06:00:00 .* 1 +1 +0 +10 +60\n")
        .containsPattern("65–72 +18:00:00 +3\\d\\d\\S* +1\\d\\d\\S* +n3/mlx5_1 +0 +0 +0 +0 +101\n")
        .containsPattern("n1/mlx5_0 +1 +05:00:00 +10\n");
  }

  @Test
  void theJsonHasEachPassAndGivesTheSameWhenItIsOpened() {
    String json = Json.write(REPORT);
    JsonNode passes = Json.read(json, JsonNode.class).at("/timelines/0/passes");

    assertThat(passes).hasSize(96);
    assertThat(passes.findValuesAsText("linkFlaps")).containsOnlyOnce("1");
    assertThat(passes.at("/19/linkFlaps").asInt()).isOne();
    assertThat(passes.at("/19/endedAt").asText()).isEqualTo("2026-01-01T05:00:00Z");
    assertThat(passes.at("/69/worstPort").asText()).isEqualTo("n3/mlx5_1");
    assertThat(passes.at("/69/cardCelsius/max").asDouble()).isEqualTo(101);
    assertThat(Json.read(json, Report.class).timelines()).isEqualTo(REPORT.timelines());
  }

  @Test
  void eachRowOfTheCsvHasItsPassAndWhatItsEndsSaw() throws IOException {
    assertThat(Rendered.csvRows(REPORT))
        .filteredOn(
            row -> row.get("clientLinkFlaps").equals("1") || row.get("serverLinkFlaps").equals("1"))
        .singleElement()
        .satisfies(
            row ->
                assertThat(row)
                    .containsEntry("pass", "20")
                    .containsEntry("endedAt", "2026-01-01T05:00:00Z")
                    .containsEntry("clientCardCelsius", "60")
                    .containsEntry("clientModuleCelsius", ""));
  }

  @Test
  void whatNoPortCouldCountIsNotShownAsZero() {
    var burnIn = new BurnInRun(PatternSpec.Type.Ring, 2);
    burnIn.run.observations = (_, _) -> null;
    Report report = burnIn.report();

    assertThat(Json.write(report.timelines()))
        .doesNotContain("errors", "linkFlaps", "lostPackets", "Celsius");
    assertThat(Rendered.in(Format.TEXT, report))
        .contains("4 of 4 ports could not")
        .doesNotContain("FLAPS");
    assertThat(Rendered.html(report)).contains("Failed pairs: 0").doesNotContain("Link flaps: 0");
  }

  @Test
  void otherRunsHaveNone() {
    assertThat(Json.write(SampleReports.sweep())).doesNotContain("timelines");
    assertThat(Rendered.html(SampleReports.sweep())).doesNotContain("#timeline");
  }
}
