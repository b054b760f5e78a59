package io.rdmabench.runner.peer;

import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.report.Measurement;
import io.rdmabench.crds.report.Outcome;
import io.rdmabench.crds.report.Problem;
import io.rdmabench.crds.units.Figures;
import java.util.stream.Stream;

/** One line for each outcome, for logs and progress. */
public final class Outcomes {
  private Outcomes() {}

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
