package io.rdmabench.analysis.cabling;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.rdmabench.analysis.cabling.PlanNames.Target;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Hardware;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.topology.Cable;
import io.rdmabench.model.topology.Topology;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds a fabric against its cabling plan. Each cable explains at most one row, and the reverse.
 */
final class PlanComparison {
  /** A planned cable, with its near end in the lower tier. */
  private record Row(int line, Target near, Target far) {
    boolean is(Cable cable) {
      return near.is(cable.near()) && far.is(cable.far());
    }

    boolean isOpen() {
      return near.port().isEmpty() && far.port().isEmpty();
    }

    String label() {
      return "%s ↔ %s (line %d)".formatted(near.written().label(), far.written().label(), line);
    }
  }

  /** The cables of one node that lead to one tier. */
  private record Side(String nodeId, int farTier) {}

  private final Cabling cabling;
  private final Topology topology;

  /** The cables that a row accounts for, upwards. */
  private final Set<Cable> explained = new HashSet<>();

  /** Those of them whose row would fit another device of the host as well. */
  private final Set<Cable> ofAnyDevice = new HashSet<>();

  private final List<CableIssue> issues = new ArrayList<>();

  PlanComparison(Cabling cabling, List<PlannedCable> plan) {
    this.cabling = cabling;
    topology = cabling.topology();
    var names = new PlanNames(cabling);
    List<Row> rows = plan.stream().map(cable -> rowOf(cable, names)).toList();
    if (rows.stream()
        .allMatch(row -> row.near().nodes().isEmpty() && row.far().nodes().isEmpty())) {
      throw new InvalidInputException(
          "The plan names no node of this fabric, starting with \"%s\" in line %d. --write-plan shows the names that are known."
              .formatted(plan.getFirst().one().nodeLabel(), plan.getFirst().line()));
    }
    var left = new LinkedHashSet<Row>();
    rows.stream()
        .sorted(comparing(Row::isOpen))
        .filter(row -> !isAsPlanned(row))
        .forEach(left::add);
    findSwaps(left);
    left.removeIf(row -> isMisplaced(row, occupant(row.near())));
    left.removeIf(row -> isMisplaced(row, occupant(row.far())));
    left.removeIf(
        row ->
            isMisplaced(
                row,
                unexplainedOf(row.near())
                    .filter(cable -> row.far().isOn(cable.far().node()))
                    .findFirst()));
    addMissing(left);
    addUnplanned(rows);
  }

  List<CableIssue> issues() {
    return issues;
  }

  boolean explains(Cable cable) {
    return explained.contains(topology.upwards(cable));
  }

  boolean namesDeviceOf(Cable cable) {
    return explains(cable) && !ofAnyDevice.contains(topology.upwards(cable));
  }

  private Row rowOf(PlannedCable cable, PlanNames names) {
    Target one = names.find(cable.one(), cable.line());
    Target other = names.find(cable.other(), cable.line());
    return tierOf(one) <= tierOf(other)
        ? new Row(cable.line(), one, other)
        : new Row(cable.line(), other, one);
  }

  private int tierOf(Target target) {
    return target.nodes().isEmpty() ? 0 : topology.tierOf(target.nodes().getFirst());
  }

  /** A plan may list a cable from both of its ends. */
  private boolean isAsPlanned(Row row) {
    List<Cable> fitting = cablesOf(row.near()).filter(row::is).toList();
    if (row.near().nodes().size() > 1) {
      fitting.stream().map(topology::upwards).forEach(ofAnyDevice::add);
    }
    return fitting.stream().anyMatch(this::explain) || (!fitting.isEmpty() && !row.isOpen());
  }

  private void findSwaps(Set<Row> left) {
    Map<String, List<Row>> rowsByNode = new HashMap<>();
    for (Row row : left) {
      Stream.of(row.near(), row.far())
          .flatMap(target -> target.nodes().stream())
          .forEach(node -> rowsByNode.computeIfAbsent(node.id(), _ -> new ArrayList<>()).add(row));
    }
    for (Row row : List.copyOf(left)) {
      Optional<Cable> atNear = occupant(row.near());
      Optional<Cable> atFar = occupant(row.far());
      if (atNear.isEmpty() || atFar.isEmpty()) {
        continue;
      }
      // Had the two cables been swapped, their other ends would be planned to meet.
      var undone = new Cable(atFar.get().far(), atNear.get().far());
      rowsByNode.getOrDefault(undone.near().node().id(), List.of()).stream()
          .filter(
              other -> left.contains(other) && (other.is(undone) || other.is(undone.reversed())))
          .findFirst()
          .ifPresent(
              other -> {
                left.removeAll(List.of(row, other));
                addSwap(atNear.get(), atFar.get().reversed(), row, other);
              });
    }
  }

  private void addSwap(Cable one, Cable another, Row row, Row other) {
    explain(one);
    explain(another);
    String both = one.label() + " and " + another.label();
    Finding finding =
        cabling.about(
            one,
            Reason.CableMisplaced,
            "%s are swapped. The plan has %s and %s.".formatted(both, row.label(), other.label()));
    issues.add(
        new CableIssue(
            finding.withRemedy("Exchange the two cables, or correct the plan."),
            both,
            0,
            List.of(cabling.about(another, Reason.CableMisplaced, finding.message()))));
  }

