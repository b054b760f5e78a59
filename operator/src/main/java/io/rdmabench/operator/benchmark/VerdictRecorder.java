package io.rdmabench.operator.benchmark;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.run.NodeSummaries;
import io.rdmabench.analysis.run.RunState;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.operator.health.NodeMarker;
import io.rdmabench.operator.kube.ApiCalls;
import io.rdmabench.operator.nodes.ClusterNodes;
import io.rdmabench.operator.store.ChartNamespace;
import io.rdmabench.operator.store.RunObjects;
import java.util.List;
import java.util.Set;
import org.jboss.logging.Logger;

/** Stores all that belongs to a run's verdict, before the verdict is written to the status. */
record VerdictRecorder(ChartNamespace namespace, ClusterNodes clusterNodes, NodeMarker marker) {
  private static final Logger LOG = Logger.getLogger(VerdictRecorder.class);

  /** Returns the final verdict, with what the baseline and the changes to nodes add to it. */
  Verdict record(RdmaBenchmark benchmark, Verdict judged, RunState state) {
    RunObjects objects = namespace.objectsOf(benchmark);
    Verdict verdict = new BaselineComparison(namespace, benchmark).applyTo(judged, state);
    List<NodeSummary> nodes = new NodeSummaries(state.plan(), verdict).of(state.checkpoint());
    if (Boolean.TRUE.equals(state.plan().nodes().labelVerdict())
        && verdict.phase() != Phase.Cancelled) {
      verdict = label(objects.run(), nodes, state.checkpoint().excludedNodes(), verdict);
    }
    if (verdict.phase() != Phase.Cancelled) {
      Verdict given = verdict;
      verdict =
          changeNodes(
              objects.run(),
              "set the nodes' condition and taints",
              given,
              () -> marker.record(benchmark.name(), state, given, nodes));
    }
    objects.storeAll(Role.FINDINGS, verdict.findings());
    objects.storeAll(Role.THRESHOLDS, verdict.results().thresholds());
    objects.storeAll(Role.GRADES, verdict.results().grades().toList());
    objects.storeAll(Role.NODE_SUMMARIES, nodes);
    return verdict.withoutResults();
  }

  private Verdict label(
      RunRef run, List<NodeSummary> nodes, Set<String> excluded, Verdict verdict) {
    return changeNodes(
        run,
        "label the nodes",
        verdict,
        () ->
            clusterNodes.label(
                nodes, node -> verdict.phase() == Phase.Failed && !excluded.contains(node)));
  }

  /** If the change is refused, old labels or taints may remain. That turns a pass into an error. */
  private static Verdict changeNodes(RunRef run, String task, Verdict verdict, Runnable change) {
    try {
      change.run();
      return verdict;
    } catch (KubernetesClientException e) {
      LOG.warnf(e, "%s could not %s: %s", run.benchmark(), task, ApiCalls.refusalOrThrow(e));
      return verdict.with(List.of(ErrorPolicy.aborted(run, task, e)));
    }
  }
}
