package io.rdmabench.report.html;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.SampleReports;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.report.SampleBurnIn;
import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Rectangle;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;

/** The HTML report in a real Chromium. */
@Tag("programs")
@EnabledIfEnvironmentVariable(named = Browser.VARIABLE, matches = ".+")
class PageInBrowserTest {
  @AutoClose private static Browser browser;

  @BeforeAll
  static void start() {
    browser = new Browser();
  }

  @Test
  void aSweepIsDrawnWithItsCeilingAndItsThresholds() throws IOException {
    browser.openInEachWay("sweep", SampleReports.sweep());

    assertThat(browser.texts("h1")).containsExactly("Passed");
    assertThat(browser.texts("#tests svg .label"))
        .contains("Ceiling 397.5", "p50 limit 2.5", "p99 limit 5");

    assertThat(browser.texts("#tests .legend li"))
        .containsExactly(
            "1 queue pair",
            "8 queue pairs",
            "Threshold 337.9 (8 QP) from 64 KiB to 2 MiB",
            "Threshold 357.7 (8 QP) at 4 MiB",
            "Threshold 337.9 (8 QP) at 8 MiB",
            "p50",
            "p99");
    assertThat(
            browser
                .all("#tests .chart")
                .getFirst()
                .findElements(org.openqa.selenium.By.cssSelector(".range")))
        .hasSize(2 * 23);
  }

  @Test
  void aFailureLeadsToItsPortsOnTheMaps() throws IOException {
    browser.openInEachWay(
        "failure", SampleReports.withEvidence(SampleReports.failure(64, PatternSpec.Type.Ring)));

    assertThat(browser.texts(".abnormal h4")).containsExactly("rail3", "rail5");
    assertThat(browser.texts(".maps h4")).hasSize(8);
    assertThat(browser.texts(".maps .suspect")).containsOnly("gpu-17", "gpu-40");

    browser.all(".tabs button").get(1).click();
    assertThat(browser.texts(".panel .table td").getFirst())
        .as("a read flows from the server")
        .endsWith("→ gpu-17/mlx5_3");
    assertThat(browser.texts(".panel:not([hidden])[data-test=read-bw] .chart > svg")).hasSize(8);
  }

  @ParameterizedTest
  @ValueSource(ints = {41, 1024})
  void theFirstScreenHoldsTheWholeMapAndAClickOnItLeadsToTheEntry(int nodes) throws IOException {
    browser.openInEachWay("map-" + nodes, SampleReports.failure(nodes, PatternSpec.Type.Ring));
    Rectangle map = browser.all(".ports-map").getFirst().getRect();

    assertThat(map.getY() + map.getHeight()).isLessThan(720);
    assertThat(browser.texts(".ports-map li"))
        .containsExactly("no fault found: " + (8 * nodes - 2), "✕at fault: 2");
    assertThat(browser.texts(".ports-map a")).containsExactlyInAnyOrder("1", "2");

    new Actions(browser.driver)
        .moveToElement(browser.all(".ports-map a[href='#fault-2']").getFirst())
        .perform();
    assertThat(browser.texts("#tip").getFirst())
        .startsWith("gpu-17/mlx5_3, rail3\nat fault: SlowPort");
    new Actions(browser.driver).click().perform();
    assertThat(browser.texts(".fault:target h3").getFirst()).startsWith("2 gpu-17/mlx5_3");
  }

  @Test
  void allPairsFillTheMapWithAFewPaths() throws IOException {
    browser.openInEachWay("all-pairs", SampleReports.failure(20, PatternSpec.Type.AllPairs));

    assertThat(browser.texts(".abnormal figcaption")).containsExactly("19 of 380 pairs fall short");
    assertThat(browser.all(".panel:not([hidden]) .abnormal .cells")).hasSizeBetween(2, 3);
  }

  @Test
  void aThousandNodesStillNameTheirSuspects() throws IOException {
    browser.openInEachWay("large", SampleReports.failure(1024, PatternSpec.Type.Ring));

    assertThat(browser.texts(".maps .suspect")).containsOnly("gpu-17", "gpu-40");
    assertThat(browser.texts(".panel > .quiet").getFirst()).contains("holds 16 nodes");
  }

