package io.rdmabench.cli.doctor;

import io.fabric8.kubernetes.api.model.Node;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.select.NodeInfo;
import io.rdmabench.analysis.select.NodeSelection;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.protocol.Selection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks that the operator's node selection would find nodes. Busy nodes count as free. */
record NodeChecks(Plan plan) {
  static final String NODES = "Nodes";

  private static final int MAX_FINDINGS = 4;

  Check check(Stream<Node> all) {
    Selection selection =
        NodeSelection.select(plan, all.map(node -> NodeInfo.of(node, Map.of(), null)).toList());
    List<Finding> problems =
        selection.findings().stream()
            .filter(finding -> finding.severity() != Finding.Severity.Info)
            .toList();
    if (selection.details().isEmpty()) {
      Finding refusal = selection.findings().getLast();
      return plan.policy().placement().nodeSelector().isEmpty()
          ? Check.failed(NODES, refusal.message(), refusal.remedy())
          : Check.failed(
              NODES,
              refusal.message(),
              "%s The chart's runner.nodeSelector is %s."
                  .formatted(refusal.remedy(), plan.policy().placement().nodeSelector()));
    }
    String count =
        "%d of %s%s can be tested."
            .formatted(
                selection.nodes().size(),
                Figures.count(selection.details().size(), "node"),
                plan.resources().isEmpty() ? "" : " with " + Words.list(plan.resources().keySet()));
    if (problems.isEmpty()) {
      return selection.nodes().size() > 1
          ? Check.passed(NODES, count)
          : Check.warning(
              NODES, count, "A pair takes two nodes; one can run only the pattern Loopback.");
    }
    return new Check(
        NODES,
        selection.nodes().isEmpty() ? Check.State.Failed : Check.State.Warning,
        problems.stream()
            .filter(finding -> finding.node() != null)
            .limit(MAX_FINDINGS)
            .map(Finding::message)
            .collect(Collectors.joining(" ", count + " ", "")),
        problems.getFirst().remedy());
  }
}
