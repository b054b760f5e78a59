package io.rdmabench.report.view;

import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.status.TestSummary.Spread;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.Thresholds;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A test in a few words, for its tile in the page and its JUnit case.
 *
 * @param median empty if nothing was measured
 */
public record Headline(String name, Phase phase, String median, String unit, List<String> lines) {
  /**
   * The figures of a verbs test are read from the table, because the summary that version 0.1.0
   * stored leaves out retests.
   */
  public static Headline of(TestSummary summary, Optional<TestView> test) {
    Optional<ResultSeries> series = test.filter(each -> !each.isStorage()).map(TestView::headline);
    Metric metric =
        series
            .map(ResultSeries::metric)
            .orElse(
                summary.bandwidthGbps() == null ? Metric.P50LatencyMicros : Metric.BandwidthGbps);
    boolean latency = metric.isLatency();
    Spread spread =
        series.isPresent()
            ? series.get().spread(metric).orElse(null)
            : latency ? summary.latencyMicros() : summary.bandwidthGbps();
    var lines = new ArrayList<>(test.map(TestView::notes).orElse(List.of()));
    if (spread == null) {
      lines.add("Nothing was measured.");
      return new Headline(summary.name(), summary.phase(), "", "", lines);
    }
    var figures = new ArrayList<String>();
    if (series.isPresent()) {
      figures.add(
          (series.get().rows().size() > 1 ? "Median at " : "At ")
              + TestView.label(series.get().workload()));
    } else if (summary.profiles() != null && summary.messageSizeBytes() != null) {
      figures.add("Median of the clients, at " + Sizes.format(summary.messageSizeBytes()));
    }
    if (spread.min() < spread.max()) {
      figures.add(
          "Worst %s, best %s"
              .formatted(
                  Figures.number(latency ? spread.max() : spread.min()),
                  Figures.number(latency ? spread.min() : spread.max())));
    }
    List<Double> ceilings =
        series.map(each -> TestView.thresholds(each, Thresholds::ceilingGbps)).orElse(List.of());
    if (!latency && ceilings.size() == 1) {
      figures.add(
          "%s of the ceiling of %s"
              .formatted(
                  Words.percent(spread.median() / ceilings.getFirst()),
                  Figures.number(ceilings.getFirst())));
    }
    lines.addAll(0, figures);
    return new Headline(
        summary.name(),
        summary.phase(),
        Figures.number(spread.median()),
        TestView.unit(metric),
        lines);
  }
}