  @Test
  void everyKindOfTestAndPatternIsDrawn() throws IOException {
    browser.openInEachWay("kinds", SampleReports.ofEveryKind());

    assertThat(browser.texts("#tests h4"))
        .contains("Bandwidth of each target at 1 MiB, 4 queue pairs");
    assertThat(browser.texts("#tests svg .label")).contains("Ceiling 795", "Ceiling 460.9");
    assertThat(browser.texts(".tabs button"))
        .containsExactly("both-ways", "incast", "loop · 5 short", "across");
    assertThat(browser.texts(".maps svg text")).contains("pool-h100-spot-3");
    for (WebElement tab : browser.all(".tabs button")) {
      tab.click();
      assertThat(browser.texts(".maps .chart > svg")).hasSize(2);
    }
    assertThat(browser.consoleErrors()).isEmpty();
  }

  @Test
  void storageIsDrawnBesideItsLayers() throws IOException {
    browser.openInEachWay("storage", SampleReports.storage());

    assertThat(browser.texts("#storage .card:first-child tspan"))
        .containsExactly(
            "385",
            "Plain RDMA, no storage",
            "180",
            "Storage over RDMA",
            "41",
            "Storage not over RDMA",
            "52",
            "The same over TCP",
            "210",
            "The server's own disk");
  }

  @Test
  void aRetestAndAFailureAreShownOnTheMapAndTheBars() throws IOException {
    browser.openInEachWay(
        "retest",
        SampleReports.of(
            "tests: [{name: bw, messageSizes: [64Ki, 1Mi], queuePairs: [4]}]",
            SampleReports.hosts(5, 1),
            flow ->
                flow.to().node().equals("gpu-4")
                    ? 0
                    : flow.from().node().equals("gpu-1") && flow.to().node().equals("gpu-2")
                        ? flow.context().retest() ? 390 : 190
                        : 380));

    assertThat(browser.texts(".maps .value")).containsOnlyOnce("390*").doesNotContain("190");
    assertThat(browser.texts("#tests tspan"))
        .containsSequence("390", "gpu-1/mlx5_0 → gpu-2/mlx5_0 (retest)")
        .containsSequence("failed", "gpu-3/mlx5_0 → gpu-4/mlx5_0");
  }

  @Test
  void aBurnInIsDrawnOverTime() throws IOException {
    browser.openInEachWay("burn-in", SampleBurnIn.REPORT);

    assertThat(browser.texts("#timeline svg .label"))
        .containsExactly(
            "Gb/s", "Card °C", "Errors: 8", "Link flaps: 1", "Lost packets: 0", "Failed pairs: 10");
    assertThat(browser.texts("#timeline .legend li"))
        .containsExactly("All ports", "n1/mlx5_0", "n3/mlx5_1");
    WebElement lastMark = browser.all("#timeline .counted").getLast();
    browser.driver.executeScript("arguments[0].scrollIntoView({block: 'center'})", lastMark);
    new Actions(browser.driver).moveToElement(lastMark).perform();
    assertThat(browser.texts("#tip").getFirst()).startsWith("Pass: 20").contains("Flaps: 1");
  }

  @Test
  void anInspectionNeedsNoMeasurements() throws IOException {
    browser.openInEachWay("inspection", SampleReports.inspection());

    assertThat(browser.texts("section > h2"))
        .containsExactly("Failures", "Warnings and notes", "Hosts");
  }

  @Test
  void awkwardNamesStayTextInThePageAndInItsTips() throws IOException {
    browser.openInEachWay("awkward", SampleReports.awkward());

    WebElement slowCells = browser.all(".panel:not([hidden]) .chart .cells.grade-Slow").getFirst();
    browser.driver.executeScript("arguments[0].scrollIntoView({block: 'center'})", slowCells);
    // The awkward node sorts first, so the top row is its own.
    new Actions(browser.driver)
        .moveToElement(slowCells, -10, 10 - slowCells.getSize().getHeight() / 2)
        .perform();

    assertThat(browser.texts("#tip").getFirst())
        .startsWith(SampleReports.AWKWARD_AS_TEXT + "/mlx5_0 → ")
        .endsWith("beyond tolerance");
    assertThat(browser.driver.getTitle()).isEqualTo("Failed: " + SampleReports.AWKWARD_AS_TEXT);
    assertThat(browser.all("img")).isEmpty();
  }
}
