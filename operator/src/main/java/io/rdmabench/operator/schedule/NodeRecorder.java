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
import io.rdmabench.model.store.Benchmarks;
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
    baselines.delete(removedOrReplaced(nodes));
    List<RdmaBenchmark> ended =
        runs.all()
            .filter(Benchmarks::hasEnded)
            .sorted(Benchmarks.LAST_ENDED_FIRST.reversed())
            .toList();
    Recorded before = store.recorded();
    boolean keepsBaselines = template.baseline() != null && template.baseline().name() == null;
    for (RdmaBenchmark run : ended) {
      boolean forRecords = !before.verdicts().contains(uidOf(run));
      boolean forBaselines = keepsBaselines && !before.baselines().contains(uidOf(run));
      var reader = new FinishedRunReader(namespace, baselines, run);
      FinishedRun finished =
          (forRecords || forBaselines) && Benchmarks.hasVerdict(run)
              ? reader.read(summaries.of(run), nodes)
              : null;
      if (finished == null) {
        continue;
      }
      nodes = forRecords ? finished.update(nodes, seen) : nodes;
      // A node that passed but still has an earlier failure may be slow, so it gets no baseline.
      var passed = new HashSet<>(finished.passed(seen));
      KnownNode.namesOfUncleared(nodes).forEach(passed::remove);
      if (forBaselines && isTimedRunOf(template, run) && !passed.isEmpty()) {
        baselines.add(
            new NodeBaselines(reader.results(), uids(finished, seen)), finished.endedAt(), passed);
      }
    }
    Set<String> all = ended.stream().map(NodeRecorder::uidOf).collect(toSet());
    store.set(
        nodes.stream().map(node -> retriedIfCheckEnded(node, now)).toList(),
        new Recorded(all, keepsBaselines ? all : before.baselines()));
  }

  /** A verdict removes the check from the record, so one that has ended and is left gave none. */
  private KnownNode retriedIfCheckEnded(KnownNode node, Instant now) {
    String check = node.check();
    return check == null
            || runs.open(Trigger.NodeChange).map(RdmaBenchmark::name).anyMatch(check::equals)
        ? node
        : node.afterInconclusiveCheck(check, now);
  }

  /** The nodes that may have a baseline, and have left or were replaced. */
  private List<String> removedOrReplaced(List<KnownNode> nodes) {
    Set<String> uids = nodes.stream().map(KnownNode::uid).collect(toSet());
    return store.nodes().stream()
        .filter(node -> node.verdict() != null && !uids.contains(node.uid()))
        .map(KnownNode::name)
        .toList();
  }

  private static boolean isTimedRunOf(BenchmarkSpec template, RdmaBenchmark run) {
    return Benchmarks.triggerOf(run) == Trigger.Time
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
