package io.rdmabench.report.html;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.SampleReports;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.report.Rendered;
import io.rdmabench.report.SampleFabric;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** How long the page of a large cluster takes to write and to open. */
@Tag("bench")
class ReportBench {
  private static final int OPENINGS = 5;
  private static final double TARGET_MILLIS = 3000;

  @Test
  void opensInThreeSeconds() throws IOException {
    System.out.println("Simulated: 8 rails, the default tests, two faulty ports.");
    System.out.println(
        "NODES  SWITCHES  PATTERN   MEASUREMENTS  WRITTEN IN  SIZE      OPENED IN, AT WORST");
    try (var browser = new Browser()) {
      measure(browser, 64, PatternSpec.Type.Ring, new SampleFabric());
      measure(browser, 1024, PatternSpec.Type.Ring, new SampleFabric());
      measure(browser, 1024, PatternSpec.Type.Ring, SampleFabric.threeTiers());
      measure(browser, 64, PatternSpec.Type.AllPairs, new SampleFabric());
    }
  }

  private static void measure(
      Browser browser, int nodes, PatternSpec.Type pattern, SampleFabric fabric)
      throws IOException {
    Report report = fabric.under(SampleReports.failure(nodes, pattern));
    long startNanos = System.nanoTime();
    Path page = Browser.save("bench", Rendered.html(report));
    long writeMillis = (System.nanoTime() - startNanos) / 1_000_000;

    double worstMillis = 0;
    for (int i = 0; i < OPENINGS; i++) {
      browser.open(page, 1280, "light");
      // The second frame starts once the first, with every chart in it, has been painted.
      Object millis =
          browser.driver.executeAsyncScript(
              "requestAnimationFrame(() => requestAnimationFrame(() =>"
                  + " arguments[0](performance.now())))");
      worstMillis = Math.max(worstMillis, ((Number) millis).doubleValue());
    }
    System.out.printf(
        "%5d  %8d  %-8s  %12d  %7d ms  %4d KiB  %6.0f ms%n",
        nodes,
        report.topology().stream().filter(TopologyNode::isSwitch).count(),
        pattern,
        report.measurements().size(),
        writeMillis,
        Files.size(page) / 1024,
        worstMillis);
    assertThat(browser.texts(".chart:empty")).isEmpty();
    assertThat(worstMillis).isLessThan(TARGET_MILLIS);
  }
}
