package io.rdmabench.analysis.results;

import io.rdmabench.analysis.plan.SpecThreshold;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.Sample;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One value of a sample against one threshold of an {@code expect}. */
record ThresholdCheck(Metric metric, double value, double threshold) {

  /** Empty if the threshold is a percentage of the ceiling, and there is no ceiling. */
  static Optional<ThresholdCheck> of(
      SpecThreshold.Kind kind, double limit, @Nullable Double ceilingGbps, Sample sample) {
    Metric metric =
        switch (kind) {
          case MIN_GBPS, MIN_PERCENT_OF_CEILING -> Metric.BandwidthGbps;
          case MIN_MESSAGES_PER_SECOND ->
              sample.values().containsKey(Metric.Iops) ? Metric.Iops : Metric.MessagesPerSecond;
          case MAX_MEAN_MICROS -> Metric.MeanLatencyMicros;
          case MAX_P50_MICROS -> Metric.P50LatencyMicros;
          case MAX_P99_MICROS -> Metric.P99LatencyMicros;
        };
    return resolve(kind, limit, ceilingGbps)
        .map(threshold -> new ThresholdCheck(metric, sample.value(metric), threshold));
  }

  /** The threshold in the unit of its metric. */
  static Optional<Double> resolve(
      SpecThreshold.Kind kind, double limit, @Nullable Double ceilingGbps) {
    return kind == SpecThreshold.Kind.MIN_PERCENT_OF_CEILING
        ? Optional.ofNullable(ceilingGbps).map(gbps -> gbps * limit / 100)
        : Optional.of(limit);
  }

  /** 1 at the threshold, and lower the worse the value is. */
  double score() {
    return metric.score(value, threshold);
  }

  boolean isMissed() {
    return score() < 1;
  }
}
