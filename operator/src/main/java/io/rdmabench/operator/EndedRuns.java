package io.rdmabench.operator;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.findings.Reason;
import io.rdmabench.analysis.judge.NodeDigest.Standing;
import io.rdmabench.analysis.recurring.EndedRun;
import io.rdmabench.analysis.recurring.EndedRun.SkippedComparison;
import io.rdmabench.analysis.recurring.KnownNode;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.crds.spec.Mode;
import io.rdmabench.crds.store.StoredRun;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Reads what the runs of a schedule have stored of their nodes. */
public record EndedRuns(Cluster cluster) {
  /** Nothing of one that was cancelled, or never left the queue. */
  public Optional<EndedRun> read(RdmaBenchmark run, List<KnownNode> known) {
    var stored = new StoredRun(cluster.client(), cluster.refOf(run));
    return Optional.of(run)
        .filter(Benchmarks::hasVerdict)
        .flatMap(_ -> stored.ledger())
        .map(
            ledger ->
                new EndedRun(
                    Benchmarks.nameOf(run),
                    Benchmarks.triggerOf(run),
                    ledger.startedAt(),
                    Benchmarks.endOf(run),
                    ledger.selection(),
                    cluster.digests().of(run).nodes().toList(),
                    stored.findings(),
                    run.specOrEmpty().mode() == Mode.Inspect,
                    skipped(run, known, ledger.selection().uids())));
  }

  /** It takes all the run's results, so it is worked out only for a pass after a failure. */
  private Set<SkippedComparison> skipped(
      RdmaBenchmark run, List<KnownNode> known, Map<String, String> uids) {
    Map<String, Standing> standings = cluster.digests().of(run).standings();
    Set<String> nodes =
        known.stream()
            .filter(
                node ->
                    node.failedRun().isPresent() && standings.get(node.name()) == Standing.Passed)
            .map(KnownNode::name)
            .collect(toSet());
    if (nodes.isEmpty()) {
      return Set.of();
    }
    var baseline = new Baseline(cluster, run);
    var results = baseline.side(StoredRun::hosts);
    Function<String, Set<String>> uncompared = baseline.uncomparedTests(nodes, uids);
    boolean timed = Benchmarks.triggerOf(run) == Trigger.Time;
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
