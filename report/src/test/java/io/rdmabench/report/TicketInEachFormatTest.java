package io.rdmabench.report;

import static io.rdmabench.crds.status.Finding.Hardware.ofFarEnd;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.analysis.SampleReports;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import java.io.IOException;
import org.jsoup.Jsoup;
import org.jsoup.parser.Parser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The labels of the parts, and where each cable leads. */
class TicketInEachFormatTest {
  private static final String TICKET =
      "host gpu-3, device mlx5_0, card MT4129, serial number MT2312X01234, PCI slot Slot 4,"
          + " PCI address 0000:1a:00.0, cable's serial number MT2245FT0567, switch leaf2[1]";

  @Test
  void aFindingHasOneLineWithAllThatIsKnown() {
    Report report = SampleFabric.small().atHost(Reason.BadCable, "gpu-3", "mlx5_0").alone();

    assertThat(Rendered.in(Format.TEXT, report).lines()).contains("  Where:    " + TICKET);
    assertThat(Rendered.in(Format.JUNIT, report).lines()).contains("  Where: " + TICKET);
    assertThat(Jsoup.parse(Rendered.html(report)).select(".fault .ticket").text())
        .isEqualTo(TICKET);
  }

  @ParameterizedTest
  @CsvSource({
    "leaf1[4] ↔ spine2[1] is slow., 0",
    "leaf1[4] is slow., 1",
    "leaf1[4] ↔ subspine2[1] is slow., 1"
  })
  void theTextLeavesOutALineThatTheMessageHasSaid(String message, int lines) {
    Finding finding =
        Reason.SlowPath.about(Subject.RUN, message).at("leaf1", "4", ofFarEnd("spine2", "1"));

    assertThat(Rendered.in(Format.TEXT, SampleFabric.small().with(finding).alone()).lines())
        .filteredOn("  Where:    switch leaf1[4], far end spine2[1]"::equals)
        .hasSize(lines);
  }

  @Test
  void eachFaultyCableIsACaseOfItsOwn() {
    Report report =
        SampleFabric.small()
            .atSwitch(Reason.SlowPath, "leaf1", "3", null)
            .atSwitch(Reason.SlowPath, "leaf2", "4", null)
            .alone();

    assertThat(
            Jsoup.parse(Rendered.in(Format.JUNIT, report), Parser.xmlParser())
                .select("testcase")
                .eachAttr("name"))
        .containsExactly("verdict", "SlowPath leaf1[3]", "SlowPath leaf2[4]");
  }

  @Test
  void aHostListsEachCableOfABondWithItsModule() {
    Report report =
        inspection(
            """
            {"bond": {"membersUp": ["eth0", "eth1"], "membersDown": []}, "cables": [
              {"networkInterface": "eth0", "neighbour": {"chassisId": "1c:34", "systemName": "leaf1", "port": "swp7"},
               "module": {"vendor": "ACME", "partNumber": "Q-400", "serialNumber": "M1", "receiveDbm": [-1.23, -11.5]}},
              {"networkInterface": "eth1", "neighbour": {"chassisId": "1c:35", "systemName": "", "port": "swp8"}}]}\
            """);

    assertThat(Rendered.in(Format.TEXT, report).lines())
        .containsSequence(
            "  PORT    MEMBER  SERIAL NUMBER  SWITCH PORT  MODULE      MODULE SERIAL  RECEIVE dBm",
            "  mlx5_0  eth0    MT01           leaf1[swp7]  ACME Q-400  M1             -1.2 -11.5",
            "  mlx5_0  eth1    MT01           1c:35[swp8]");
    assertThat(Jsoup.parse(Rendered.html(report)).select("#hosts details tr").eachText())
        .contains("mlx5_0 eth0 MT01 leaf1[swp7] ACME Q-400 M1 -1.2 -11.5");
  }

  @Test
  void anInfiniBandPortIsFoundInTheSubnetByItsGuid() {
    Report report =
        SampleReports.edited(
            new SampleFabric()
                .host("unnamed", "HCA-1", "leaf1", "6", SampleFabric.NDR)
                .under(inspection("{\"guid\": \"00ab\"}")),
            json -> json.withObject("/topology/0/ports/0").put("guid", "00ab"));

    assertThat(Rendered.in(Format.TEXT, report).lines())
        .containsSequence(
            "  PORT    SERIAL NUMBER  SWITCH PORT", "  mlx5_0  MT01           leaf1[6]");
  }

  @Test
  void aSpreadsheetHasTheSwitchPortOfEachEndAndRunsNoName() throws IOException {
    Report report =
        new SampleFabric()
            .host("gpu-1", "mlx5_0", "=cmd()", "@1", SampleFabric.NDR)
            .host("gpu-2", "mlx5_0", "leaf2", "7", SampleFabric.NDR)
            .under(SampleReports.healthy("{}", 2));

    assertThat(Rendered.csvRows(report).getFirst())
        .containsEntry("clientNode", "gpu-1")
        .containsEntry("clientSwitch", "'=cmd()")
        .containsEntry("clientSwitchPort", "'@1")
        .containsEntry("serverSwitch", "leaf2")
        .containsEntry("serverSwitchPort", "7");
  }

  @ParameterizedTest
  @EnumSource(names = {"TEXT", "JUNIT"})
  void aNameFromASwitchCannotActOnATerminalOrForgeALine(Format format) {
    String name = "\u001b[2J\u202e\nPassed.\n";
    Report report =
        SampleFabric.named(name + "W".repeat(5000))
            .with(Reason.SlowPath.about(Subject.RUN, name))
            .alone();

    String text = Rendered.in(format, report);

    assertThat(text)
        .doesNotContainPattern("[\\p{Cc}\\p{Cf}&&[^\\n]]")
        .doesNotContain("W".repeat(100))
        .contains("\\x1b[2J\\u{202e}\\x0aPassed.");
    assertThat(text.lines()).doesNotContain("Passed.");
  }

  /** Of one host with one port, which has this link. */
  private static Report inspection(String link) {
    return SampleReports.edited(
        new SampleFabric().alone(),
        json -> {
          json.withArray("hosts")
              .add(Json.MAPPER.valueToTree(SampleReports.hosts(1, 1).getFirst()));
          json.withObject("/hosts/0/ports/0").set("link", Json.read(link, JsonNode.class));
          json.withObject("/hosts/0/ports/0/card/pci").put("serialNumber", "MT01");
        });
  }
}
