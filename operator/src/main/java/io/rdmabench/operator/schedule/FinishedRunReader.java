package io.rdmabench.operator.schedule;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.schedule.FinishedRun;
import io.rdmabench.analysis.schedule.FinishedRun.SkippedComparison;
import io.rdmabench.analysis.schedule.KnownNode;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.crds.spec.Mode;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.results.NodeSummary.NodeVerdict;
import io.rdmabench.model.store.StoredRun;
import io.rdmabench.operator.benchmark.BaselineComparison;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.store.ChartNamespace;
import io.rdmabench.operator.store.RunSummaries;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Reads what the runs of a schedule have stored of their nodes. */
public record FinishedRunReader(ChartNamespace namespace, RunSummaries summaries) {
  /** Nothing of one that was cancelled, or never left the queue. */
  public Optional<FinishedRun> read(RdmaBenchmark run, List<KnownNode> known) {
    var stored = namespace.objectsOf(run).stored();
    return Optional.of(run)
        .filter(BenchmarkCache::hasVerdict)
        .flatMap(_ -> stored.checkpoint())
        .map(
            ledger ->
                new FinishedRun(
                    BenchmarkCache.nameOf(run),
                    BenchmarkCache.triggerOf(run),
                    ledger.startedAt(),
                    BenchmarkCache.endOf(run),
                    ledger.selection(),
                    summaries.of(run).nodes().toList(),
                    stored.findings(),
                    run.specOrEmpty().mode() == Mode.Inspect,
                    skipped(run, known, ledger.selection().uids())));
  }

  /** It takes all the run's results, so it is worked out only for a pass after a failure. */
  private Set<SkippedComparison> skipped(
      RdmaBenchmark run, List<KnownNode> known, Map<String, String> uids) {
    Map<String, NodeVerdict> standings = summaries.of(run).standings();
    Set<String> nodes =
        known.stream()
            .filter(
                node ->
                    node.failedRun().isPresent()
                        && standings.get(node.name()) == NodeVerdict.Passed)
            .map(KnownNode::name)
            .collect(toSet());
    if (nodes.isEmpty()) {
      return Set.of();
    }
    var baseline = new BaselineComparison(namespace, run);
    var results = baseline.side(StoredRun::hosts);
    Function<String, Set<String>> uncompared = baseline.uncomparedTests(nodes, uids);
    boolean timed = BenchmarkCache.triggerOf(run) == Trigger.Time;
    var skipped = new HashSet<SkippedComparison>();
    for (String node : nodes) {
      uncompared
          .apply(node)
          .forEach(test -> skipped.add(new SkippedComparison(node, Reason.BelowBaseline, test)));
      results.testsWithSoleClient(node).stream()
          // A template that has come to name one client no longer asks for that comparison.
          .filter(test -> !timed || !results.namesOneClient(test))
          .forEach(
              test -> skipped.add(new SkippedComparison(node, Reason.SlowStorageClient, test)));
    }
    return skipped;
  }
}
