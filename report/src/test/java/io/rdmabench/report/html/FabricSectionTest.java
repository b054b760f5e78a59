package io.rdmabench.report.html;

import static io.rdmabench.crds.status.Finding.Hardware.ofFarEnd;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.SampleReports;
import io.rdmabench.analysis.judge.Reports;
import io.rdmabench.analysis.simulation.ModelFabric;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.analysis.switches.SeenTopology;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.Rendered;
import io.rdmabench.report.SampleFabric;
import java.util.List;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the page says of the fabric before any script has run. */
class FabricSectionTest {
  @Test
  void aCableIsOneFaultFromWhicheverEndItIsNamed() {
    assertThat(
            faults(
                SampleFabric.small()
                    .atSwitch(Reason.LinkErrors, "spine2", "1", null)
                    .atSwitch(Reason.SlowPath, "leaf1", "4", ofFarEnd("spine2", "1"))))
        .containsExactly("Failure Cable leaf1[4] ↔ spine2[1] SlowPath LinkErrors");
  }

  @Test
  void aHostsCableIsMarkedOnlyByAFindingAboutIt() {
    assertThat(
            faults(
                SampleFabric.small()
                    .atHost(Reason.PcieSlotTooSmall, "gpu-1", "mlx5_0")
                    .atHost(Reason.SlowPort, "gpu-2", "mlx5_0")
                    .atHost(Reason.BadCable, "gpu-3", "mlx5_0")
                    .atSwitch(Reason.LinkErrors, "leaf2", "1", null)))
        .containsExactly(
            "Failure Host gpu-2/mlx5_0 on leaf1[2] SlowPort",
            "Failure Cable gpu-3/mlx5_0 ↔ leaf2[1] BadCable LinkErrors",
            "Warning Host gpu-1/mlx5_0 on leaf1[1] PcieSlotTooSmall");
  }

  @Test
  void anIdlePortMarksItsSwitchAndNotTheCableBesideIt() {
    SampleFabric fabric =
        SampleFabric.small()
            .cable("leaf1", "5", "spine1", "5", SampleFabric.NDR)
            .unplug("leaf1", "3")
            .atSwitch(Reason.LinkErrors, "leaf1", "3", ofFarEnd("spine1", "1"));

    assertThat(faults(fabric)).containsExactly("Warning Switch leaf1[3] LinkErrors");
  }

  @Test
  void aNodeOrABondIsMarkedAsAHostSinceItHasSeveralCables() {
    assertThat(
            faults(
                SampleFabric.small()
                    .with(Reason.SlowNode.about(Subject.node("gpu-4"), "Slow."))
                    .with(
                        Reason.LinkErrors.about(Subject.card("gpu-1", "mlx5_0"), "Many.")
                            .at("leaf1", "1, 5", null))
                    .with(
                        Reason.LinkErrors.about(Subject.card("gpu-2", "mlx5_0"), "Many.")
                            .at("leaf1, leaf2", "2, 5", null))))
        .containsExactly(
            "Failure Host gpu-4 SlowNode",
            "Warning Host gpu-1/mlx5_0 LinkErrors",
            "Warning Host gpu-2/mlx5_0 LinkErrors");
  }

  @ParameterizedTest
  @CsvSource({"false, leaf0-2\\[102] ↔ spine0-1\\[3]", "true, leaf0-2 ↔ [0-9.]+"})
  void theUplinkThatTheJudgeNamesIsTheOneThatIsMarked(boolean roce, String label) {
    ModelFabric.Shape shape = new ModelFabric.Shape(16, 1).leafSpine(4, 4);
    shape.roce = roce;
    shape.mapped = true;
    var fabric = new ModelFabric(shape, 1);
    fabric.uplink(0, 2, 1).slow(0.2);
    Simulation run = fabric.simulation();

    Report report =
        Reports.of(null, run.run(), run.outcomes, fabric.hosts())
            .withTopology(SeenTopology.withRouters(fabric.hosts(), run.surveys, run.outcomes));

    assertThat(page(report).select(".faults .Failure").text())
        .matches("Failure Cable " + label + " SlowPath");
  }

  @Test
  void aFindingThatStandsForManyMarksThemAll() {
    Finding errors = Reason.LinkErrors.about(Subject.RUN, "Many.");
    Finding onHost = Reason.LinkErrors.about(Subject.card("gpu-4", "mlx5_0"), "One.");
    Finding all =
        errors
            .at("leaf1", "3", null)
            .standingFor(List.of(errors.at("leaf2", "9", null), onHost.at("leaf2", "2", null)));

    assertThat(faults(SampleFabric.small().with(all)))
        .containsExactly(
            "Warning Cable leaf1[3] ↔ spine1[1] LinkErrors",
            "Warning Switch leaf2[9] LinkErrors",
            "Warning Cable gpu-4/mlx5_0 ↔ leaf2[2] LinkErrors");
  }

