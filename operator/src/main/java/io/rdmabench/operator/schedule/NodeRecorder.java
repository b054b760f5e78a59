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
import java.util.Optional;
import java.util.Set;

/**
 * Brings the records and the baselines of a schedule's nodes up to date, from the cluster and from
 * each run that has ended. Doing so twice for a run changes nothing.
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
    baselines.forget(gone(nodes));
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
      Optional<FinishedRun> found =
          forRecords || forBaselines
              ? new FinishedRunReader(namespace, summaries).read(run, nodes)
              : Optional.empty();
      if (found.isPresent() && forRecords) {
        nodes = found.get().update(nodes, seen);
      }
      if (found.isPresent() && forBaselines && isTimedRunOf(template, run)) {
        baselines.keep(run, cleared(found.get(), nodes, seen), uids(found.get(), seen));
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

  /** A pass that left a failure standing may have slow figures, which must not be a baseline. */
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
    return store.get().orElse(List.of()).stream()
        .filter(node -> node.verdict() != null && !uids.contains(node.uid()))
        .map(KnownNode::name)
        .toList();
  }

  private static boolean isTimedRunOf(BenchmarkSpec template, RdmaBenchmark run) {
    return BenchmarkCache.triggerOf(run) == Trigger.Time
        && NodeBaselines.methodOf(run.specOrEmpty()).equals(NodeBaselines.methodOf(template));
  }

  /** Filled in from the cluster, for a run that recorded none. */
  private static Map<String, String> uids(FinishedRun run, List<ObservedNode> seen) {
    var uids = new HashMap<>(run.selection().uids());
    run.sameNodes(seen).forEach((name, node) -> uids.put(name, node.uid()));
    return uids;
  }

  private static String uidOf(RdmaBenchmark run) {
    return run.getMetadata().getUid();
  }
}
