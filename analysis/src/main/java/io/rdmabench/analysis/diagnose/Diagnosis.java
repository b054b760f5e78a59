package io.rdmabench.analysis.diagnose;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.fabric.FabricPort;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Platform;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that the hosts say of a run's ports: what was read before any traffic, and what was seen
 * during it.
 */
public record Diagnosis(Plan plan, Fabric fabric, List<HostIssue> issues) {
  public static Diagnosis of(Plan plan, Fabric fabric, Stream<HostIssue> sightings) {
    Map<String, Host> hosts =
        fabric.hosts().stream().collect(toMap(Host::node, host -> host, (first, _) -> first));
    Map<String, List<FabricPort>> byRail =
        fabric.ports().values().stream()
            .filter(member -> !member.endpoint().isOpaque())
            .collect(
                groupingBy(
                    member -> member.rail().name(), LinkedHashMap::new, Collectors.toList()));
    Function<FabricPort, HostPort> siteOf =
        member -> new HostPort(requireNonNull(hosts.get(member.endpoint().node())), member.port());
    Stream<HostIssue> betweenPeers =
        byRail.values().stream()
            .flatMap(
                rail ->
                    Stream.concat(
                        PortChecks.flowControl(rail.stream().map(siteOf).toList()),
                        PortChecks.mixedRoce(rail.stream().map(FabricPort::endpoint).toList())));
    Stream<HostIssue> read =
        plan.isInspectOnly()
            ? inspected(fabric.hosts())
            : read(
                fabric.hosts(),
                byRail.values().stream().flatMap(List::stream).map(siteOf).toList(),
                _ -> plan.gpuType().isPresent(),
                plan.workloads().stream()
                    .mapToInt(workload -> workload.settings().threads())
                    .max()
                    .orElse(0));
    return new Diagnosis(
        plan,
        fabric,
        Stream.of(read, betweenPeers, sightings).flatMap(Function.identity()).toList());
  }

  /** What one host says by itself, with no others to hold it against. */
  public static List<Finding> ofSingleHost(Host host) {
    return IssueSummary.of(
        Stream.concat(new SingleHostChecks(host).clues(), inspected(List.of(host))).toList());
  }

  public List<Finding> findings() {
    return IssueSummary.of(issues);
  }

  /**
   * The same findings, those of slow or failed measurements with their likely causes.
   *
   * @param hints clues that are reported in other words elsewhere
   * @param doubtedNodes the ends of the pairs that missed an expectation
   */
  public List<Finding> explain(
      List<Finding> findings, Stream<HostIssue> hints, Set<String> doubtedNodes) {
    var explanations =
        new LikelyCauses(
            plan,
            fabric,
            Stream.of(
                    issues.stream(),
                    hints,
                    fabric.findings().stream()
                        .filter(finding -> finding.node() != null)
                        .map(HostIssue::of))
                .flatMap(Function.identity())
                .toList());
    return findings.stream().map(finding -> explanations.explain(finding, doubtedNodes)).toList();
  }

  /** With no test to say what matters, every port does, and so does its past. */
  private static Stream<HostIssue> inspected(List<Host> hosts) {
    List<HostPort> ports = hosts.stream().flatMap(HostPort::all).toList();
    return Stream.of(
            read(hosts, ports, site -> site.platform().filter(Platform::hasGpus).isPresent(), 1),
            ports.stream().flatMap(site -> PortChecks.pastErrors(site).stream()),
            hosts.stream().flatMap(host -> new HostChecks(host).lockedMemory().stream()),
            hosts.stream()
                .flatMap(
                    host ->
                        Optional.ofNullable(host.storage()).stream()
                            .flatMap(
                                storage ->
                                    StorageServiceFindings.of(host.node(), storage).stream()))
                .map(HostIssue::of))
        .flatMap(Function.identity());
  }

  private static Stream<HostIssue> read(
      List<Host> hosts, List<HostPort> ports, Predicate<HostPort> usesGpus, int threadsPerPort) {
    List<HostPort> cards = HostPort.cardsOf(ports);
    Map<String, Long> activePorts =
        ports.stream()
            .filter(HostPort::isActive)
            .collect(groupingBy(site -> site.host().node(), counting()));
    return Stream.of(
            hosts.stream()
                .flatMap(
                    host ->
                        new HostChecks(host)
                            .clues(threadsPerPort * activePorts.getOrDefault(host.node(), 0L))),
            HostPort.cardsOf(hosts.stream().flatMap(HostPort::all).toList()).stream()
                .flatMap(site -> CardChecks.obstacle(site).stream()),
            cards.stream().flatMap(site -> CardChecks.of(site, usesGpus.test(site))),
            CardChecks.firmware(cards),
            ports.stream().flatMap(PortChecks::of))
        .flatMap(Function.identity());
  }
}
