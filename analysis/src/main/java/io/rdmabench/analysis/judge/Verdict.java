package io.rdmabench.analysis.judge;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.input.InvalidInputException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * How a run ended.
 *
 * @param findings the worst first
 * @param clearedNodes those that were measured in every test, and that nothing casts doubt on
 */
public record Verdict(
    Phase phase,
    String message,
    List<TestSummary> tests,
    List<Finding> findings,
    Set<String> clearedNodes) {
  /** For a run that ends before anything is measured. */
  public static Verdict unmeasured(List<Finding> findings, boolean cancelled) {
    return of(findings, cancelled, List.of(), Set.of(), "");
  }

  /** An inspection sends nothing, and so clears no node. */
  public static Verdict ofInspection(List<Finding> findings, long ports, String praise) {
    Verdict judged = unmeasured(findings, false);
    boolean sound =
        ports > 0
            && findings.stream()
                .map(Reason::of)
                .noneMatch(reason -> reason.fails() || reason.blocksPass());
    return sound
        ? new Verdict(Phase.Passed, praise, List.of(), judged.findings(), Set.of())
        : judged;
  }

  public static Verdict invalid(InvalidInputException mistakes) {
    return unmeasured(
        String.valueOf(mistakes.getMessage())
            .lines()
            .map(
                line ->
                    Reason.InvalidSpec.about(
                        Subject.RUN,
                        line,
                        "Correct the spec, and run it again with kubectl replace --force -f FILE."))
            .toList(),
        false);
  }

  static Verdict of(
      List<Finding> unsorted,
      boolean cancelled,
      List<TestSummary> tests,
      Set<String> clearedNodes,
      String praise) {
    List<Finding> findings = unsorted.stream().sorted(Reason.WORST_FIRST).toList();
    List<Finding> failures =
        findings.stream().filter(finding -> Reason.of(finding).fails()).toList();
    List<Finding> grave =
        failures.isEmpty()
            ? findings.stream().filter(finding -> Reason.of(finding).blocksPass()).toList()
            : failures;
    long measurements = tests.stream().mapToLong(TestSummary::measurements).sum();
    if (cancelled) {
      return new Verdict(
          Phase.Cancelled,
          "Cancelled after %s.".formatted(Figures.count(measurements, "measurement")),
          tests,
          findings,
          Set.of());
    } else if (!grave.isEmpty()) {
      String more =
          grave.size() == 1 ? "" : " (%d more in the findings.)".formatted(grave.size() - 1);
      return new Verdict(
          failures.isEmpty() ? Phase.Error : Phase.Failed,
          grave.getFirst().message() + " " + grave.getFirst().remedy() + more,
          tests,
          findings,
          clearedNodes);
    }
    return measurements == 0
        ? new Verdict(Phase.Error, "Nothing was measured.", tests, findings, Set.of())
        : new Verdict(Phase.Passed, praise, tests, findings, clearedNodes);
  }

  /** What this finding too would have led to. */
  public Verdict with(Finding finding) {
    return of(
        Stream.concat(findings.stream(), Stream.of(finding)).toList(),
        phase == Phase.Cancelled,
        tests,
        clearedNodes,
        message);
  }

  /** The failures that name one part. */
  public List<Finding> culprits() {
    return findings.stream().filter(Subject::isCulprit).toList();
  }

  /** The culprits by the names that people use. */
  public List<String> suspects() {
    return culprits().stream().map(Subject::of).map(Subject::label).distinct().toList();
  }
}
