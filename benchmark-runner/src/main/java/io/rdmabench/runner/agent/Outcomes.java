package io.rdmabench.runner.agent;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.MeasurementException;
import java.util.StringJoiner;

/** Converts failures to outcomes, and outcomes to log lines. */
public final class Outcomes {
  private Outcomes() {}

  public static Problem problem(
      Step step, Workload workload, MeasurementException failure, boolean asClient) {
    return new Problem(
        workload.test(),
        workload.messageSizeBytes(),
        workload.queuePairs(),
        step.client(),
        step.server(),
        step.context().round(),
        step.context().retest(),
        step.context().experiment(),
        failure.kind(),
        failure.getMessage(),
        failure.remedy(),
        asClient ? failure.localObservations() : failure.peerObservations(),
        asClient ? failure.peerObservations() : failure.localObservations());
  }

  /** Returns one line for logs and progress output. */
  public static String describe(Outcome outcome) {
    var details = new StringJoiner(", ");
    switch (outcome) {
      case Problem problem -> details.add(problem.message());
      case Measurement measured -> {
        if (measured.bandwidthGbps() != null) {
          details.add(Figures.gbps(measured.bandwidthGbps().mean()));
        }
        if (measured.latencyMicros() != null) {
          details.add(Figures.micros(measured.latencyMicros().p50()));
        }
      }
    }
    Experiment experiment = outcome.experiment();
    String changed = experiment == null ? "" : " (%s)".formatted(experiment.describe());
    return "%s, %s%s: %s".formatted(outcome.workloadLabel(), outcome.pairLabel(), changed, details);
  }
}
