package io.rdmabench.analysis.evidence;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.fabric.Member;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.storage.ServiceFindings;
import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.host.Platform;
import io.rdmabench.crds.report.Finding;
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
public record Evidence(Plan plan, Fabric fabric, List<Clue> issues) {
  public static Evidence of(Plan plan, Fabric fabric, Stream<Clue> sightings) {
    Map<String, Host> hosts =
        fabric.hosts().stream().collect(toMap(Host::node, host -> host, (first, _) -> first));
    Map<String, List<Member>> byRail =
        fabric.ports().values().stream()
            .filter(member -> !member.endpoint().isOpaque())
            .collect(
                groupingBy(
                    member -> member.rail().name(), LinkedHashMap::new, Collectors.toList()));
    Function<Member, Site> siteOf =
        member -> new Site(requireNonNull(hosts.get(member.endpoint().node())), member.port());
    Stream<Clue> betweenPeers =
        byRail.values().stream()
            .flatMap(
                rail ->
                    Stream.concat(
                        PortClues.flowControl(rail.stream().map(siteOf).toList()),
                        PortClues.mixedRoce(rail.stream().map(Member::endpoint).toList())));
    Stream<Clue> read =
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
    return new Evidence(
        plan,
        fabric,
        Stream.of(read, betweenPeers, sightings).flatMap(Function.identity()).toList());
  }

  /** What one host says by itself, with no others to hold it against. */
  public static List<Finding> ofSingleHost(Host host) {
    return Summaries.of(
        Stream.concat(new LoneHost(host).clues(), inspected(List.of(host))).toList());
  }

  public List<Finding> findings() {
    return Summaries.of(issues);
  }

  /**
   * The same findings, those of slow or failed measurements with their likely causes.
   *
   * @param hints clues that are reported in other words elsewhere
   * @param doubtedNodes the ends of the pairs that missed an expectation
   */
  public List<Finding> explain(
      List<Finding> findings, Stream<Clue> hints, Set<String> doubtedNodes) {
    var explanations =
        new Explanations(
            plan,
            fabric,
            Stream.of(
                    issues.stream(),
                    hints,
                    fabric.findings().stream()
                        .filter(finding -> finding.node() != null)
                        .map(Clue::of))
                .flatMap(Function.identity())
                .toList());
    return findings.stream().map(finding -> explanations.explain(finding, doubtedNodes)).toList();
  }

  /** With no test to say what matters, every port does, and so does its past. */
  private static Stream<Clue> inspected(List<Host> hosts) {
    List<Site> ports = hosts.stream().flatMap(Site::all).toList();
    return Stream.of(
            read(hosts, ports, site -> site.platform().filter(Platform::hasGpus).isPresent(), 1),
            ports.stream().flatMap(site -> PortClues.pastErrors(site).stream()),
            hosts.stream().flatMap(host -> new NodeClues(host).lockedMemory().stream()),
            hosts.stream()
                .flatMap(
                    host ->
                        Optional.ofNullable(host.storage()).stream()
                            .flatMap(storage -> ServiceFindings.of(host.node(), storage).stream()))
                .map(Clue::of))
        .flatMap(Function.identity());
  }

  private static Stream<Clue> read(
      List<Host> hosts, List<Site> ports, Predicate<Site> usesGpus, int threadsPerPort) {
    List<Site> cards = Site.cardsOf(ports);
    Map<String, Long> activePorts =
        ports.stream()
            .filter(Site::isActive)
            .collect(groupingBy(site -> site.host().node(), counting()));
    return Stream.of(
            hosts.stream()
                .flatMap(
                    host ->
                        new NodeClues(host)
                            .clues(threadsPerPort * activePorts.getOrDefault(host.node(), 0L))),
            Site.cardsOf(hosts.stream().flatMap(Site::all).toList()).stream()
                .flatMap(site -> CardClues.obstacle(site).stream()),
            cards.stream().flatMap(site -> CardClues.of(site, usesGpus.test(site))),
            CardClues.firmware(cards),
            ports.stream().flatMap(PortClues::of))
        .flatMap(Function.identity());
  }
}
