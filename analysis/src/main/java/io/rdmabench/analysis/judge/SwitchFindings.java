package io.rdmabench.analysis.judge;

import io.rdmabench.analysis.cabling.CablingChecks;
import io.rdmabench.analysis.switches.SwitchMap;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.host.Port;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What the switches of a run's subnets say, as far as it concerns the run's own cables. */
final class SwitchFindings {
  private SwitchFindings() {}

  /** The time is no less than that between the two readings of the counters. */
  static List<Finding> of(SwitchMap switches, Duration counted) {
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
      findings.addAll(
          CablingChecks.of(switches.topology(), switches.cablesInUse()::contains, counted));
    }
    return findings;
  }
}
