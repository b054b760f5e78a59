package io.rdmabench.cli.output;

import io.rdmabench.analysis.compare.ComparedRun;
import io.rdmabench.analysis.compare.RerunOutcome;
import io.rdmabench.analysis.compare.RerunScope;
import io.rdmabench.cli.command.ExitCode;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.findings.FollowUp;
import io.rdmabench.report.view.PlainText;
import java.io.PrintWriter;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A run that is measured again, and what its rerun then says about it.
 *
 * @param scope absent unless only what failed is measured
 */
public record Rerun(ComparedRun earlier, @Nullable RerunScope scope) {
  /** What to print after the rerun's report, and the exit code. */
  public record Ending(FollowUp next, int exitCode) {}

  public static Rerun of(ComparedRun earlier, Phase phase, boolean failedOnly) {
    return new Rerun(earlier, failedOnly ? new RerunScope(earlier, phase) : null);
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
    int own = ExitCode.of(report);
    if (scope == null || own == ExitCode.BAD_INPUT) {
      return new Ending(FollowUp.of(report.phase(), ofNewRun), own);
    }
    var outcome =
        RerunOutcome.of(earlier, scope, ComparedRun.of("the rerun", report), report.phase());
    Phase phase = outcome.phase(report.phase());
    return new Ending(
        FollowUp.of(
                phase, outcome.isSelfContained(report.findings()) ? ofNewRun : () -> ofEarlierRun)
            .after(outcome.sentences()),
        ExitCode.of(phase));
  }
}
