package io.rdmabench.cli.command;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.results.Report;
import java.util.Set;

/** The exit codes that every command shares. */
public final class ExitCode {
  public static final int OK = 0;
  public static final int FAILED = 1;
  public static final int BAD_INPUT = 2;

  /** Something was not measured, or the output could not be written. */
  public static final int ERROR = 3;

  /** Mistakes in a spec that show only once the hosts or the cluster are known. */
  private static final Set<String> BAD_INPUT_REASONS =
      Set.of(Reason.InvalidSpec.name(), Reason.UnknownNode.name(), Reason.UnknownDevice.name());

  private ExitCode() {}

  public static int of(Phase phase) {
    return switch (phase) {
      case Passed -> OK;
      case Failed -> FAILED;
      default -> ERROR;
    };
  }

  public static int of(Report report) {
    return report.findings().stream().map(Finding::reason).anyMatch(BAD_INPUT_REASONS::contains)
        ? BAD_INPUT
        : of(report.phase());
  }
}
