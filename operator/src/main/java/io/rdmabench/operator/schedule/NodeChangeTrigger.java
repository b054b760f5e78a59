package io.rdmabench.operator.schedule;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.schedule.KnownNode;
import io.rdmabench.analysis.schedule.NodeChanges;
import io.rdmabench.analysis.schedule.NodeCheck;
import io.rdmabench.analysis.schedule.ObservedNode;
import io.rdmabench.analysis.select.NodeInfo;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.RdmaBenchmarkSchedule.Trigger;
import io.rdmabench.crds.schedule.ScheduleSpec;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.results.NodeSummary.NodeVerdict;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.store.KnownNodeStore;
import io.rdmabench.operator.store.RunSummaries;
import io.rdmabench.operator.store.RunSummary;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** Starts the checks of a schedule's nodes that have joined or rebooted, one check at a time. */
record NodeChangeTrigger(
    BenchmarkCache benchmarks, RunSummaries summaries, ScheduledRuns runs, KnownNodeStore store) {
  /** Whether a node passed one run. */
  private record NodeOutcome(String node, Instant startedAt, Instant endedAt, boolean passed) {}

  /** Starts the check that is due, and returns what the schedule waits for. */
  String advance(
      ScheduleSpec spec, Plan plan, NodeChanges changes, List<ObservedNode> seen, Instant now) {
    List<KnownNode> unchecked = store.nodes().stream().filter(KnownNode::awaitsCheck).toList();
    Optional<RdmaBenchmark> underWay = runs.open(Trigger.NodeChange).findFirst();
    if (unchecked.isEmpty()) {
      return "No node is waiting for a check.";
    } else if (underWay.isPresent()) {
      return "Nodes are being checked by %s.".formatted(BenchmarkCache.nameOf(underWay.get()));
    }
    Map<String, NodeInfo> nodes =
        seen.stream().map(ObservedNode::node).collect(toMap(NodeInfo::name, node -> node));
    List<NodeInfo> due = changes.dueForCheck(store.nodes(), nodes, now);
    Optional<NodeCheck> check =
        due.isEmpty() ? Optional.empty() : changes.nextCheck(due, store.nodes(), nodes, passedAt());
    if (check.isPresent()) {
      return start(check.get(), spec, plan);
    }
    var sentences = new ArrayList<String>();
    List<KnownNode> waiting = unchecked.stream().filter(node -> !node.isBackingOff(now)).toList();
    if (!waiting.isEmpty()) {
      String when = due.isEmpty() ? "up and free" : "a peer that has passed a benchmark is free";
      sentences.add("To be checked when %s: %s.".formatted(when, namesOf(waiting)));
    }
    backoff(unchecked.stream().filter(node -> node.isBackingOff(now)).toList())
        .ifPresent(sentences::add);
    return String.join(" ", sentences);
  }

  private static Optional<String> backoff(List<KnownNode> nodes) {
    return nodes.stream()
        .map(node -> requireNonNull(node.retry()))
        .min(comparing(KnownNode.Retry::at))
        .map(
            next ->
                "Still to be checked, after %s with no verdict: %s. The last was %s, and the next is at %s."
                    .formatted(
                        Figures.count(next.tries(), "check"),
                        namesOf(nodes),
                        next.lastCheck(),
                        next.at()));
  }

  private static String namesOf(List<KnownNode> nodes) {
    return Words.list(nodes.stream().map(KnownNode::name).toList());
  }

  private String start(NodeCheck check, ScheduleSpec spec, Plan plan) {
    String suffix = "check-" + UUID.randomUUID().toString().substring(0, 8);
    runs.start(
        suffix,
        Trigger.NodeChange,
        check.spec(spec.template().specOrEmpty(), plan),
        presumed(check, plan),
        "to check " + Words.list(check.nodes()));
    store.set(
        store.nodes().stream()
            .map(
                node ->
                    check.nodes().contains(node.name())
                        ? node.withCheck(runs.nameWith(suffix))
                        : node)
            .toList());
    return "Nodes are being checked by %s.".formatted(runs.nameWith(suffix));
  }

  /**
   * The annotation that lists the nodes which may have no RDMA. A check names its nodes, which
   * would otherwise fail a node that a timed run merely leaves out.
   */
  private Map<String, String> presumed(NodeCheck check, Plan plan) {
    List<String> names =
        store.nodes().stream()
            .filter(node -> !node.hasShownRdma())
            .map(KnownNode::name)
            .filter(name -> check.nodes().contains(name) && plan.presumesRdmaOn(name))
            .toList();
    return names.isEmpty()
        ? Map.of()
        : Map.of(RdmaBenchmarkSchedule.PRESUMED_ANNOTATION, String.join(",", names));
  }

  /**
   * For each node whose last verdict is a pass, when that run started. Benchmarks outside the
   * schedule count too. A pass counts only if traffic was measured, and not while the schedule's
   * record shows the node as failed.
   */
  private Map<String, Instant> passedAt() {
    var passed = new HashMap<String, Instant>();
    Stream.concat(
            store.nodes().stream().flatMap(NodeChangeTrigger::resultOf),
            benchmarks
                .all()
                .filter(run -> BenchmarkCache.hasVerdict(run) && !runs.owns(run))
                .sorted(BenchmarkCache.LAST_ENDED_FIRST.reversed())
                .flatMap(this::resultsOf))
        .sorted(comparing(NodeOutcome::endedAt))
        .forEach(
            found ->
                passed.compute(found.node(), (_, _) -> found.passed() ? found.startedAt() : null));
    store.nodes().stream()
        .filter(KnownNode::hasFailed)
        .map(KnownNode::name)
        .forEach(passed::remove);
    return passed;
  }

  private static Stream<NodeOutcome> resultOf(KnownNode node) {
    return Stream.ofNullable(node.verdict())
        .filter(verdict -> verdict.result() == NodeVerdict.Passed && node.figures() != null)
        .map(verdict -> new NodeOutcome(node.name(), verdict.startedAt(), verdict.endedAt(), true));
  }

  private Stream<NodeOutcome> resultsOf(RdmaBenchmark run) {
    RunSummary summary = summaries.of(run);
    return summary.verdicts().entrySet().stream()
        .filter(
            node ->
                node.getValue() == NodeVerdict.Failed
                    || (node.getValue() == NodeVerdict.Passed
                        && summary.measuredNodes().contains(node.getKey())))
        .map(
            node ->
                new NodeOutcome(
                    node.getKey(),
                    Instant.parse(requireNonNull(run.statusOrEmpty().startTime())),
                    BenchmarkCache.endOf(run),
                    node.getValue() == NodeVerdict.Passed));
  }
}
