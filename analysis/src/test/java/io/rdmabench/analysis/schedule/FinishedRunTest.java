package io.rdmabench.analysis.schedule;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.schedule.FinishedRun.SkippedComparison;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.results.NodeSummary.Fault;
import io.rdmabench.model.results.NodeSummary.NodeVerdict;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a run changes in the records of its nodes, and what it leaves alone. */
class FinishedRunTest {
  private static final Instant START = NodeChangesTest.START;

  private final List<ObservedNode> cluster =
      Stream.of("a", "b", "c")
          .map(name -> NodeChangesTest.observed(name, "1", true, null))
          .toList();
  private List<KnownNode> known = cluster.stream().map(KnownNode::of).toList();
  private boolean inspects;
  private Set<SkippedComparison> skipped = Set.of();
  private int runs;

  @Test
  void aFaultLastsUntilItsNodePasses() {
    end(Trigger.Time, List.of(), failed("a", Reason.SlowPort), passed("b"));
    end(Trigger.Time, List.of(), passed("b"), passed("c"));
    end(
        Trigger.Time,
        List.of(Reason.ImageNotPulled.about(Subject.node("a"), "", "")),
        unknown("a"));
    assertThat(verdictOf("a").run()).isEqualTo("run1");
    assertThat(verdictOf("a").faults()).extracting(Fault::reason).containsExactly("SlowPort");
    assertThat(verdictOf("b").run()).isEqualTo("run2");

    end(Trigger.NodeChange, List.of(), passed("a"));
    assertThat(verdictOf("a").current()).isEqualTo(NodeVerdict.Passed);
    assertThat(verdictOf("a").faults()).isEmpty();
  }

  @Test
  void aCheckCannotEndADropAgainstTheBaseline() {
    end(Trigger.Time, List.of(), failed("a", Reason.BelowBaseline));
    end(Trigger.NodeChange, List.of(), failed("a", Reason.PortDown));
    end(Trigger.NodeChange, List.of(), passed("a"));
    assertThat(verdictOf("a").current()).isEqualTo(NodeVerdict.Failed);
    assertThat(verdictOf("a").faults()).extracting(Fault::reason).containsExactly("BelowBaseline");

    end(Trigger.Time, List.of(), passed("a"));
    assertThat(verdictOf("a").current()).isEqualTo(NodeVerdict.Passed);
  }

  @Test
  void aFailureThatBlamesNoNodeStandsUntilEachThatHadAPartIsJudged() {
    end(Trigger.Time, List.of(), passed("a"), passed("b"), passed("c"));
    Finding path = failure("{\"reason\": \"SlowPath\", \"node\": \"a\", \"peer\": \"b\"}");
    end(Trigger.Time, List.of(path), unknown("a"), unknown("b"), unknown("c"));
    end(Trigger.NodeChange, List.of(), passed("a"), passed("b"));
    end(Trigger.Time, List.of(), passed("b"), passed("c"));
    end(Trigger.Time, List.of(), passed("a"), passed("c"));
    end(Trigger.Time, List.of(), passed("a"), failed("b", Reason.NodeNotReady));
    end(Trigger.NodeChange, List.of(), passed("b"));

    assertThat(verdictOf("a").suspicion().reason()).isEqualTo("SlowPath");
    assertThat(known)
        .extracting(node -> node.verdict().current())
        .containsExactly(NodeVerdict.Unknown, NodeVerdict.Unknown, NodeVerdict.Passed);
    assertThat(known)
        .flatExtracting(node -> node.failedRun().stream().toList())
        .containsExactly("run2", "run2");

    end(Trigger.Time, List.of(), passed("a"), passed("b"));
    assertThat(known).allMatch(node -> node.failedRun().isEmpty());
  }

  @Test
  void aSuspectWaitsForEachOfItsPeersThatIsNotGone() {
    end(Trigger.Time, List.of(slowPathTo("b")), unknown("a"), unknown("b"));
    end(Trigger.Time, List.of(slowPathTo("c")), unknown("a"), unknown("c"));
    end(Trigger.Time, List.of(), passed("a"), passed("c"));
    assertThat(verdictOf("a").current()).isEqualTo(NodeVerdict.Unknown);

    known = known.stream().filter(node -> !node.name().equals("b")).toList();
    end(Trigger.Time, List.of(), passed("a"), passed("c"));
    assertThat(verdictOf("a").current()).isEqualTo(NodeVerdict.Passed);
  }

  @Test
  void aDropSurvivesAnotherFailureAndTheCheckThatEndsThat() {
    end(Trigger.Time, List.of(), failed("a", Reason.BelowBaseline));
    FinishedRun down = end(Trigger.Time, List.of(), failed("a", Reason.NodeNotReady));
    assertThat(down.update(known, cluster)).isEqualTo(known);
    end(Trigger.NodeChange, List.of(), passed("a"));

    assertThat(verdictOf("a").current()).isEqualTo(NodeVerdict.Failed);
    assertThat(verdictOf("a").faults()).extracting(Fault::reason).containsExactly("BelowBaseline");
  }