  @Test
  void aNoteOrAnUnknownSwitchMarksNothing() {
    assertThat(
            faults(
                SampleFabric.small()
                    .atHost(Reason.PastErrors, "gpu-1", "mlx5_0")
                    .atSwitch(Reason.SlowPath, "leaf9", "1", null)))
        .isEmpty();
  }

  @Test
  void aReportWithoutTestsCountsItsSwitchesAndOpensWithThem() {
    Document page = page(SampleFabric.medium().alone());

    assertThat(page.select(".facts div").eachText()).containsExactly("Switches 40", "Cables 775");
    assertThat(page.select("nav a").eachText()).containsExactly("rdmabench", "Fabric");
    assertThat(page.select(".kinds tbody tr").eachText())
        .containsExactly(
            "31 leaf 16 9 3600 1.78:1 leaf1, leaf2 and 29 more",
            "9 spine 31 spine1, spine2 and 7 more");
  }

  @Test
  void besideTestsTheFabricComesFirstOnlyIfItShowsAFault() {
    Report run = SampleReports.healthy("{}", 4);
    SampleFabric fabric = SampleFabric.small();

    assertThat(page(run).select("#fabric")).isEmpty();
    assertThat(page(fabric.under(run)).select("section").eachAttr("id"))
        .containsSubsequence("tests", "fabric");
    assertThat(
            page(fabric.atSwitch(Reason.SlowPath, "leaf1", "3", null).under(run))
                .select("section")
                .eachAttr("id"))
        .startsWith("verdict", "faults", "fabric");
  }

  @Test
  void aFindingOnEveryPortOfAThousandNodesGivesASmallPageWhoseLinksAllLeadSomewhere() {
    SampleFabric fabric = SampleFabric.threeTiers();
    for (int port = 0; port < 8192; port++) {
      fabric.atHost(Reason.LinkErrors, "gpu-" + (1 + port / 8), "mlx5_" + port % 8);
    }
    String html = Rendered.html(fabric.atHost(Reason.PcieErrors, "gpu-9", "mlx5_0").alone());
    Document page = Jsoup.parse(html);

    assertThat(html.length()).isLessThan(1_000_000);
    assertThat(page.select("#fabric > .note").text())
        .isEqualTo("Only the first 200 of 8193 faulty parts are marked.");
    assertThat(page.select(".faults a").eachText()).hasSize(200).contains("PcieErrors");
    assertThat(page.select("[id]").eachAttr("id"))
        .doesNotHaveDuplicates()
        .containsAll(
            page.select(".faults a").eachAttr("href").stream()
                .map(href -> href.substring(1))
                .toList());
  }

  @Test
  void whatWouldMakeThePageTooLargeIsLeftOutAndSaidToBe() {
    var fabric = new SampleFabric().addPod("a-", 2001, 1, 1, 0);
    for (int subnet = 1; subnet <= 40; subnet++) {
      fabric.addPod("s" + subnet + "-", 2, 1, 1, subnet);
    }
    Document page = page(fabric.atSwitch(Reason.SlowPath, "s40-leaf1", "2", null).alone());

    assertThat(page.select("#fabric summary b").eachText())
        .hasSize(32)
        .startsWith("Subnet of s40-leaf1", "Subnet of a-leaf1");
    assertThat(page.select("#fabric .chart")).hasSize(31);
    assertThat(page.select("#fabric .note").eachText())
        .containsExactly(
            "Only the first 32 of 41 subnets are shown.",
            "It is not drawn, since the page would hold too many switches.");
  }

  @Test
  void hostileNamesAreNeverMarkupAndAreCut() {
    String html =
        Rendered.html(SampleFabric.named(SampleReports.AWKWARD + "W".repeat(5000)).alone());
    Document page = Jsoup.parse(html);

    assertThat(page.select("img")).isEmpty();
    assertThat(page.select("script")).hasSize(2);
    assertThat(page.select(".faults td:eq(2)").eachText())
        .hasSize(2)
        .allMatch(where -> where.startsWith("=</script><img src=x>"));
    assertThat(html).doesNotContain("\u001b[2J", "\u202e", "W".repeat(100));
  }

  private static List<String> faults(SampleFabric fabric) {
    return page(fabric.alone()).select(".faults tbody tr").eachText();
  }

  private static Document page(Report report) {
    return Jsoup.parse(Rendered.html(report));
  }
}
