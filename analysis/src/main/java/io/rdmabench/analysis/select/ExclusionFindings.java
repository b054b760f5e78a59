package io.rdmabench.analysis.select;

import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.RunCheckpoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * What a ledger has to say of the nodes that a run left out or lost, and of the time that it ran
 * out of.
 */
public final class ExclusionFindings {
  private ExclusionFindings() {}

  public static List<Finding> of(RunCheckpoint ledger) {
    var findings = new ArrayList<>(ledger.selection().findings());
    ledger.dropouts().forEach(dropout -> findings.add(of(dropout)));
    if (ledger.stop() == RunCheckpoint.Stop.TimedOut) {
      findings.add(
          Reason.TimedOut.about(
              Subject.RUN,
              "The run reached its timeout of %s in round %d."
                  .formatted(
                      Times.format(Duration.between(ledger.startedAt(), ledger.deadline())),
                      requireNonNull(ledger.round()).number()),
              "Raise timeout or leave it out, or measure less. What was measured is kept."));
    }
    return findings;
  }

  private static Finding of(ExcludedNode dropout) {
    Subject node = Subject.node(dropout.node());
    UnaryOperator<String> saying =
        what -> "The runner on %s %s. %s".formatted(dropout.node(), what, dropout.detail());
    return switch (dropout.kind()) {
      case ImageNotPulled ->
          Reason.ImageNotPulled.about(
              node,
              saying.apply("could not get its image"),
              "Push the images (make push), and check the chart's image.registry and"
                  + " image.pullSecrets.");
      case NotScheduled ->
          Reason.RunnerNotScheduled.about(
              node,
              saying.apply("could not be scheduled"),
              "Free the resource that it lacks, or lower the chart's runner.resources. For a taint,"
                  + " add it to nodes.tolerations.");
      case NotStarted ->
          Reason.RunnerNotStarted.about(
              node,
              saying.apply("did not start"),
              "Read the events in the chart's namespace. On a slow node, raise the chart's"
                  + " runner.startTimeout.");
      case Lost ->
          Reason.RunnerLost.about(
              node,
              saying.apply("was lost"),
              "Check whether that node went down, ran out of memory or evicted the pod, and run"
                  + " again.");
      case Plain -> NonRdmaNodes.finding(dropout.node(), dropout.detail());
      case Busy ->
          Reason.NodeBusy.about(
              node,
              "%s became busy during the run and was left alone from then on, so it has no verdict. %s"
                  .formatted(dropout.node(), dropout.detail()),
              "Test it when it is free, or set nodes.whenBusy to Run.");
    };
  }
}
