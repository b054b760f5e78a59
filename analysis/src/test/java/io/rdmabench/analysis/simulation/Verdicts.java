package io.rdmabench.analysis.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Severity;
import io.rdmabench.crds.status.Phase;
import java.util.List;

/** Ways of looking at a verdict. */
public final class Verdicts {
  private Verdicts() {}

  public static List<Finding> failures(Verdict verdict) {
    return verdict.findings().stream()
        .filter(finding -> finding.severity() == Severity.Failure)
        .toList();
  }

  /** The one failure of a run that failed. */
  public static Finding onlyFailure(Verdict verdict) {
    assertThat(verdict.phase()).as(verdict.message()).isEqualTo(Phase.Failed);
    assertThat(failures(verdict)).hasSize(1);
    return failures(verdict).getFirst();
  }

  public static Finding finding(Verdict verdict, String reason) {
    return finding(verdict.findings(), reason);
  }

  public static Finding finding(List<Finding> findings, String reason) {
    assertThat(findings).map(Finding::reason).contains(reason);
    return findings.stream()
        .filter(finding -> finding.reason().equals(reason))
        .findFirst()
        .orElseThrow();
  }

  /** The verdict, which must be a pass. */
  public static Verdict passed(Verdict verdict) {
    assertThat(verdict.phase()).as(verdict.message()).isEqualTo(Phase.Passed);
    return verdict;
  }

  public static List<String> reasons(Verdict verdict) {
    return verdict.findings().stream().map(Finding::reason).toList();
  }
}
