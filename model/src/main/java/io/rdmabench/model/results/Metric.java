package io.rdmabench.model.results;

import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.units.Figures;
import java.util.function.DoubleFunction;

/** A quantity that a sample holds. The constants' names are stored and printed. */
public enum Metric {
  BandwidthGbps(Figures::gbps),
  MessagesPerSecond(Figures::messageRate),
  Iops(iops -> Figures.number(iops) + " IOPS"),
  P50LatencyMicros(Figures::micros),
  MeanLatencyMicros(Figures::micros),
  P99LatencyMicros(Figures::micros),
  /** Of the all-reduce in which the pair is a link, as is the next. */
  BusBandwidthGbps(Figures::gbps),
  AlgorithmBandwidthGbps(Figures::gbps),
  LoadedP99LatencyMicros(Figures::micros),
  /** The 99th percentile under load, over the quiet one. */
  TailRatio(ratio -> Figures.number(ratio) + "×");

  @SuppressWarnings("ImmutableEnumChecker")
  private final DoubleFunction<String> format;

  Metric(DoubleFunction<String> format) {
    this.format = format;
  }

  /** The metric that a test is graded on. */
  public static Metric of(Measure measure) {
    return measure == Measure.Latency ? P50LatencyMicros : BandwidthGbps;
  }

  /** Whether it is a time or a ratio of times, so that less is better. */
  public boolean isLatency() {
    return this == P50LatencyMicros
        || this == MeanLatencyMicros
        || this == P99LatencyMicros
        || this == LoadedP99LatencyMicros
        || this == TailRatio;
  }

  /** How good a value is relative to a reference: 1 if equal, and below 1 if it is worse. */
  public double score(double value, double reference) {
    return isLatency() ? reference / value : value / reference;
  }

  /** The lowest score within a tolerance, which is a fraction of the reference. */
  public double minScore(double tolerance) {
    return isLatency() ? 1 / (1 + tolerance) : 1 - tolerance;
  }

  /** The worst value within a tolerance of a reference. */
  public double worstWithin(double tolerance, double reference) {
    return reference * (isLatency() ? 1 + tolerance : 1 - tolerance);
  }

  public double better(double one, double other) {
    return isLatency() ? Math.min(one, other) : Math.max(one, other);
  }

  /** The value with its unit. */
  public String format(double value) {
    return format.apply(value);
  }
}
