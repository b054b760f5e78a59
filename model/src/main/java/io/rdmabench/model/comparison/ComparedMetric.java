package io.rdmabench.model.comparison;

import io.rdmabench.crds.units.Figures;

/** The one figure by which two results are held against each other. */
public enum ComparedMetric {
  BandwidthGbps,
  P50LatencyMicros;

  public boolean isTime() {
    return this == P50LatencyMicros;
  }

  public String format(double figure) {
    return switch (this) {
      case BandwidthGbps -> Figures.gbps(figure);
      case P50LatencyMicros -> Figures.micros(figure);
    };
  }

  public float better(float one, float other) {
    return isTime() ? Math.min(one, other) : Math.max(one, other);
  }
}
