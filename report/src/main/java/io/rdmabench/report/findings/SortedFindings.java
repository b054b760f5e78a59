package io.rdmabench.report.findings;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.report.view.Names;
import io.rdmabench.report.view.ReportView;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/**
 * The findings of a report, sorted into one entry for each faulty part, and the rest by reason.
 *
 * @param parts the worst first
 * @param others the warnings and notes that belong to no faulty part
 */
public record SortedFindings(List<FaultyPart> parts, List<FindingGroup> others) {
  /** A slow port causes these too, in each pair that it is part of. */
  private static final Set<String> OF_THRESHOLDS =
      Set.of(Reason.BelowExpectation.name(), Reason.BelowBaseline.name());

  public static SortedFindings of(ReportView view) {
    List<Finding> all = view.report().findings();
    List<Finding> failures = all.stream().filter(SortedFindings::fails).toList();
    Set<String> wholeNodes =
        failures.stream()
            .filter(each -> isOfOneNode(each) && each.device() == null && each.rail() == null)
            .map(Finding::node)
            .collect(toSet());
    Function<Finding, String> placeOf =
        each ->
            isOfOneNode(each) && wholeNodes.contains(each.node())
                ? requireNonNull(each.node())
                : placeOf(each);
    var byPlace = new LinkedHashMap<String, List<Finding>>();
    Set<String> ofNodes =
        failures.stream().filter(SortedFindings::isOfOneNode).map(placeOf).collect(toSet());
    for (Finding failure : failures) {
      String place =
          partBehind(failure, ofNodes, view.table()).orElseGet(() -> placeOf.apply(failure));
      byPlace.computeIfAbsent(place, _ -> new ArrayList<>()).add(failure);
    }
    Set<String> quoted =
        failures.stream()
            .flatMap(SortedFindings::causesOf)
            .map(Finding.LikelyCause::message)
            .collect(toSet());
    var others = new ArrayList<Finding>();
    for (Finding finding : all) {
      if (!fails(finding)) {
        List<Finding> part = byPlace.get(placeOf.apply(finding));
        if (part == null && finding.node() != null && quoted.contains(finding.message())) {
          part = partQuoting(finding, byPlace.values());
        }
        (part != null && isEvidence(finding, quoted) ? part : others).add(finding);
      }
    }
    return new SortedFindings(
        byPlace.values().stream().map(SortedFindings::widestFirst).map(FaultyPart::new).toList(),
        FindingGroup.of(others));
  }

  /** A finding that stands for other places too must stay in sight for their sake. */
  private static boolean isEvidence(Finding finding, Set<String> quoted) {
    return finding.likewise() == null
        && (finding.severity() == Finding.Severity.Warning || quoted.contains(finding.message()));
  }

  private static @Nullable List<Finding> partQuoting(
      Finding cause, Collection<List<Finding>> parts) {
    return parts.stream()
        .filter(part -> Objects.equals(part.getFirst().node(), cause.node()))
        .filter(
            part ->
                part.stream()
                    .flatMap(SortedFindings::causesOf)
                    .anyMatch(each -> each.message().equals(cause.message())))
        .findFirst()
        .orElse(null);
  }

  /** The failure of a whole node names its entry, though one of its ports may have a worse one. */
  private static List<Finding> widestFirst(List<Finding> findings) {
    return findings.stream()
        .sorted(comparing(each -> !(fails(each) && isOfOneNode(each) && each.device() == null)))
        .toList();
  }

  /** The faulty port or node behind a missed threshold, if each pair that missed it has one. */
  private static Optional<String> partBehind(Finding miss, Set<String> parts, ResultTable table) {
    if (!OF_THRESHOLDS.contains(miss.reason()) || isOfOneNode(miss) || miss.test() == null) {
      return Optional.empty();
    }
    List<Optional<String>> behind =
        table.series(miss.test()).stream()
            .flatMap(series -> series.rows().stream())
            .filter(row -> row.grade().fails())
            .filter(
                row ->
                    miss.node() == null
                        || row.pair()
                            .nodes()
                            .containsAll(List.of(miss.node(), requireNonNull(miss.peer()))))
            .map(
                row ->
                    Stream.of(row.client(), row.server())
                        .flatMap(end -> Stream.of(end.label(), end.node()))
                        .filter(parts::contains)
                        .findFirst())
            .distinct()
            .toList();
    return behind.isEmpty() || behind.contains(Optional.empty())
        ? Optional.empty()
        : behind.getFirst();
  }

  /** Equal for the findings about one part. A cable between two switches has two names. */
  private static String placeOf(Finding finding) {
    String label = Subject.labelOf(finding);
    Finding.Hardware cable = finding.hardware();
    if (isOfOneNode(finding)) {
      return finding.device() == null && finding.rail() != null
          ? label + " " + finding.rail()
          : label;
    } else if (finding.switchName() != null && cable != null && cable.peerSwitch() != null) {
      return Stream.of(label, Names.ofPort(cable.peerSwitch(), cable.peerSwitchPort()))
          .sorted()
          .collect(joining(" "));
    }
    // A switch, a group or a test may have the name of a node.
    return ObjectUtils.anyNotNull(
            finding.node(), finding.switchName(), finding.group(), finding.rail())
        ? "other " + label
        : finding.reason() + " " + label;
  }

  private static boolean isOfOneNode(Finding finding) {
    return finding.node() != null && finding.peer() == null;
  }

  private static boolean fails(Finding finding) {
    return finding.severity() == Finding.Severity.Failure;
  }

  private static Stream<Finding.LikelyCause> causesOf(Finding finding) {
    return finding.likelyCauses() == null ? Stream.empty() : finding.likelyCauses().stream();
  }
}
