package io.rdmabench.analysis.compare;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.model.comparison.Change;
import io.rdmabench.model.results.Metric;

/** How much lower a bandwidth may be, and how much higher a latency, as fractions. */
public record Tolerance(double bandwidth, double latency) {
  public static Tolerance of(Plan plan) {
    return new Tolerance(plan.bandwidthTolerance(), plan.latencyTolerance());
  }

  boolean isExceededBy(Change change) {
    Metric metric = change.metric();
    return change.speedRatio() < metric.minScore(metric.isLatency() ? latency : bandwidth);
  }
}
