package io.rdmabench.analysis.judge;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Puts the blame into words: one finding for each culprit, at the widest level that the evidence
 * bears.
 */
public record FaultFindings(FaultLocalizer blame, Fabric fabric) {
  private static final int MAX_PATHS = 1000;
  private static final String SWITCH_REMEDY =
      "Check its switch and that switch's uplinks for errors, for links that are down, and for"
          + " settings that differ from the others'.";

  List<Finding> findings() {
    var findings = new ArrayList<Finding>();
    var ports = new ArrayList<Component>();
    var groups = new LinkedHashMap<String, List<Component>>();
    for (Component part : blame.evidence().keySet()) {
      switch (part.kind()) {
        case RAIL ->
            findings.add(
                charge(
                    Reason.SlowRail,
                    Subject.RUN,
                    "The whole of " + part.rail(),
                    List.of(part),
                    "Look at what this rail's ports share: its switches and their settings, and the"
                        + " slot that its cards sit in."));
        case GROUP -> groups.computeIfAbsent(part.name(), _ -> new ArrayList<>()).add(part);
        case PORT -> ports.add(part);
      }
    }
    Map<Component, List<Component>> portsByGroup =
        ports.stream()
            .collect(
                groupingBy(
                    port ->
                        new Component(
                            Component.Kind.GROUP, fabric.groupOf(port.port()), port.rail()),
                    LinkedHashMap::new,
                    Collectors.toList()));
    var byNode = new TreeMap<String, List<Component>>(Words.NATURAL_ORDER);
    portsByGroup.forEach(
        (group, members) -> {
          boolean wholeGroup =
              !group.name().isEmpty()
                  && blame.isMostOfGroup(members.size(), group.name(), group.rail());
          members.forEach(
              port ->
                  (wholeGroup
                          ? groups.computeIfAbsent(group.name(), _ -> new ArrayList<>())
                          : byNode.computeIfAbsent(port.name(), _ -> new ArrayList<>()))
                      .add(port));
        });
    groups.forEach(
        (group, parts) ->
            findings.add(
                charge(
                    Reason.SlowGroup,
                    Subject.group(group),
                    "The group %s (%s)"
                        .formatted(
                            group,
                            Words.list(parts.stream().map(Component::rail).distinct().toList())),
                    parts,
                    SWITCH_REMEDY)));
    Map<String, Long> railsOfNode =
        fabric.ports().keySet().stream().collect(groupingBy(PortId::node, counting()));
    byNode.forEach(
        (node, parts) -> findings.addAll(ofNode(node, parts, railsOfNode.getOrDefault(node, 0L))));
    findings.addAll(paths());
    return findings;
  }

  private List<Finding> ofNode(String node, List<Component> ports, long rails) {
    if (ports.size() > 1 && ports.size() == rails) {
      return List.of(
          charge(
              Reason.SlowNode,
              Subject.node(node),
              "%s, on all its %d ports,".formatted(node, rails),
              ports,
              "Look at the host, not its cables: BIOS power settings, IOMMU and PCIe settings,"
                  + " memory, and other load."));
    }
    return ports.stream()
        .map(
            port -> {
              Endpoint end = fabric.port(port.port()).endpoint();
              return charge(
                  Reason.SlowPort,
                  Subject.port(end),
                  end.label(),
                  List.of(port),
                  "Check its cable or transceiver, its switch port and its PCIe link. Swap the"
                      + " cable with a good port's to see which of them the fault follows.");
            })
        .toList();
  }

  private Finding charge(
      Reason reason, Subject subject, String name, List<Component> parts, String remedy) {
    List<SlowPair> lows =
        parts.stream()
            .flatMap(part -> requireNonNull(blame.evidence().get(part)).stream())
            .toList();
    SlowPair typical = typical(lows);
    List<Optional<Finding.Direction>> directions =
        parts.stream()
            .map(part -> Optional.ofNullable(blame.blamed().directionOf(part)))
            .distinct()
            .toList();
    Finding.Direction direction =
        directions.size() == 1 ? directions.getFirst().orElse(null) : null;
    Subject about =
        subject.inDirection(direction).inTest(typical.comparison().bars().workload().test());
    Set<String> rails = parts.stream().map(Component::rail).collect(toSet());
    long pairs = lows.stream().map(SlowPair::link).distinct().count();
    Problem problem = typical.reading().problem();
    return (problem == null ? reason : Reason.of(problem.cause()))
        .about(
            rails.size() == 1 ? about.onRail(parts.getFirst().rail()) : about,
            "%s %s, in %s%s. %s"
                .formatted(
                    name,
                    symptom(typical, direction),
                    Figures.count(pairs, "pair"),
                    pairs == 1 || reason == Reason.SlowRail || reason == Reason.SlowGroup
                        ? ""
                        : " whose other ends do well elsewhere",
                    typical.describe()),
            problem == null ? remedy : problem.remedy());
  }

