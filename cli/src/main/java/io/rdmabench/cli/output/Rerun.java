package io.rdmabench.cli.output;

import io.rdmabench.analysis.compare.ComparedRun;
import io.rdmabench.analysis.compare.RerunOutcome;
import io.rdmabench.analysis.compare.RerunScope;
import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.findings.FollowUp;
import io.rdmabench.report.view.PlainText;
import java.io.PrintWriter;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A run that is measured again, and what its rerun then says about it.
 *
 * @param scope absent unless only what failed is measured
 */
public record Rerun(ComparedRun earlier, @Nullable RerunScope scope) {
  /** The rerun's report with its final verdict, and what to print after it. */
  public record Ending(Report report, FollowUp next) {}

  public static Rerun of(
      ComparedRun earlier, Phase phase, boolean failedOnly, Predicate<String> exists) {
    return new Rerun(earlier, failedOnly ? new RerunScope(earlier, phase, exists) : null);
  }

  /** A saved report may be anyone's, so it is not enough to start such a run. */
  public static boolean overwritesDisk(BenchmarkSpec spec) {
    return Json.MAPPER.valueToTree(spec).path("storageTests").findValue("overwrite") != null;
  }

  public BenchmarkSpec spec() {
    return scope == null ? earlier.spec() : scope.spec();
  }

  /** Whether the run passed in full, so that nothing is left to measure. */
  public boolean isEmpty() {
    return scope != null && scope.isEmpty();
  }

  public boolean needsBaseline() {
    return scope == null || scope.needsBaseline();
  }

  public void announce(PrintWriter err) {
    if (scope != null) {
      err.println(PlainText.escape(scope.describe()));
    }
  }

  /**
   * Says what is fixed. The next rerun is of the new run, unless that lacks a failure that is left.
   *
   * @param ofNewRun gives the command that reruns the new run
   */
  public Ending after(Report report, Supplier<String> ofNewRun, String ofEarlierRun) {
    if (scope == null || ExitCode.of(report) == ExitCode.BAD_INPUT) {
      return new Ending(report, FollowUp.of(report.phase(), ofNewRun));
    }
    var outcome =
        RerunOutcome.of(earlier, scope, ComparedRun.of("the rerun", report), report.phase());
    Phase phase = outcome.phase(report.phase());
    String why =
        "The rerun by itself ended in %s, but that does not clear all that failed in %s."
            .formatted(report.phase(), earlier.name());
    return new Ending(
        phase == report.phase() ? report : report.withVerdict(phase, why),
        FollowUp.of(
                phase,
                outcome.isSelfContained(report.phase(), report.findings())
                    ? ofNewRun
                    : () -> ofEarlierRun)
            .after(outcome.sentences()));
  }
}
