package io.rdmabench.operator.schedule;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.compare.NodeBaselines;
import io.rdmabench.analysis.schedule.FinishedRun;
import io.rdmabench.analysis.schedule.KnownNode;
import io.rdmabench.analysis.schedule.NodeChanges;
import io.rdmabench.analysis.schedule.ObservedNode;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.store.BaselineStore;
import io.rdmabench.operator.store.ChartNamespace;
import io.rdmabench.operator.store.KnownNodeStore;
import io.rdmabench.operator.store.KnownNodeStore.Recorded;
import io.rdmabench.operator.store.RunSummaries;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Updates the records and the baselines of a schedule's nodes, from the cluster and from each
 * finished run. Applying a run twice changes nothing.
 */
record NodeRecorder(
    ChartNamespace namespace, RunSummaries summaries, ScheduledRuns runs, KnownNodeStore store) {
  void record(BenchmarkSpec template, NodeChanges changes, List<ObservedNode> seen, Instant now) {
    List<KnownNode> nodes =
        store
            .get()
            .map(known -> changes.update(known, seen, now))
            .orElseGet(() -> changes.initialNodes(seen));
    var baselines = new BaselineStore(namespace, runs.asOwner());
    baselines.delete(gone(nodes));
    List<RdmaBenchmark> ended =
        runs.all()
            .filter(BenchmarkCache::hasEnded)
            .sorted(BenchmarkCache.LAST_ENDED_FIRST.reversed())
            .toList();
    Recorded before = store.recorded();
    boolean keepsBaselines = template.baseline() != null && template.baseline().name() == null;
    for (RdmaBenchmark run : ended) {
      boolean forRecords = !before.verdicts().contains(uidOf(run));
      boolean forBaselines = keepsBaselines && !before.baselines().contains(uidOf(run));
      var reader = new FinishedRunReader(namespace, baselines, run);
      FinishedRun finished =
          (forRecords || forBaselines) && BenchmarkCache.hasVerdict(run)
              ? reader.read(summaries.of(run), nodes).orElse(null)
              : null;
      if (finished == null) {
        continue;
      }
      nodes = forRecords ? finished.update(nodes, seen) : nodes;
      Set<String> passed = cleared(finished, nodes, seen);
      if (forBaselines && isTimedRunOf(template, run) && !passed.isEmpty()) {
        baselines.add(
            new NodeBaselines(reader.results(), uids(finished, seen)), finished.endedAt(), passed);
      }
    }
    Set<String> all = ended.stream().map(NodeRecorder::uidOf).collect(toSet());
    Set<String> checking =
        runs.open(Trigger.NodeChange).map(BenchmarkCache::nameOf).collect(toSet());
    store.set(
        nodes.stream()
            .map(
                node ->
                    node.check() == null || checking.contains(node.check())
                        ? node
                        : node.afterInconclusiveCheck(node.check(), now))
            .toList(),
        new Recorded(all, keepsBaselines ? all : before.baselines()));
  }

  /** The nodes that passed and have no earlier failure left. Any other may still be slow. */
  private static Set<String> cleared(
      FinishedRun run, List<KnownNode> nodes, List<ObservedNode> seen) {
    var passed = new HashSet<>(run.passed(seen));
    nodes.stream()
        .filter(node -> node.failedRun().isPresent())
        .map(KnownNode::name)
        .forEach(passed::remove);
    return passed;
  }

  /** The nodes that may have a baseline, and have left or were replaced. */
  private List<String> gone(List<KnownNode> nodes) {
    Set<String> uids = nodes.stream().map(KnownNode::uid).collect(toSet());
    return store.nodes().stream()
        .filter(node -> node.verdict() != null && !uids.contains(node.uid()))
        .map(KnownNode::name)
        .toList();
  }

  private static boolean isTimedRunOf(BenchmarkSpec template, RdmaBenchmark run) {
    return BenchmarkCache.triggerOf(run) == Trigger.Time
        && NodeBaselines.specHashOf(run.specOrEmpty()).equals(NodeBaselines.specHashOf(template));
  }

  /** The UIDs of a run's nodes. They come from the cluster for a run that recorded none. */
  private static Map<String, String> uids(FinishedRun run, List<ObservedNode> seen) {
    var uids = new HashMap<>(run.selection().uids());
    run.sameNodes(seen).forEach((name, node) -> uids.put(name, node.uid()));
    return uids;
  }

  private static String uidOf(RdmaBenchmark run) {
    return run.getMetadata().getUid();
  }
}
