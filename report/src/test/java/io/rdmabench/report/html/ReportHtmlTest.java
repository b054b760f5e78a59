package io.rdmabench.report.html;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.SampleReports;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.Rendered;
import java.util.List;
import java.util.stream.IntStream;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the page says before any script has run. */
class ReportHtmlTest {
  @ParameterizedTest
  @EnumSource(value = Phase.class, names = "Passed", mode = EnumSource.Mode.EXCLUDE)
  void aRunThatDidNotPassSaysSoFirst(Phase phase) {
    Document page =
        page(
            SampleReports.edited(
                SampleReports.healthy("{}", 2),
                json -> json.put("phase", phase.name()).put("message", "Why.")));

    assertThat(page.title()).isEqualTo(phase + ": simulated");
    assertThat(page.select("h1").text()).isEqualTo(phase.name());
    assertThat(page.select(".lead").text()).endsWith(". Why.");
  }

  @Test
  void theFirstScreenNamesEachFaultyPartAndLeadsToItsEntry() {
    Document page = page(SampleReports.failure(41, PatternSpec.Type.Ring));

    assertThat(page.select(".coverage").text())
        .startsWith("The run measured 328 ports on 41 nodes and 8 rails");
    assertThat(page.select(".suspects a").eachText())
        .containsExactly("1 gpu-40/mlx5_5 Unreachable", "2 gpu-17/mlx5_3 SlowPort");
    assertThat(page.select(page.select(".suspects a").attr("href") + " .repair").text())
        .isEqualTo("Check UDP port 4791.");
    assertThat(page.select("main").text()).containsOnlyOnce("The peer never acknowledged.");
  }

  @Test
  void thousandsOfFindingsAreFoldedAndStillNameEveryNode() {
    Document page =
        page(
            SampleReports.edited(
                SampleReports.healthy("{}", 2),
                json ->
                    IntStream.range(0, 5000)
                        .forEach(
                            node ->
                                json.withArray("findings")
                                    .addObject()
                                    .put("severity", "Warning")
                                    .put("reason", "FromANewerVersion")
                                    .put("node", "n" + node)
                                    .put("message", "Odd.")
                                    .put("remedy", "Look."))));

    assertThat(page.select(".group.Warning > div > .finding")).hasSize(3);
    assertThat(page.select(".group.Warning .finding")).hasSize(100);
    assertThat(page.select(".group.Warning details > p").text())
        .startsWith("4900 more")
        .endsWith("n4999");
    assertThat(page.select(".first h2").text()).isEqualTo("Worth a look");
  }

  @Test
  void aTestInWhichEveryPairFailedIsStillMapped() {
    Document page = page(SampleReports.of("{}", 2, _ -> 0));

    assertThat(page.select(".abnormal figcaption").text()).isEqualTo("2 of 2 pairs fall short");
    assertThat(page.select(".headlines .card").eachText())
        .hasSize(3)
        .allMatch(card -> card.endsWith("Nothing was measured."))
        .contains("write-bw Failed 2 pairs failed. Nothing was measured.");
  }

  @Test
  void theOddPortComesFirstAndItsNodeIsShownInFull() {
    Document page =
        page(SampleReports.withEvidence(SampleReports.failure(41, PatternSpec.Type.Ring)));

    List<String> rows = page.select("#hosts .part > .table tbody tr").eachText();
    assertThat(rows.getFirst())
        .startsWith("1 Active")
        .endsWith("32 GT/s x8, can do 32 GT/s x16 gpu-17/mlx5_3");
    assertThat(rows)
        .containsSubsequence(
            "gpu-1/mlx5_0 symbol_error 3 BadCable",
            "gpu-1/mlx5_0 port_xmit_wait 9000000 Congestion");
    assertThat(rows.getLast()).endsWith("PCIe bandwidth <b>");
    assertThat(page.select("#hosts summary").eachText()).containsExactly("gpu-40", "gpu-17");
    assertThat(page.select("#hosts details").getLast().text()).contains("train (pid 7)");
    assertThat(page.select(".why").eachText())
        .contains("Also possible (PastKernelError): Its driver complained.");
  }

  @Test
  void evidenceThatWasNotReadIsCalledUnknown() {
    Document page = page(SampleReports.healthy("{}", 2));

    assertThat(page.select("#hosts").text())
        .contains("The kernel log of gpu-1, gpu-2 could not be read.");
    assertThat(page.select("#hosts details td:last-child").eachText())
        .as("counters")
        .containsOnly("unknown");
  }

  @Test
  void theSettingsAreThoseInForceAndThoseAskedFor() {
    Document page = page(SampleReports.sweep());

    assertThat(page.select("#settings tr").eachText())
        .contains("Setting write-bw write-lat", "measure Bandwidth Latency", "mtuBytes 4096 4096");
    assertThat(page.select("#settings pre").text())
        .startsWith("spec:\n  tests:")
        .contains("minBandwidth: 90%");
  }

  @Test
  void theChartLibraryComesWithItsLicence() {
    assertThat(page(SampleReports.inspection()).select("footer pre").text())
        .contains("Mike Bostock", "Permission to use, copy");
  }

  @Test
  void textFromHostsIsNeverMarkup() {
    String html = Rendered.html(SampleReports.awkward());
    Document page = Jsoup.parse(html);

    assertThat(page.select("img")).isEmpty();
    assertThat(page.select("script")).hasSize(2);
    assertThat(page.select(".fault h3").text()).startsWith("1 " + SampleReports.AWKWARD_AS_TEXT);
    assertThat(html).doesNotContain("\u001b[2J", "\u202e");
  }

  private static Document page(Report report) {
    return Jsoup.parse(Rendered.html(report));
  }
}
