package io.rdmabench.analysis.diagnose;

import static java.util.Objects.requireNonNull;

import io.rdmabench.analysis.ceiling.Loss;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.fabric.FabricPort;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.workload.Endpoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * All the issues on a run's hosts: those that the checks find before any traffic, and those that
 * {@link CounterAnalysis} saw during it.
 *
 * <p>To add a check, add a method to {@link HostChecks}, {@link CardChecks}, {@link PcieChecks} or
 * {@link PortChecks}, or to {@link PeerChecks} if it compares hosts, and call it from that class's
 * {@code run}. Both inspections and benchmarks then run it.
 */
public record Diagnosis(Plan plan, Fabric fabric, List<HostIssue> issues) {
  public static Diagnosis of(Plan plan, Fabric fabric, Stream<HostIssue> seenDuringTraffic) {
    Map<String, Host> hosts = fabric.hostsByNode();
    var rails = new LinkedHashMap<String, SequencedMap<Endpoint, HostPort>>();
    for (FabricPort port : fabric.ports().values()) {
      Endpoint end = port.endpoint();
      if (end.hasDevice()) {
        var located = new HostPort(requireNonNull(hosts.get(end.node())), port.port());
        rails.computeIfAbsent(end.rail(), _ -> new LinkedHashMap<>()).put(end, located);
      }
    }
    var issues = new ArrayList<HostIssue>();
    if (plan.isInspectOnly()) {
      inspect(fabric.hosts(), issues);
    } else {
      List<HostPort> ports =
          rails.values().stream().flatMap(rail -> rail.values().stream()).toList();
      int threads =
          plan.workloads().stream().mapToInt(each -> each.settings().threads()).max().orElse(0);
      runChecks(fabric.hosts(), ports, _ -> plan.gpuType().isPresent(), threads, issues);
    }
    rails.values().forEach(new PeerChecks(issues)::runOnRail);
    seenDuringTraffic.forEach(issues::add);
    return new Diagnosis(plan, fabric, issues);
  }

  /** Inspects a host that has no other nodes to be compared with. */
  public static List<Finding> ofSingleHost(Host inspected) {
    Host host = inspected.carryingUserTraffic();
    var issues = new ArrayList<HostIssue>();
    new SingleHostChecks(host, issues).run();
    inspect(List.of(host), issues);
    return Remedies.fit(IssueSummary.of(issues), Fabric.ofSingleHost(host));
  }

  public List<Finding> findings() {
    return IssueSummary.of(issues);
  }

  /**
   * Adds likely causes to the findings about slow or failed measurements, and fits every remedy to
   * its machine.
   *
   * @param hints further possible causes, which the judge reports in its own findings
   * @param doubtedNodes the ends of the pairs that missed an expectation
   * @param losses how much was lost, for the findings where that is known
   */
  public List<Finding> explain(
      List<Finding> findings,
      Stream<HostIssue> hints,
      Set<String> doubtedNodes,
      Map<Finding, Loss> losses) {
    var candidates = new ArrayList<>(issues);
    hints.forEach(candidates::add);
    fabric.findings().stream()
        .filter(finding -> finding.node() != null)
        .forEach(finding -> candidates.add(HostIssue.of(finding)));
    var causes = new LikelyCauses(plan, fabric, candidates, doubtedNodes);
    return Remedies.fit(
        findings.stream()
            .map(each -> causes.explain(each, losses.getOrDefault(each, Loss.UNKNOWN)))
            .toList(),
        fabric);
  }

  /** An inspection has no tests to narrow it, so it checks every port, and runs further checks. */
  private static void inspect(List<Host> hosts, List<HostIssue> issues) {
    List<HostPort> ports = HostPort.allOf(hosts);
    runChecks(hosts, ports, Host::hasGpus, 1, issues);
    ports.forEach(port -> new PortChecks(port, issues).pastErrors());
    hosts.forEach(host -> new HostChecks(host, issues).runInInspection());
  }

  private static void runChecks(
      List<Host> hosts,
      List<HostPort> ports,
      Predicate<Host> usesGpus,
      int threadsPerPort,
      List<HostIssue> issues) {
    var busyCores = new HashMap<String, Integer>();
    for (HostPort port : ports) {
      if (port.port().isActive()) {
        busyCores.merge(port.host().node(), threadsPerPort, Integer::sum);
        new PortChecks(port, issues).run();
      }
    }
    for (Host host : hosts) {
      new HostChecks(host, issues).run(busyCores.getOrDefault(host.node(), 0));
    }
    // A card that cannot be opened is on no rail, so this one check covers every card.
    for (HostPort card : HostPort.onePerCard(HostPort.allOf(hosts))) {
      new CardChecks(card, issues).cannotBeOpened();
    }
    List<HostPort> cards = HostPort.onePerCard(ports);
    cards.forEach(card -> new CardChecks(card, issues).run(usesGpus.test(card.host())));
    new PeerChecks(issues).runOnCards(cards);
  }
}
