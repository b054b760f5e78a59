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
    Metric metric =
        summary.bandwidthGbps() == null ? Metric.P50LatencyMicros : Metric.BandwidthGbps;
    Spread spread = metric.isLatency() ? summary.latencyMicros() : summary.bandwidthGbps();
    List<Double> ceilings = List.of();
    var lines = new ArrayList<String>();
    if (test.isPresent() && !test.get().isStorage()) {
      ResultSeries series = test.get().headline();
      metric = summary.busBandwidthGbps() == null ? series.metric() : Metric.BusBandwidthGbps;
      spread = series.spread(metric).orElse(null);
      ceilings = TestView.thresholds(series, Thresholds::ceilingGbps);
      lines.add(scopeOf(series, metric));
      series
          .spread(Metric.TailRatio)
          .map(ratio -> "Under load, p99 is up to " + Metric.TailRatio.format(ratio.max()))
          .ifPresent(lines::add);
    } else if (summary.profiles() != null && summary.messageSizeBytes() != null) {
      lines.add("Median of the clients, at " + Sizes.format(summary.messageSizeBytes()));
    }
    List<String> notes = test.map(TestView::notes).orElse(List.of());
    if (spread == null) {
      lines = new ArrayList<>(notes);
      lines.add("Nothing was measured.");
      return new Headline(summary.name(), summary.phase(), "", "", lines);
    }
    if (spread.min() < spread.max()) {
      String worst = Figures.number(metric.isLatency() ? spread.max() : spread.min());
      String best = Figures.number(metric.isLatency() ? spread.min() : spread.max());
      lines.add("Worst %s, best %s".formatted(worst, best));
    }
    if (!metric.isLatency() && ceilings.size() == 1) {
      String share = Words.percent(spread.median() / ceilings.getFirst());
      lines.add(share + " of the ceiling of " + Figures.number(ceilings.getFirst()));
    }
    lines.addAll(notes);
    String median = Figures.number(spread.median());
    return new Headline(summary.name(), summary.phase(), median, TestView.unit(metric), lines);
  }

  private static String scopeOf(ResultSeries series, Metric metric) {
    String which = series.rows().size() > 1 ? "Median at " : "At ";
    return (metric == Metric.BusBandwidthGbps ? "Bus bandwidth at " : which)
        + TestView.label(series.workload());
  }
}
