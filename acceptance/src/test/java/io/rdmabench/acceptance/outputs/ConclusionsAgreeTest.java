package io.rdmabench.acceptance.outputs;

import static io.rdmabench.acceptance.outputs.RandomRun.describe;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.compare.ComparedRun;
import io.rdmabench.analysis.compare.RunComparison;
import io.rdmabench.analysis.compare.Tolerance;
import io.rdmabench.analysis.run.NodeSummaries;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.comparison.Slowdown;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.workload.PortId;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** For any simulated run, the findings, the metrics and compare agree with the judge's rows. */
class ConclusionsAgreeTest {
  private static final Pattern QUOTED_PAIR =
      Pattern.compile("(t\\d \\([^)]+\\)) on (\\S+ → \\S+) gave ([\\d.]+)");

  private RandomRun run;

  @ParameterizedTest
  @MethodSource("io.rdmabench.acceptance.outputs.RandomRun#seeds")
  void everyConclusionRestsOnTheRows(int seed) throws IOException {
    run = RandomRun.of(seed, false);

    checkFindings();
    checkMetrics();
    checkComparison(RandomRun.of(seed, true));
  }

  @Test
  void theSeedsCoverTheGradesThatASimulationCanGive() throws IOException {
    Set<Grade> ofVerbs = EnumSet.noneOf(Grade.class);
    Set<Grade> ofStorage = EnumSet.noneOf(Grade.class);
    for (int seed : RandomRun.seeds().toArray()) {
      RandomRun.of(seed, false)
          .rows()
          .forEach(
              row -> (row.workload().profile() == null ? ofVerbs : ofStorage).add(row.grade()));
    }

    assertThat(ofVerbs)
        .contains(
            Grade.Ok,
            Grade.Tolerated,
            Grade.Recovered,
            Grade.Busy,
            Grade.Invalid,
            Grade.BelowThreshold,
            Grade.Slow,
            Grade.Failed);
    assertThat(ofStorage).contains(Grade.Ok, Grade.Recovered, Grade.BelowThreshold, Grade.Slow);
  }

  private void checkFindings() {
    List<Finding> failures =
        run.report().findings().stream()
            .filter(each -> each.severity() == Finding.Severity.Failure)
            .toList();
    List<PairResult> failing = run.rows().filter(row -> row.grade().fails()).toList();

    assertThat(run.rows()).as(run.spec()).noneMatch(row -> row.grade() == Grade.Ungraded);
    for (PairResult row : failing) {
      assertThat(failures)
          .as("a finding for %s", describe(row))
          .anyMatch(failure -> isAbout(failure, row));
    }
    for (Finding failure : failures) {
      if (!failure.message().contains("failed while all nodes ran both ways")) {
        assertThat(failing).as("a row for %s", failure).anyMatch(row -> isAbout(failure, row));
      }
      for (MatchResult quote : QUOTED_PAIR.matcher(failure.message()).results().toList()) {
        assertThat(failing)
            .as(failure.message())
            .filteredOn(
                row ->
                    row.workload().label().equals(quote.group(1))
                        && row.label().equals(quote.group(2)))
            .singleElement()
            .matches(
                row ->
                    row.samples().stream()
                        .flatMap(sample -> sample.values().values().stream())
                        .map(Figures::number)
                        .anyMatch(quote.group(3)::equals));
      }
    }
    for (TestSummary test : run.report().tests()) {
      assertThat(test.phase() == Phase.Failed)
          .as("%s is %s", test.name(), test.phase())
          .isEqualTo(
              run.rows(test.name()).anyMatch(row -> row.grade().fails())
                  || failsUnderLoad(test.name()));
    }
  }

  /** The load on the spine has no rows. */
  private boolean failsUnderLoad(String test) {
    return run.report().findings().stream()
        .anyMatch(
            each ->
                test.equals(each.test())
                    && each.message().contains("failed while all nodes ran both ways"));
  }

  /** A missed expectation names its worst pair, and stands for all pairs of its test. */
  private static boolean isAbout(Finding failure, PairResult row) {
    return failure.reason().equals("BelowExpectation")
        ? row.workload().test().equals(failure.test())
        : Stream.of(row.client(), row.server())
            .anyMatch(
                end ->
                    (failure.node() == null || failure.node().equals(end.node()))
                        && (failure.rail() == null
                            || !end.hasDevice()
                            || failure.rail().equals(end.rail())));
  }

  /**
   * A port's figure is that of one of its pairs, and a port that is blamed for failing has none.
   */
  private void checkMetrics() {
    var summaries = new NodeSummaries(run.plan(), run.verdict());
    for (Host host : run.report().hosts()) {
      NodeSummary node = summaries.of(host.node());
      for (NodeSummary.PortResult port : node.ports()) {
        var id = new PortId(host.node(), port.rail());
        Predicate<PairResult> ofPort =
            row -> row.client().id().equals(id) || row.server().id().equals(id);
        if (port.failed()) {
          assertThat(run.rows().filter(ofPort)).anyMatch(row -> row.grade() == Grade.Failed);
          continue;
        }
        assertThat(run.verdict().results().headline(port.test()).orElseThrow().rows())
            .filteredOn(ofPort.and(PairResult::hasValue))
            .map(row -> Figures.rounded(row.value()))
            .contains(port.gbps() != null ? port.gbps() : port.micros());
        List<PairResult> inbound =
            run.rows(port.test()).filter(row -> row.server().id().equals(id)).toList();
        assertThat(
                node.verdict() == NodeSummary.NodeVerdict.Failed
                    && !inbound.isEmpty()
                    && inbound.stream().allMatch(row -> row.grade() == Grade.Failed)
                    && node.faults().stream().anyMatch(fault -> port.rail().equals(fault.rail())))
            .as("%s has a figure, though every pair into it failed", id)
            .isFalse();
      }
      assertThat(node.verdict() == NodeSummary.NodeVerdict.Failed)
          .isEqualTo(
              run.verdict().culprits().stream().anyMatch(each -> host.node().equals(each.node())));
    }
  }

  /**
   * Compare quotes the rows' figures, and sees each pair that fell far below its healthy figure.
   */
  private void checkComparison(RandomRun healthy) {
    List<Slowdown> slower =
        new RunComparison(
                ComparedRun.of("before", healthy.report()),
                ComparedRun.of("after", run.report()),
                Tolerance.of(run.plan()))
            .slower();
    for (Slowdown slowdown : slower) {
      assertThat(figuresOn(slowdown, healthy)).contains(slowdown.change().before());
      assertThat(figuresOn(slowdown, run)).contains(slowdown.change().after());
    }
    for (PairResult row :
        run.rows()
            .filter(each -> each.grade() == Grade.Slow && each.isPlanned() && each.score() < 0.8)
            .toList()) {
      assertThat(slower)
          .as(describe(row))
          .anyMatch(slowdown -> slowdown.nodes().stream().anyMatch(row.pair().nodes()::contains));
    }
  }

  private static List<Double> figuresOn(Slowdown slowdown, RandomRun run) {
    return run.rows()
        .filter(row -> row.hasValue() && row.workload().label().equals(slowdown.workload()))
        .filter(row -> slowdown.nodes().stream().anyMatch(row.pair().nodes()::contains))
        .map(row -> Figures.rounded(row.value()))
        .toList();
  }
}