  @ParameterizedTest
  @EnumSource(names = {"BelowBaseline", "SlowStorageClient"})
  void aFaultThatAComparisonFoundEndsOnlyByThatComparison(Reason reason) {
    end(Trigger.Time, List.of(), failed("a", reason));
    skipped = Set.of(new SkippedComparison("a", reason, "bw"));
    end(Trigger.Time, List.of(), passed("a"));
    assertThat(verdictOf("a").current()).isEqualTo(NodeVerdict.Failed);

    skipped = Set.of(new SkippedComparison("a", reason, "other"));
    end(Trigger.Time, List.of(), passed("a"));
    assertThat(verdictOf("a").current()).isEqualTo(NodeVerdict.Passed);
  }

  @Test
  void aDropOfMostPortsEndsOnlyWhereItIsCompared() {
    end(
        Trigger.Time,
        List.of(failure("{\"reason\": \"BelowBaseline\", \"test\": \"bw\"}")),
        unknown("a"),
        unknown("b"));
    skipped = Set.of(new SkippedComparison("a", Reason.BelowBaseline, "bw"));
    end(Trigger.Time, List.of(), passed("a"), passed("b"));

    assertThat(verdictOf("a").current()).isEqualTo(NodeVerdict.Unknown);
    assertThat(verdictOf("b").current()).isEqualTo(NodeVerdict.Passed);
  }

  @Test
  void beingDownNeitherShowsNorHidesThatANodeHasRdma() {
    end(Trigger.Time, List.of(), passed("a"));
    end(
        Trigger.Time,
        List.of(),
        failed("a", Reason.NodeNotReady),
        failed("b", Reason.NodeNotReady));

    assertThat(known).extracting(KnownNode::hasShownRdma).containsExactly(true, false, false);
  }

  @Test
  void aSlowGroupMakesSuspectsOfItsOwnNodesAlone() {
    end(
        Trigger.Time,
        List.of(failure("{\"reason\": \"SlowGroup\", \"group\": \"leaf1\"}")),
        unknown("a"),
        unknown("b"));

    assertThat(verdictOf("a").suspicion()).isNotNull();
    assertThat(verdictOf("b").suspicion()).isNull();
  }

  @Test
  void anInspectionEndsAFaultWithoutPassingTheNode() {
    inspects = true;
    end(Trigger.Time, List.of(), failed("a", Reason.PortDown));
    end(Trigger.Time, List.of(Reason.RunnerLost.about(Subject.node("a"), "", "")), unknown("a"));
    assertThat(verdictOf("a").current()).isEqualTo(NodeVerdict.Failed);

    end(Trigger.Time, List.of(), unknown("a"));
    assertThat(verdictOf("a").current()).isEqualTo(NodeVerdict.Unknown);
    assertThat(verdictOf("a").faults()).isEmpty();
  }

  @Test
  void aNodeThatNeverHadRdmaNeedsNoCheck() {
    end(Trigger.Time, List.of(), passed("b"));
    known = known.stream().map(node -> node.changed(START, true)).toList();
    end(
        Trigger.NodeChange,
        Stream.of("a", "b")
            .map(node -> Reason.NodeWithoutRdma.about(Subject.node(node), "", ""))
            .toList());

    assertThat(known).extracting(KnownNode::unchecked).containsExactly(false, true, true);
  }

  @Test
  void aRunThatIsReadAgainOrLateChangesNothing() {
    FinishedRun older = end(Trigger.Time, List.of(), passed("a"));
    FinishedRun newer = end(Trigger.Time, List.of(), failed("a", Reason.SlowNode));

    assertThat(newer.update(known, cluster)).isEqualTo(known);
    assertThat(older.update(known, cluster)).isEqualTo(known);
  }

  @Test
  void aRunSaysNothingOfANodeThatWasRegisteredAfterItStarted() {
    FinishedRun run = end(Trigger.Time, List.of(), failed("a", Reason.SlowNode), passed("b"));
    List<ObservedNode> replaced =
        cluster.stream().map(seen -> new ObservedNode(seen.node(), "1", run.endedAt())).toList();
    List<KnownNode> fresh = replaced.stream().map(KnownNode::of).toList();

    assertThat(run.update(fresh, replaced)).isEqualTo(fresh);
    assertThat(run.passed(replaced)).isEmpty();
  }

  private FinishedRun end(Trigger trigger, List<Finding> findings, NodeSummary... nodes) {
    runs++;
    Instant startedAt = START.plusSeconds(1000L * runs);
    var run =
        new FinishedRun(
            "run" + runs,
            trigger,
            startedAt,
            startedAt.plusSeconds(60),
            new Selection(List.of(), Map.of("a", "leaf1", "b", "leaf2"), List.of()),
            List.of(nodes),
            findings,
            inspects,
            skipped);
    known = run.update(known, cluster);
    return run;
  }

  private LastVerdict verdictOf(String node) {
    return known.stream().collect(toMap(KnownNode::name, any -> any)).get(node).verdict();
  }

  private static Finding slowPathTo(String peer) {
    return failure("{\"reason\": \"SlowPath\", \"node\": \"a\", \"peer\": \"%s\"}".formatted(peer));
  }

  private static Finding failure(String json) {
    return Json.read(json, Finding.class);
  }

  static NodeSummary passed(String node) {
    return new NodeSummary(node, NodeVerdict.Passed, List.of(), List.of());
  }

  static NodeSummary unknown(String node) {
    return new NodeSummary(node, NodeVerdict.Unknown, List.of(), List.of());
  }

  static NodeSummary failed(String node, Reason reason) {
    return new NodeSummary(
        node, NodeVerdict.Failed, List.of(new Fault(reason.name(), null, null, "bw")), List.of());
  }
}