  private static String symptom(SlowPair typical, Finding.@Nullable Direction direction) {
    if (typical.reading().problem() != null) {
      return "fails";
    }
    if (typical.comparison().bars().isLatency()) {
      return "has %s times the latency of its like"
          .formatted(Figures.number(Math.round(10 / typical.share()) / 10.0));
    }
    String verb =
        direction == null
            ? "moves data"
            : direction == Finding.Direction.Outbound ? "sends" : "receives";
    return typical.due() == null
        ? "%s at %s of its like".formatted(verb, Words.percent(typical.share()))
        : verb + " too slowly";
  }

  /** A failure outright, or else the middle one of the most telling workload, which comes first. */
  private static SlowPair typical(List<SlowPair> lows) {
    List<SlowPair> first =
        lows.stream()
            .filter(low -> low.comparison().equals(lows.getFirst().comparison()))
            .sorted(comparingDouble(SlowPair::share))
            .toList();
    return lows.stream()
        .filter(low -> low.reading().problem() != null)
        .findFirst()
        .orElse(first.get(first.size() / 2));
  }

  /** What is left names two ends, and neither alone. */
  private List<Finding> paths() {
    Map<Set<PortId>, List<SlowPair>> byPair =
        blame
            .unexplained()
            .filter(low -> low.isCertain() && !isMissedExpectation(low))
            .collect(
                groupingBy(
                    low -> Set.copyOf(List.of(low.link().client(), low.link().server())),
                    LinkedHashMap::new,
                    Collectors.toList()));
    var findings =
        new ArrayList<>(
            byPair.values().stream().limit(MAX_PATHS).map(FaultFindings::path).toList());
    if (byPair.size() > MAX_PATHS) {
      findings.add(
          Reason.SlowPath.about(
              Subject.RUN,
              "%d more pairs are slow or fail, with no port in common."
                  .formatted(byPair.size() - MAX_PATHS),
              "Check the spine for errors, and for flows that collide."));
    }
    List<SlowPair> unsure =
        blame.unexplained().filter(low -> !low.isCertain() && !isMissedExpectation(low)).toList();
    if (!unsure.isEmpty()) {
      findings.add(
          Reason.NotRetested.about(
              Subject.RUN.inTest(unsure.getFirst().comparison().bars().workload().test()),
              "%s could not be measured again, and so neither pass nor fail. %s"
                  .formatted(
                      Figures.count(unsure.size(), "low reading"), unsure.getFirst().describe()),
              "Run those pairs again."));
    }
    return findings;
  }

  public static Finding besideForeignTraffic(Subject subject, String what) {
    return Reason.LowBesideForeignTraffic.about(
        subject,
        what + " Its ports carried traffic that was not ours, so it neither passes nor fails.",
        "Run it again when those ports are quiet.");
  }

  /** That has a finding of its own. */
  static boolean isMissedExpectation(SlowPair low) {
    return low.due() != null && !low.comparison().bars().limits().isEmpty();
  }

  private static Finding path(List<SlowPair> lows) {
    SlowPair typical = typical(lows);
    Subject subject = typical.comparison().bars().subject(typical.link());
    Problem problem = typical.reading().problem();
    return problem != null
        ? Reason.of(problem.cause()).about(subject, typical.describe(), problem.remedy())
        : Reason.SlowPath.about(
            subject,
            typical.describe() + " A retest agreed. No other pair shows either end to be at fault.",
            "With only two nodes, add a third to tell the ends apart. Otherwise check the switches"
                + " between them.");
  }
}
