package io.rdmabench.cli.output;

import io.rdmabench.analysis.compare.RunComparison;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.comparison.HostChange;
import io.rdmabench.model.comparison.Slowdown;
import io.rdmabench.model.comparison.Trend;
import io.rdmabench.model.comparison.Uncompared;
import io.rdmabench.model.finding.Words;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A comparison with its verdict, as {@code compare -o json} prints it. */
public record ComparisonReport(
    String apiVersion,
    String kind,
    Phase phase,
    String message,
    Side earlier,
    Side later,
    Tolerance tolerance,
    List<Trend> trends,
    List<Slowdown> slower,
    long omittedSlower,
    List<Uncompared> uncompared,
    List<HostChange> hostChanges) {

  public record Side(String name, Phase phase, @Nullable Instant startTime) {}

  record Tolerance(double bandwidthPercent, double latencyPercent) {}

  public static ComparisonReport of(
      Side earlier, Side later, Plan tolerances, RunComparison found) {
    Map.Entry<Phase, String> verdict = verdict(later, found);
    return new ComparisonReport(
        RdmaBenchmark.API_VERSION,
        "RdmaBenchmarkComparison",
        verdict.getKey(),
        verdict.getValue(),
        earlier,
        later,
        new Tolerance(
            Figures.rounded(100 * tolerances.bandwidthTolerance()),
            Figures.rounded(100 * tolerances.latencyTolerance())),
        found.trends(),
        found.slower(),
        found.omittedSlower(),
        found.uncompared(),
        found.hostChanges());
  }

  private static Map.Entry<Phase, String> verdict(Side later, RunComparison found) {
    if (!found.slower().isEmpty()) {
      return Map.entry(
          Phase.Failed,
          Words.list(found.slower().stream().map(Slowdown::label).distinct().toList(), 3)
              + " got slower.");
    } else if (found.compared() == 0) {
      return Map.entry(
          Phase.Error,
          "Nothing could be compared: no port ran a test with the same settings in both runs.");
    } else if (!later.phase().isFinal()) {
      return Map.entry(
          Phase.Error, "Nothing is slower so far, but %s has not ended.".formatted(later.name()));
    } else if (found.uncompared().stream().anyMatch(gap -> isOwed(gap, later))) {
      return Map.entry(
          Phase.Error,
          "Nothing got slower, but some figures are missing this time. See the report of %s."
              .formatted(later.name()));
    }
    return Map.entry(
        Phase.Passed,
        found.uncompared().isEmpty()
            ? "Nothing got slower."
            : "Of what could be compared, nothing got slower.");
  }

  /** A run that passed left a node out on purpose. Any other may have found it dead. */
  private static boolean isOwed(Uncompared gap, Side later) {
    return gap.kind() == Uncompared.GapKind.Lost
        || (gap.kind() == Uncompared.GapKind.OnlyEarlier
            && gap.node() != null
            && later.phase() != Phase.Passed);
  }
}
