package io.rdmabench.analysis.results;

import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.PeerGroup;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.Sample;
import java.util.Arrays;
import java.util.List;

/**
 * How many of the best readings are too good to be the reference. A slow node spoils two links of
 * an all-reduce, which in a small one may leave a single good link. So where no ceiling shows what
 * is good, that link counts, unless its ports were measured again and fell short.
 */
public record Outliers(ResultSeries series, WorkloadCriteria criteria, List<Reading> experiments) {
  public static final int MAX_LINKS_OF_SMALL_RING = 4;

  int among(double[] values) {
    boolean isSmallRing =
        criteria.test().pattern().type() == PatternSpec.Type.AllReduce
            && values.length <= MAX_LINKS_OF_SMALL_RING;
    return isSmallRing && isBelieved(Arrays.stream(values).max().orElseThrow())
        ? 0
        : PeerGroup.outliersAmong(values.length);
  }

  private boolean isBelieved(double gbps) {
    return series.rows().stream()
        .filter(row -> row.hasPlannedValue() && row.first().value(series.metric()) == gbps)
        .filter(row -> criteria.ceilingOf(row.pair()) == null)
        .anyMatch(row -> bestRetestOf(row) >= (1 - criteria.tolerance()) * gbps);
  }

  /** In either direction. Infinite if there was none. */
  private double bestRetestOf(PairResult link) {
    return experiments.stream()
        .filter(
            each -> each.pair().equals(link.pair()) || each.pair().equals(link.pair().reversed()))
        .filter(each -> !each.failed() && each.sample().validity() == Sample.Validity.VALID)
        .mapToDouble(each -> each.sample().value(series.metric()))
        .max()
        .orElse(Double.POSITIVE_INFINITY);
  }
}
