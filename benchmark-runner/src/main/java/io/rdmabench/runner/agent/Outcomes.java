package io.rdmabench.runner.agent;

import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.MeasurementException;
import java.util.stream.Stream;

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
        step.turn().round(),
        step.turn().retest(),
        failure.kind(),
        failure.getMessage(),
        failure.remedy(),
        asClient ? failure.localObservations() : failure.peerObservations(),
        asClient ? failure.peerObservations() : failure.localObservations());
  }

  /** Returns one line for logs and progress output. */
  public static String describe(Outcome outcome) {
    return "%s, %s: %s"
        .formatted(
            outcome.workloadLabel(),
            outcome.pairLabel(),
            switch (outcome) {
              case Problem problem -> problem.message();
              case Measurement measured ->
                  Stream.concat(
                          Stream.ofNullable(measured.bandwidthGbps())
                              .map(bandwidth -> Figures.gbps(bandwidth.mean())),
                          Stream.ofNullable(measured.latencyMicros())
                              .map(latency -> Figures.micros(latency.p50())))
                      .collect(joining(", "));
            });
  }
}
