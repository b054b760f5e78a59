package io.rdmabench.analysis.judge;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Severity;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.topology.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The verdict on a fabric's links and cabling, which were checked with no traffic. */
public final class TopologyVerdict {
  private TopologyVerdict() {}

  /** With no switch in sight, it is never a pass. */
  public static Verdict of(Topology topology, List<Finding> given) {
    var findings = new ArrayList<>(given);
    long switches = topology.switches().count();
    if (switches == 0 && findings.stream().noneMatch(Reason::preventsPass)) {
      findings.add(
          Reason.SubnetNotSeen.about(
              Subject.RUN,
              "No switch was seen, so there is no cabling to check.",
              "Ask from a port that is cabled to a switch. For hosts that are cabled to each other,"
                  + " use rdmabench inspect."));
    }
    Verdict judged = Verdict.unmeasured(findings, false);
    if (findings.stream().anyMatch(Reason::preventsPass)) {
      return judged;
    }
    long cables = topology.cables().filter(cable -> !cable.isWithinSwitch()).count();
    long warnings =
        findings.stream().filter(finding -> finding.severity() == Severity.Warning).count();
    String message =
        "%s and %s checked, with no failure and %s. No traffic was sent."
            .formatted(
                switches == 1 ? "1 switch" : switches + " switches",
                Figures.count(cables, "cable"),
                warnings == 0 ? "no warning" : Figures.count(warnings, "warning"));
    return new Verdict(
        Phase.Passed, message, List.of(), judged.findings(), Set.of(), ResultTable.EMPTY);
  }
}
