package io.rdmabench.analysis.judge;

import io.rdmabench.analysis.cabling.CablingChecks;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.switches.CablesInUse;
import io.rdmabench.analysis.switches.SwitchMap;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.topology.Cable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** What the switches of a run's subnets say, as far as it concerns the run's own cables. */
final class SwitchFindings {
  /** A finding has to fit the status. */
  private static final int MAX_PLACES = 32;

  private SwitchFindings() {}

  static List<Finding> of(Plan plan, SwitchMap switches, RunCheckpoint checkpoint) {
    var findings = new ArrayList<Finding>();
    switches
        .obstacle()
        .ifPresent(
            survey ->
                findings.add(
                    Reason.SwitchesHidden.about(
                        Subject.RUN,
                        "Some switches could not be asked, so a finding may not name its cable. From %s/%s: %s"
                            .formatted(
                                survey.node(),
                                Port.label(survey.device(), survey.port()),
                                survey.obstacle()))));
    if (!switches.topology().isEmpty()) {
      // A node that was lost may have started again, which takes its links down.
      Set<String> excluded = checkpoint.excludedNodes();
      boolean crossesRails = plan.tests().stream().anyMatch(test -> test.pattern().crossesRails());
      Set<Cable> used =
          CablesInUse.of(switches, port -> !excluded.contains(port.node()), crossesRails);
      CablingChecks.of(switches.topology(), used::contains, checkpoint.timeUntilRound())
          .forEach(finding -> findings.add(finding.withAtMostPlaces(MAX_PLACES)));
    }
    return findings;
  }
}
