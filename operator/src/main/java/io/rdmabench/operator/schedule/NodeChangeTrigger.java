package io.rdmabench.operator.schedule;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.schedule.KnownNode;
import io.rdmabench.analysis.schedule.KnownNode.Retry;
import io.rdmabench.analysis.schedule.LastVerdict;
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
import io.rdmabench.model.store.Benchmarks;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.store.KnownNodeStore;
import io.rdmabench.operator.store.RunSummaries;
import io.rdmabench.operator.store.RunSummary;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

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
      return "Nodes are being checked by %s.".formatted(underWay.get().name());
    }
    Map<String, NodeInfo> nodes =
        seen.stream().map(ObservedNode::node).collect(toMap(NodeInfo::name, node -> node));
    List<NodeInfo> due = changes.dueForCheck(store.nodes(), nodes, now);
    Optional<NodeCheck> check =
        due.isEmpty()
            ? Optional.empty()
            : changes.nextCheck(due, store.nodes(), nodes, passedAt(spec, now));
    if (check.isPresent()) {
      return start(check.get(), spec, plan);
    }
    var sentences = new ArrayList<String>();
    List<KnownNode> waiting = unchecked.stream().filter(node -> !node.isBackingOff(now)).toList();
    if (!waiting.isEmpty()) {
      String when = due.isEmpty() ? "up and free" : "a peer that has passed a benchmark is free";
      sentences.add("To be checked when %s: %s.".formatted(when, namesOf(waiting)));
    }
    List<KnownNode> retried = unchecked.stream().filter(node -> node.isBackingOff(now)).toList();
    if (!retried.isEmpty()) {
      sentences.add(describeBackoff(retried));
    }
    return String.join(" ", sentences);
  }

  private static String describeBackoff(List<KnownNode> nodes) {
    List<Retry> retries = nodes.stream().map(node -> requireNonNull(node.retry())).toList();
    Retry next = Collections.min(retries, comparing(Retry::at));
    return "Still to be checked, after %s with no verdict: %s. The last was %s, and the next is at %s."
        .formatted(
            Figures.count(next.tries(), "check"), namesOf(nodes), next.lastCheck(), next.at());
  }

  private static String namesOf(List<KnownNode> nodes) {
    return Words.list(nodes.stream().map(KnownNode::name).toList());
  }

  private String start(NodeCheck check, ScheduleSpec spec, Plan plan) {
    String suffix = "check-" + UUID.randomUUID().toString().substring(0, 8);
    runs.start(
        suffix,
        Trigger.NodeChange,
        check.spec(spec.template().specOrEmpty()),
        mayLackRdmaAnnotation(check, plan),
        "to check " + Words.list(check.nodes()));
    String name = runs.nameWith(suffix);
    var nodes = new ArrayList<>(store.nodes());
    nodes.replaceAll(node -> check.nodes().contains(node.name()) ? node.withCheck(name) : node);
    store.set(nodes, store.recorded());
    return "Nodes are being checked by %s.".formatted(name);
  }

  /**
   * The annotation that lists the nodes which may have no RDMA. A check names its nodes, which
   * would otherwise fail a node that a timed run merely leaves out.
   */
  private Map<String, String> mayLackRdmaAnnotation(NodeCheck check, Plan plan) {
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
  private Map<String, Instant> passedAt(ScheduleSpec spec, Instant now) {
    var outcomes = new ArrayList<NodeOutcome>();
    for (KnownNode node : store.nodes()) {
      LastVerdict last = node.verdict();
      if (last != null && last.result() == NodeVerdict.Passed && node.figures() != null) {
        outcomes.add(new NodeOutcome(node.name(), last.startedAt(), last.endedAt(), true));
      }
    }
    benchmarks
        .all()
        .filter(run -> Benchmarks.hasVerdict(run) && !runs.owns(run))
        .sorted(Benchmarks.LAST_ENDED_FIRST.reversed())
        .forEach(run -> addOutcomes(run, outcomes));
    outcomes.sort(comparing(NodeOutcome::endedAt));
    var passed = new HashMap<String, Instant>();
    for (NodeOutcome outcome : outcomes) {
      passed.compute(outcome.node(), (_, _) -> outcome.passed() ? outcome.startedAt() : null);
    }
    if (passed.isEmpty()
        && Boolean.TRUE.equals(requireNonNull(spec.onNodeChange()).acceptUnprovedPeers())) {
      store.nodes().forEach(node -> passed.put(node.name(), now));
      outcomes.forEach(outcome -> passed.remove(outcome.node()));
    }
    store.nodes().stream().filter(KnownNode::hasFailed).forEach(node -> passed.remove(node.name()));
    return passed;
  }

  private void addOutcomes(RdmaBenchmark run, List<NodeOutcome> outcomes) {
    RunSummary summary = summaries.of(run);
    for (String node : summary.verdicts().keySet()) {
      NodeVerdict verdict = summary.verdicts().get(node);
      boolean passed = verdict == NodeVerdict.Passed && summary.measuredNodes().contains(node);
      if (passed || verdict == NodeVerdict.Failed) {
        Instant startedAt = Instant.parse(requireNonNull(run.statusOrEmpty().startTime()));
        outcomes.add(new NodeOutcome(node, startedAt, Benchmarks.endOf(run), passed));
      }
    }
  }
}
