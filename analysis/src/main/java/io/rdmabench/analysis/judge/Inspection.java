package io.rdmabench.analysis.judge;

import io.rdmabench.analysis.diagnose.Diagnosis;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.results.Coverage;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Severity;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.host.Host;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The verdict on hosts that were read, and sent no traffic. */
public final class Inspection {
  private Inspection() {}

  /** Of one host by itself. */
  public static Verdict of(Host host) {
    Fabric survey = Fabric.ofSingleHost(host);
    var findings = new ArrayList<>(Diagnosis.ofSingleHost(host));
    findings.addAll(survey.findings());
    return verdict(findings, List.of(host), new Coverage(survey));
  }

  /** Of a run's nodes, each held against the others on its rails. */
  public static Verdict of(Plan plan, Fabric fabric, List<Finding> given) {
    var findings = new ArrayList<>(given);
    boolean isAlone = fabric.hosts().size() == 1 && plan.rails().isEmpty();
    Fabric seen = isAlone ? Fabric.ofSingleHost(fabric.hosts().getFirst()) : fabric;
    findings.addAll(seen.findings());
    if (isAlone) {
      findings.addAll(Diagnosis.ofSingleHost(fabric.hosts().getFirst()));
    } else {
      findings.addAll(Diagnosis.of(plan, fabric, Stream.empty()).findings());
    }
    Coverage.tooFewNodes(plan, fabric.hosts().size(), "inspected").ifPresent(findings::add);
    return verdict(findings, fabric.hosts(), new Coverage(plan, seen, given));
  }

  private static Verdict verdict(List<Finding> findings, List<Host> hosts, Coverage coverage) {
    long ports = hosts.stream().mapToLong(host -> host.ports().size()).sum();
    long warnings =
        findings.stream().filter(finding -> finding.severity() == Severity.Warning).count();
    return Verdict.ofInspection(
        Stream.concat(findings.stream(), coverage.gaps().stream()).toList(),
        ports,
        "%s on %s inspected, with no failure and %s%s. No traffic was sent."
            .formatted(
                Figures.count(ports, "port"),
                Figures.count(hosts.size(), "node"),
                warnings == 0 ? "no warning" : Figures.count(warnings, "warning"),
                coverage.leftOut()));
  }
}
