package io.rdmabench.analysis.select;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.RunCheckpoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The findings for the nodes that a run left out or lost, and for its timeout. */
public final class ExclusionFindings {
  private ExclusionFindings() {}

  public static List<Finding> of(RunCheckpoint checkpoint) {
    var findings = new ArrayList<>(checkpoint.selection().findings());
    checkpoint.exclusions().forEach(excluded -> findings.add(of(excluded)));
    if (checkpoint.stop() == RunCheckpoint.Stop.TimedOut) {
      Duration timeout = Duration.between(checkpoint.startedAt(), checkpoint.deadline());
      String message =
          "The run reached its timeout of %s in round %d."
              .formatted(Times.format(timeout), requireNonNull(checkpoint.round()).number());
      findings.add(Reason.TimedOut.about(Subject.RUN, message));
    }
    return findings;
  }

  public static Finding of(ExcludedNode excluded) {
    return switch (excluded.kind()) {
      case ImageNotPulled -> ofRunner(excluded, Reason.ImageNotPulled, "could not get its image");
      case NotScheduled -> ofRunner(excluded, Reason.RunnerNotScheduled, "could not be scheduled");
      case Unreachable ->
          about(excluded, Reason.HostUnreachable, excluded.node() + " could not be reached.");
      case NotStarted -> ofRunner(excluded, Reason.RunnerNotStarted, "did not start");
      case Lost -> ofRunner(excluded, Reason.RunnerLost, "was lost");
      case Plain -> NonRdmaNodes.finding(excluded.node(), excluded.detail());
      case Busy ->
          Reason.NodeBusy.about(
              Subject.node(excluded.node()),
              "%s became busy during the run and was left alone from then on, so it has no verdict. %s"
                  .formatted(excluded.node(), excluded.detail()),
              "Test it when it is free, or set nodes.whenBusy to Run.");
    };
  }

  private static Finding ofRunner(ExcludedNode excluded, Reason reason, String what) {
    return about(excluded, reason, "The runner on %s %s.".formatted(excluded.node(), what));
  }

  private static Finding about(ExcludedNode excluded, Reason reason, String what) {
    return reason.about(
        Subject.node(excluded.node()),
        what + " " + excluded.detail(),
        requireNonNullElse(excluded.remedy(), reason.remedy()));
  }
}
