package io.rdmabench.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.crds.report.Finding;
import io.rdmabench.crds.report.Finding.Severity;
import io.rdmabench.crds.report.Phase;
import java.util.List;

/** Ways of looking at a verdict. */
final class Verdicts {
  private Verdicts() {}

  static List<Finding> failures(Verdict verdict) {
    return verdict.findings().stream()
        .filter(finding -> finding.severity() == Severity.Failure)
        .toList();
  }

  /** The one failure of a run that failed. */
  static Finding onlyFailure(Verdict verdict) {
    assertThat(verdict.phase()).as(verdict.message()).isEqualTo(Phase.Failed);
    assertThat(failures(verdict)).hasSize(1);
    return failures(verdict).getFirst();
  }

  static Finding finding(Verdict verdict, String reason) {
    return finding(verdict.findings(), reason);
  }

  static Finding finding(List<Finding> findings, String reason) {
    assertThat(findings).map(Finding::reason).contains(reason);
    return findings.stream()
        .filter(finding -> finding.reason().equals(reason))
        .findFirst()
        .orElseThrow();
  }
}
