package io.rdmabench.model.comparison;

import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.results.Report;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The document that {@code compare -o json} prints.
 *
 * @param trends one for each workload that could be compared
 * @param slower the worst first
 * @param omittedSlower readings of further slow pairs, beyond those listed
 * @param hostChanges on the nodes that both runs have
 */
public record ComparisonReport(
    String apiVersion,
    String kind,
    Phase phase,
    String message,
    RunHeader earlier,
    RunHeader later,
    TolerancePercent tolerance,
    List<Trend> trends,
    List<Slowdown> slower,
    long omittedSlower,
    List<EarlierFailure> earlierFailures,
    List<Uncompared> uncompared,
    List<HostChange> hostChanges) {
  public static final String KIND = "RdmaBenchmarkComparison";

  /** Identifies one of the two runs. */
  public record RunHeader(String name, Phase phase, @Nullable Instant startTime) {
    public static RunHeader of(String name, Report report) {
      return new RunHeader(
          name, report.phase(), report.benchmark() == null ? null : report.benchmark().startTime());
    }
  }

  /** How much lower a bandwidth may be, and how much higher a latency. */
  public record TolerancePercent(double bandwidthPercent, double latencyPercent) {}
}
