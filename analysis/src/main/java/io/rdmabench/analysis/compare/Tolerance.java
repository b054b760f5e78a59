package io.rdmabench.analysis.compare;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.ToleranceSpec;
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

  /** Parses it as a spec has it. What it leaves out has its default. */
  public static Tolerance of(ToleranceSpec written) {
    var spec =
        new BenchmarkSpec(
            null, null, null, null, null, null, written, null, null, null, null, null);
    return of(Planner.plan(spec, Policy.DEFAULT));
  }
}
