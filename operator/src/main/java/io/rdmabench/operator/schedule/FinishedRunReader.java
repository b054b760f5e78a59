package io.rdmabench.operator.schedule;

import io.rdmabench.analysis.compare.BaselineHistory;
import io.rdmabench.analysis.compare.ComparedRun;
import io.rdmabench.analysis.compare.NodeBaselines;
import io.rdmabench.analysis.schedule.FinishedRun;
import io.rdmabench.analysis.schedule.FinishedRun.SkippedComparison;
import io.rdmabench.analysis.schedule.KnownNode;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.crds.spec.BaselineSpec;
import io.rdmabench.crds.spec.Mode;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.results.NodeSummary.NodeVerdict;
import io.rdmabench.model.store.Benchmarks;
import io.rdmabench.model.store.StoredRun;
import io.rdmabench.operator.benchmark.BaselineComparison;
import io.rdmabench.operator.store.BaselineStore;
import io.rdmabench.operator.store.ChartNamespace;
import io.rdmabench.operator.store.RunSummary;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads what one finished run of a schedule has stored. */
final class FinishedRunReader {
  private final ChartNamespace namespace;
  private final BaselineStore baselines;
  private final RdmaBenchmark run;
  private @Nullable ComparedRun results;

  FinishedRunReader(ChartNamespace namespace, BaselineStore baselines, RdmaBenchmark run) {
    this.namespace = namespace;
    this.baselines = baselines;
    this.run = run;
  }

  /** Null for a run that never left the queue. */
  @Nullable FinishedRun read(RunSummary summary, List<KnownNode> known) {
    StoredRun stored = namespace.objectsOf(run).stored();
    RunCheckpoint checkpoint = stored.checkpoint().orElse(null);
    if (checkpoint == null) {
      return null;
    }
    List<String> passedAfterFailure =
        KnownNode.namesOfUncleared(known).stream()
            .filter(node -> summary.verdicts().get(node) == NodeVerdict.Passed)
            .toList();
    return new FinishedRun(
        run.name(),
        Benchmarks.triggerOf(run),
        checkpoint.startedAt(),
        Benchmarks.endOf(run),
        checkpoint.selection(),
        summary.nodes().toList(),
        stored.findings(),
        run.specOrEmpty().mode() == Mode.Inspect,
        passedAfterFailure.isEmpty()
            ? Set.of()
            : skippedComparisons(passedAfterFailure, checkpoint.selection().uids()));
  }

  /** All the run's results. They are large, so they are read only when needed, and once. */
  ComparedRun results() {
    if (results == null) {
      results = BaselineComparison.readResults(namespace, run);
    }
    return results;
  }

  private Set<SkippedComparison> skippedComparisons(List<String> nodes, Map<String, String> uids) {
    Function<String, Set<String>> uncompared = testsNotComparedWithBaseline(uids);
    boolean timed = Benchmarks.triggerOf(run) == Trigger.Time;
    var skipped = new HashSet<SkippedComparison>();
    for (String node : nodes) {
      for (String test : uncompared.apply(node)) {
        skipped.add(new SkippedComparison(node, Reason.BelowBaseline, test));
      }
      for (String test : results().testsWithSoleClient(node)) {
        // A template that now names one client no longer asks for that comparison.
        if (!timed || !results().namesOneClient(test)) {
          skipped.add(new SkippedComparison(node, Reason.SlowStorageClient, test));
        }
      }
    }
    return skipped;
  }

  private Function<String, Set<String>> testsNotComparedWithBaseline(Map<String, String> uids) {
    BaselineSpec wanted = run.specOrEmpty().baseline();
    if (wanted == null) {
      return _ -> Set.of();
    } else if (wanted.name() != null) {
      // Ports are compared with a named baseline whoever their peers were.
      var earlier = new BaselineComparison(namespace, run).storageOfNamed(wanted.name());
      return node -> results().testsWithOtherClientCount(node, earlier);
    }
    var measured = new NodeBaselines(results(), uids);
    BaselineStore.Snapshot stored = baselines.read();
    return node ->
        measured.uncomparedTests(stored.of(node).stream().flatMap(BaselineHistory::all).toList());
  }
}
