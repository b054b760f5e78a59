package io.rdmabench.analysis.judge;

import io.rdmabench.analysis.diagnose.Diagnosis;
import io.rdmabench.analysis.diagnose.Remedies;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.results.Coverage;
import io.rdmabench.analysis.select.ExclusionFindings;
import io.rdmabench.analysis.switches.SwitchMap;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Severity;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.results.ResultTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The verdict of an inspection, which reads hosts and sends no traffic. */
public final class Inspection {
  private Inspection() {}

  /** Inspects one host, with no others to compare it with. */
  public static Verdict of(Host host) {
    Fabric fabric = Fabric.ofSingleHost(host);
    var findings = new ArrayList<>(Diagnosis.ofSingleHost(host));
    findings.addAll(fabric.findings());
    return verdict(
        Tickets.fill(findings, SwitchMap.of(List.of(host), List.of(), Stream.empty())),
        List.of(host),
        new Coverage(fabric),
        false);
  }

  /** Inspects a run's nodes, and compares the ports of each rail. */
  public static Verdict of(Plan plan, Fabric fabric, RunCheckpoint checkpoint) {
    List<Finding> given = ExclusionFindings.of(checkpoint);
    var findings = new ArrayList<>(given);
    boolean isAlone = fabric.hosts().size() == 1 && plan.rails().isEmpty();
    Fabric seen = isAlone ? Fabric.ofSingleHost(fabric.hosts().getFirst()) : fabric;
    findings.addAll(seen.findings());
    if (isAlone) {
      findings.addAll(Diagnosis.ofSingleHost(fabric.hosts().getFirst()));
    } else {
      findings.addAll(Diagnosis.of(plan, fabric, Stream.empty()).findings());
    }
    findings.addAll(SwitchFindings.of(plan, fabric.switches(), checkpoint));
    Coverage.tooFewNodes(plan, fabric.hosts().size(), "inspected").ifPresent(findings::add);
    return verdict(
        Tickets.fill(Remedies.fit(findings, seen), fabric.switches()),
        fabric.hosts(),
        new Coverage(plan, seen, given),
        checkpoint.stop() == RunCheckpoint.Stop.Cancelled);
  }

  private static Verdict verdict(
      List<Finding> found, List<Host> hosts, Coverage coverage, boolean cancelled) {
    var findings = new ArrayList<>(found);
    long ports = hosts.stream().mapToLong(host -> host.ports().size()).sum();
    long warnings =
        findings.stream().filter(finding -> finding.severity() == Severity.Warning).count();
    findings.addAll(coverage.gaps());
    Verdict judged = Verdict.unmeasured(findings, cancelled);
    if (cancelled || ports == 0 || findings.stream().anyMatch(Reason::preventsPass)) {
      return judged;
    }
    String message =
        "%s on %s inspected, with no failure and %s%s. No traffic was sent."
            .formatted(
                Figures.count(ports, "port"),
                Figures.count(hosts.size(), "node"),
                warnings == 0 ? "no warning" : Figures.count(warnings, "warning"),
                coverage.leftOut());
    // An inspection sends no traffic, and so clears no node.
    return new Verdict(
        Phase.Passed, message, List.of(), judged.findings(), Set.of(), ResultTable.EMPTY);
  }
}
