package io.rdmabench.analysis.compare;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.comparison.EarlierFailure;
import io.rdmabench.model.comparison.EarlierFailure.FailureStatus;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** What a rerun shows about the failures and the gaps of the run that it repeats. */
public record RerunOutcome(List<EarlierFailure> failures, List<String> nowCovered) {
  public static RerunOutcome of(
      ComparedRun earlier, RerunScope scope, ComparedRun later, Phase laterPhase) {
    var comparison = new RunComparison(earlier, later, Tolerance.of(earlier.tolerance()));
    var covered = new ArrayList<>(scope.uncovered());
    covered.retainAll(later.hosts.keySet());
    covered.removeAll(Set.copyOf(new RerunScope(later, laterPhase).uncovered()));
    return new RerunOutcome(
        FailureRecheck.of(comparison), laterPhase == Phase.Cancelled ? List.of() : covered);
  }

  public List<String> sentences() {
    var sentences = new ArrayList<String>();
    for (FailureStatus status : FailureStatus.values()) {
      ComparisonReports.partsWith(status, failures).ifPresent(sentences::add);
    }
    if (!nowCovered.isEmpty()) {
      sentences.add("Now measured: %s.".formatted(Words.list(nowCovered)));
    }
    return sentences;
  }

  /** A rerun on a few nodes may pass by itself, and still not clear what failed among many. */
  public Phase phase(Phase own) {
    if (has(FailureStatus.StillFailing) && own != Phase.Cancelled) {
      return Phase.Failed;
    }
    return own == Phase.Passed && has(FailureStatus.NotTested) ? Phase.Error : own;
  }

  /**
   * Whether the rerun's own findings hold all that is left to do, so that it can be rerun in turn.
   */
  public boolean isSelfContained(Phase phase, List<Finding> own) {
    // Such a run removes no taint, so what it shows to be fixed must be measured once more.
    if (phase != Phase.Failed && !failures.isEmpty()) {
      return false;
    }
    Set<String> failing =
        Set.copyOf(
            own.stream()
                .filter(each -> each.severity() == Finding.Severity.Failure)
                .map(Subject::labelOf)
                .toList());
    return failures.stream()
        .allMatch(
            each ->
                each.status() == FailureStatus.Fixed
                    || failing.contains(Subject.labelOf(each.finding())));
  }

  private boolean has(FailureStatus status) {
    return failures.stream().anyMatch(each -> each.status() == status);
  }
}
