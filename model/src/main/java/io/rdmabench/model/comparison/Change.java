package io.rdmabench.model.comparison;

import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.results.Metric;
import java.util.Collection;
import java.util.Locale;

/** One value in both runs. */
public record Change(Metric metric, double before, double after) {
  /** The median before and the median after, of changes in one metric. */
  public static Change median(Collection<Change> changes) {
    return new Change(
        changes.iterator().next().metric(),
        TestSummary.Spread.of(changes.stream().mapToDouble(Change::before)).orElseThrow().median(),
        TestSummary.Spread.of(changes.stream().mapToDouble(Change::after)).orElseThrow().median());
  }

  public Change rounded() {
    return new Change(metric, Figures.rounded(before), Figures.rounded(after));
  }

  /** How much of its speed is left: 0.5 at half the bandwidth, and at twice the latency. */
  public double speedRatio() {
    return before == after ? 1 : metric.score(after, before);
  }

  /** Such as {@code 385 Gb/s → 190 Gb/s (-51%)}. */
  public String describe() {
    String values = metric.format(before) + " → " + metric.format(after);
    return before == 0
        ? values
        : String.format(Locale.ROOT, "%s (%+d%%)", values, Math.round(100 * (after / before - 1)));
  }
}
