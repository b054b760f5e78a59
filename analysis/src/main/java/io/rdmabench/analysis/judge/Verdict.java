package io.rdmabench.analysis.judge;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.results.ResultTable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/**
 * How a run ended.
 *
 * @param findings the worst first
 * @param clearedNodes those that were measured in every test, and that no finding casts doubt on
 * @param results the graded table, which can take 100 MB; empty if nothing was measured
 */
public record Verdict(
    Phase phase,
    String message,
    List<TestSummary> tests,
    List<Finding> findings,
    Set<String> clearedNodes,
    ResultTable results) {

  /** For a run that ends before anything is measured. */
  public static Verdict unmeasured(List<Finding> findings, boolean cancelled) {
    return of(findings, cancelled, List.of(), Set.of(), "", ResultTable.EMPTY);
  }

  public static Verdict invalid(InvalidInputException mistakes) {
    return unmeasured(
        String.valueOf(mistakes.getMessage())
            .lines()
            .map(line -> Reason.InvalidSpec.about(Subject.RUN, line))
            .toList(),
        false);
  }

  static Verdict of(
      List<Finding> unsorted,
      boolean cancelled,
      List<TestSummary> tests,
      Set<String> clearedNodes,
      String passMessage,
      ResultTable results) {
    List<Finding> findings = unsorted.stream().sorted(Reason.WORST_FIRST).toList();
    boolean failed = findings.stream().map(Reason::of).anyMatch(Reason::fails);
    List<Finding> decisive =
        findings.stream()
            .filter(finding -> failed ? Reason.of(finding).fails() : Reason.preventsPass(finding))
            .toList();
    long measurements = tests.stream().mapToLong(TestSummary::measurements).sum();
    if (cancelled) {
      String message = "Cancelled after %s.".formatted(Figures.count(measurements, "measurement"));
      return new Verdict(Phase.Cancelled, message, tests, findings, Set.of(), results);
    } else if (!decisive.isEmpty()) {
      Finding worst = decisive.getFirst();
      String more =
          decisive.size() == 1 ? "" : " (%d more in the findings.)".formatted(decisive.size() - 1);
      String message = worst.message() + " " + worst.remedy() + more;
      return new Verdict(
          failed ? Phase.Failed : Phase.Error, message, tests, findings, clearedNodes, results);
    }
    return measurements == 0
        ? new Verdict(Phase.Error, "Nothing was measured.", tests, findings, Set.of(), results)
        : new Verdict(Phase.Passed, passMessage, tests, findings, clearedNodes, results);
  }

  /** The verdict with more findings, and with their effect on its phase, tests and nodes. */
  public Verdict with(List<Finding> more) {
    Set<String> cleared = new HashSet<>(clearedNodes);
    removeAffected(cleared, more, (finding, node) -> Subject.involves(finding, node, Map.of()));
    return of(
        Stream.concat(findings.stream(), more.stream()).toList(),
        phase == Phase.Cancelled,
        tests.stream().map(test -> applyFindings(test, more)).toList(),
        cleared,
        message,
        results);
  }

  /**
   * The verdict of a cancelled burn-in. What it proved before then stands, and it clears no node.
   */
  Verdict failedIfProved() {
    return findings.stream().map(Reason::of).anyMatch(Reason::fails)
        ? of(findings, false, tests, Set.of(), message, results)
        : this;
  }

  /** The same without its table, for a verdict that is kept in memory. */
  public Verdict withoutResults() {
    return new Verdict(phase, message, tests, findings, clearedNodes, ResultTable.EMPTY);
  }

  /** The failures that blame one component. */
  public List<Finding> culprits() {
    return findings.stream().filter(Subject::isCulprit).toList();
  }

  /** The names of the components that are blamed. */
  public List<String> suspects() {
    return Subject.suspectsIn(findings);
  }

  /** Lowers a test's phase to what the findings about that test imply. */
  static TestSummary applyFindings(TestSummary test, List<Finding> findings) {
    Phase phase = test.phase();
    for (Finding finding : findings) {
      if (test.name().equals(finding.test())
          && Reason.preventsPass(finding)
          && phase != Phase.Failed) {
        phase = Reason.of(finding).fails() ? Phase.Failed : Phase.Error;
      }
    }
    return test.withPhase(phase);
  }

  /** Removes the nodes that the findings keep from passing. */
  static void removeAffected(
      Set<String> nodes, List<Finding> findings, BiPredicate<Finding, String> involves) {
    for (Finding finding : findings) {
      Reason reason = Reason.of(finding);
      // A missed expectation affects only its own pairs, and too few nodes affect none.
      if (Reason.preventsPass(finding)
          && reason != Reason.BelowExpectation
          && reason != Reason.AboveErrorMark
          && reason != Reason.TooFewNodes) {
        nodes.removeIf(node -> involves.test(finding, node));
      }
    }
  }
}
