package io.rdmabench.model.comparison;

import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.units.Figures;
import java.util.Collection;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** One figure in both runs. */
public record Change(ComparedMetric metric, double before, double after) {
  /** The median before and the median after, of figures of one metric. */
  public static Change median(Collection<Change> changes) {
    ToDoubleFunction<ToDoubleFunction<Change>> middle =
        side -> TestSummary.Spread.of(changes.stream().mapToDouble(side)).orElseThrow().median();
    return new Change(
        changes.iterator().next().metric(),
        middle.applyAsDouble(Change::before),
        middle.applyAsDouble(Change::after));
  }

  /** Without the digits that a figure gained by being kept as a float. */
  public Change rounded() {
    return new Change(metric, Figures.rounded(before), Figures.rounded(after));
  }

  /** How much of its speed is left: 0.5 at half the bandwidth, and at twice the latency. */
  public double speedRatio() {
    if (before == after) {
      return 1;
    }
    return metric.isTime() ? before / after : after / before;
  }

  /** Such as {@code 385 Gb/s → 190 Gb/s (-51%)}. */
  public String describe() {
    return "%s → %s%s"
        .formatted(
            metric.format(before),
            metric.format(after),
            before == 0
                ? ""
                : String.format(Locale.ROOT, " (%+d%%)", Math.round(100 * (after / before - 1))));
  }
}
