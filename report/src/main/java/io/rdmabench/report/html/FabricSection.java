package io.rdmabench.report.html;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.report.findings.FindingGroup;
import io.rdmabench.report.view.FabricPart;
import io.rdmabench.report.view.FabricTables;
import io.rdmabench.report.view.ReportView;
import io.rdmabench.report.view.SwitchView;
import io.rdmabench.report.view.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The fabric as the page shows it: a drawing of each part, with what the findings name marked.
 *
 * @param note says what is left out, if anything is
 */
record FabricSection(List<Drawing> drawings, String note, Table<?> hostPorts) {
  private static final int MAX_DRAWINGS = 32;
  private static final int MAX_DRAWN_SWITCHES = 2000;
  private static final int MAX_ROUTER_ADDRESSES = 64;
  private static final int MAX_FAULTS = 200;
  private static final int MAX_FAULTS_UNFOLDED = 12;
  private static final int MAX_FINDINGS_PER_FAULT = 4;
  private static final int MAX_MESSAGE_LENGTH = 240;

  /** A finding, and the ID of its card in the page. */
  record Link(String anchor, Finding finding) {}

  /** A part of the fabric, and the findings about it with the most severe first. */
  private record Fault(FaultPlace place, List<Link> links) {
    Finding.Severity severity() {
      return links.getFirst().finding().severity();
    }
  }

  record FaultRow(Finding.Severity severity, FaultPlace.Part part, String label, List<Link> links) {
    private static FaultRow of(Fault fault) {
      return new FaultRow(
          fault.severity(), fault.place().part(), fault.place().label(), fault.links());
    }
  }

  /**
   * One part of the fabric. It holds no cable, since Mustache turns each value into a string to see
   * whether it is empty, and a cable would print every port of its switches.
   *
   * @param picture absent if there are too many switches
   */
  record Drawing(
      String title,
      String summary,
      boolean open,
      @Nullable ChartCard picture,
      List<FaultRow> faults,
      Table<?> switches) {

    boolean hasFewFaults() {
      return faults.size() <= MAX_FAULTS_UNFOLDED;
    }
  }

  static @Nullable FabricSection of(ReportView view, FindingSection findings) {
    Topology topology = view.topology();
    List<FabricPart> parts = view.fabric();
    Table<?> hostPorts = FabricTables.hostPorts(topology);
    if (parts.isEmpty() && hostPorts.isEmpty()) {
      return null;
    }
    List<Fault> faults = faults(topology, mostTellingFirst(view.report().findings(), findings));
    List<Fault> marked = faults.stream().limit(MAX_FAULTS).toList();
    List<FabricPart> faultyFirst =
        parts.stream().sorted(comparing(part -> faultsIn(part, faults).isEmpty())).toList();
    var drawings = new ArrayList<Drawing>();
    int room = MAX_DRAWN_SWITCHES;
    for (FabricPart part : faultyFirst.stream().limit(MAX_DRAWINGS).toList()) {
      List<Fault> own = faultsIn(part, marked);
      List<SwitchView> drawn = toDraw(part, own);
      boolean fits = drawn.size() <= room;
      room -= fits ? drawn.size() : 0;
      boolean open = drawings.isEmpty() || !own.isEmpty();
      drawings.add(
          new Drawing(
              part.title(),
              part.summary(),
              open,
              fits ? picture(part, drawn, own) : null,
              own.stream().map(FaultRow::of).toList(),
              FabricTables.switchKinds(List.of(part))));
    }
    String note =
        firstOf(MAX_FAULTS, faults.size(), "faulty parts are marked")
            + firstOf(MAX_DRAWINGS, parts.size(), "subnets are shown");
    return new FabricSection(drawings, note.strip(), hostPorts);
  }

  boolean hasMarks() {
    return drawings.stream().anyMatch(drawing -> !drawing.faults().isEmpty());
  }

  private static List<Fault> faults(Topology topology, List<Link> links) {
    var finder = new FaultPlace.Finder(topology);
    Map<FaultPlace, List<Link>> linksByPlace = new LinkedHashMap<>();
    for (Link link : links) {
      finder
          .of(link.finding())
          .forEach(place -> linksByPlace.computeIfAbsent(place, _ -> new ArrayList<>()).add(link));
    }
    return linksByPlace.entrySet().stream()
        .map(
            each ->
                new Fault(
                    each.getKey(), each.getValue().stream().limit(MAX_FINDINGS_PER_FAULT).toList()))
        .toList();
  }

  /** Failures, then warnings. A few of each reason lead, so that a flood of one hides no other. */
  private static List<Link> mostTellingFirst(List<Finding> all, FindingSection section) {
    var leading = new ArrayList<Link>();
    var rest = new ArrayList<Link>();
    for (FindingGroup group : FindingGroup.of(all)) {
      List<Finding> findings = group.findings();
      for (int index = 0; index < findings.size(); index++) {
        (index < FindingCards.MAX_SHOWN ? leading : rest)
            .add(new Link(section.anchorOf(findings.get(index)), findings.get(index)));
      }
    }
    return Stream.concat(leading.stream(), rest.stream())
        .filter(link -> link.finding().severity() != Finding.Severity.Info)
        .sorted(comparing(link -> link.finding().severity()))
        .toList();
  }

  private static List<Fault> faultsIn(FabricPart part, List<Fault> faults) {
    Set<String> switches = part.switches().stream().map(SwitchView::id).collect(toSet());
    return faults.stream().filter(fault -> switches.contains(fault.place().switchId())).toList();
  }

  /** Each uplink may lead to an address of its own, so of many only the marked ones are drawn. */
  private static List<SwitchView> toDraw(FabricPart part, List<Fault> faults) {
    if (part.switches().stream().filter(SwitchView::isRouterAddress).count()
        <= MAX_ROUTER_ADDRESSES) {
      return part.switches();
    }
    Set<String> marked = faults.stream().flatMap(fault -> fault.place().nodeIds()).collect(toSet());
    return part.switches().stream()
        .filter(each -> !each.isRouterAddress() || marked.contains(each.id()))
        .toList();
  }

  private static ChartCard picture(FabricPart part, List<SwitchView> drawn, List<Fault> faults) {
    var layout = new FabricLayout(new FabricPart(part.kind(), drawn));
    return new ChartCard(
        part.title(),
        part.summary(),
        layout.with(faults.stream().map(fault -> mark(fault, layout)).toList()));
  }

  private static Chart.FabricMap.Mark mark(Fault fault, FabricLayout layout) {
    FaultPlace place = fault.place();
    Link first = fault.links().getFirst();
    return new Chart.FabricMap.Mark(
        place.part(),
        fault.severity(),
        layout.boxOf(place.switchId()),
        place.farEnd() == null ? null : layout.boxOf(place.farEnd()),
        place.label(),
        first.finding().reason(),
        first.anchor(),
        fault.links().stream()
            .map(Link::finding)
            .map(each -> "%s (%s): %s".formatted(each.severity(), each.reason(), each.message()))
            .map(line -> StringUtils.abbreviate(line, "…", MAX_MESSAGE_LENGTH))
            .toList());
  }

  private static String firstOf(int limit, int count, String what) {
    return count <= limit ? "" : "Only the first %d of %d %s. ".formatted(limit, count, what);
  }
}