  /** The cable has the planned near end or far end as its near one. */
  private boolean isMisplaced(Row row, Optional<Cable> found) {
    found.ifPresent(
        cable -> {
          explain(cable);
          boolean mayBeIt =
              row.near().nodes().isEmpty() && cabling.isUnnamedAdapter(cable.far().node());
          String actual = topology.upwards(cable).label();
          Finding finding =
              mayBeIt
                  ? cabling.about(
                      cable,
                      Reason.CableUnverified,
                      "The adapter on %s gives no host name. The plan has %s."
                          .formatted(cable.near().label(), row.label()))
                  : cabling.about(
                      cable,
                      Reason.CableMisplaced,
                      "%s is cabled, and the plan has %s.".formatted(actual, row.label()));
          issues.add(
              new CableIssue(finding, mayBeIt ? row.label() : actual + " for " + row.label(), 0));
        });
    return found.isPresent();
  }

  /** All cables of a node that is not there have one cause. */
  private void addMissing(Set<Row> rows) {
    Map<String, Long> rowsOfAbsent =
        Votes.count(rows.stream().flatMap(PlanComparison::absentNodes));
    rows.stream()
        .collect(
            groupingBy(
                row -> absentNodes(row).max(comparing(name -> rowsOfAbsent.getOrDefault(name, 0L))),
                LinkedHashMap::new,
                toList()))
        .forEach(
            (absent, lost) -> {
              if (absent.isEmpty()) {
                lost.forEach(
                    row ->
                        addMissing(row, "%s has no link.".formatted(row.label()), row.label(), 1));
              } else {
                addMissing(
                    lost.getFirst(),
                    "%s is not seen, and the plan gives it %s: %s."
                        .formatted(
                            absent.get(),
                            Figures.count(lost.size(), "cable"),
                            Words.list(lost.stream().map(Row::label).toList())),
                    absent.get(),
                    lost.size());
              }
            });
  }

  private static Stream<String> absentNodes(Row row) {
    return Stream.of(row.near(), row.far())
        .filter(target -> target.nodes().isEmpty())
        .map(target -> target.written().nodeLabel());
  }

  private void addMissing(Row row, String message, String label, int cables) {
    boolean joinsSwitches = tierOf(row.near()) > 0;
    Target lower = joinsSwitches ? row.near() : row.far();
    Finding finding = Reason.CableMissing.about(Subject.RUN, message);
    if (tierOf(lower) > 0) {
      finding =
          finding.at(
              nameOf(lower),
              portOf(lower),
              joinsSwitches ? Hardware.ofFarEnd(nameOf(row.far()), portOf(row.far())) : null);
    }
    issues.add(new CableIssue(finding, label, cables));
  }

  private String nameOf(Target target) {
    return topology.nameOf(target.nodes().getFirst());
  }

  private static @Nullable String portOf(Target target) {
    return target.port().isEmpty() ? null : target.port();
  }

  /** A plan covers one side of a switch if it has most of the cables there. */
  private void addUnplanned(List<Row> rows) {
    var lead = new HashMap<Side, Integer>();
    for (Cable cable : cabling.cables()) {
      sidesOf(cable).forEach(side -> lead.merge(side, explains(cable) ? 1 : -1, Integer::sum));
    }
    long uncovered = 0;
    for (Cable cable : cabling.cables()) {
      if (explains(cable)) {
        continue;
      }
      if (sidesOf(cable).anyMatch(side -> lead.getOrDefault(side, 0) > 0)) {
        issues.add(
            cabling.issue(cable, Reason.CableUnplanned, cable.label() + " is not in the plan.", 0));
      } else {
        uncovered++;
      }
    }
    int all = cabling.cables().size();
    String coverage =
        "The plan covers %d of the %d cables that were seen.".formatted(all - uncovered, all);
    long open =
        rows.stream().filter(row -> tierOf(row.far()) > 0 && row.far().port().isEmpty()).count();
    if (open > 0) {
      coverage +=
          " No switch port is given in %s, so any port passes there."
              .formatted(Figures.count(open, "row"));
    }
    issues.add(new CableIssue(Reason.PlanCoverage.about(Subject.RUN, coverage), "", 0));
  }

  private Stream<Side> sidesOf(Cable cable) {
    return Stream.of(cable, cable.reversed())
        .map(each -> new Side(each.near().node().id(), topology.tierOf(each.far().node())));
  }

  private boolean explain(Cable cable) {
    return explained.add(topology.upwards(cable));
  }

  /** The cable that is in a planned port, if the plan names just one and no row accounts for it. */
  private Optional<Cable> occupant(Target target) {
    List<Cable> cables =
        cablesOf(target).filter(cable -> target.is(cable.near())).limit(2).toList();
    return cables.size() == 1 && !explains(cables.getFirst())
        ? Optional.of(cables.getFirst())
        : Optional.empty();
  }

  private Stream<Cable> unexplainedOf(Target target) {
    return cablesOf(target).filter(cable -> !explains(cable));
  }

  private Stream<Cable> cablesOf(Target target) {
    return target.nodes().stream().flatMap(topology::cablesOf);
  }
}
