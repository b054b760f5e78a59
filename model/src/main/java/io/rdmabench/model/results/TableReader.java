package io.rdmabench.model.results;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.workload.SpecTests;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds the table of a stored run or a saved report, with the grades that were stored.
 *
 * @param tests the verdict's summaries; empty, like the thresholds, until the run has been judged
 * @param busyNodes those on which a job started during the run
 */
public record TableReader(
    @Nullable BenchmarkSpec spec,
    List<TestSummary> tests,
    List<Finding> findings,
    List<Thresholds> thresholds,
    Set<String> busyNodes) {

  /** The nodes that a finished run left out for being busy. */
  public static Set<String> busyNodesIn(List<Finding> findings) {
    return findings.stream()
        .filter(finding -> finding.reason().equals(Reason.NodeBusy.name()))
        .flatMap(finding -> Stream.ofNullable(finding.node()))
        .collect(toSet());
  }

  /** Reads each stream once. */
  public ResultTable read(
      Stream<Outcome> outcomes, List<StorageMeasurement> storage, Stream<GradedPairs> grades) {
    var builder = new TableBuilder(thresholds);
    if (spec != null) {
      for (TestSpec test : SpecTests.of(spec)) {
        String name = SpecTests.nameOf(spec, test);
        if (test.burnIn() != null) {
          builder.markBurnIn(name);
        }
        builder.setMetric(name, Metric.of(SpecTests.measureOf(test)));
        PatternSpec pattern = test.pattern() != null ? test.pattern() : spec.pattern();
        // Once there are thresholds they give the pattern, which --loopback may have replaced.
        if (thresholds.isEmpty() && pattern != null && pattern.type() == PatternSpec.Type.Incast) {
          builder.markIncast(name);
        }
      }
    }
    outcomes.forEach(outcome -> builder.add(outcome, Sample.of(outcome, busyNodes)));
    storage.forEach(measured -> builder.add(measured, busyNodes));
    ResultTable table = builder.build();
    Iterator<GradedPairs> stored = grades.iterator();
    if (!stored.hasNext()) {
      GradeMigration.apply(table, tests, findings);
    }
    stored.forEachRemaining(entry -> table.series(entry.workload()).ifPresent(entry::applyTo));
    return table;
  }
}
