package io.rdmabench.report.html;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.report.findings.FaultyPart;
import io.rdmabench.report.findings.SortedFindings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The faulty parts and the other findings, each with its ID in the page. */
final class FindingSection {
  private static final int MAX_PARTS_SHOWN = 10;
  private static final int MAX_PARTS = 200;

  final List<FindingCards> groups;
  private final List<FaultyPart> parts;
  private final Map<Finding, String> anchors = new HashMap<>();

  /** The number counts from 1. */
  record Entry(int number, String anchor, String context, FaultyPart part) {}

  FindingSection(SortedFindings sorted) {
    parts = sorted.parts();
    groups = FindingCards.of(sorted.others());
    for (int index = 0; index < parts.size(); index++) {
      String anchor = anchorOfPart(index);
      parts.get(index).findings().forEach(finding -> anchors.put(finding, anchor));
    }
    for (FindingCards cards : groups) {
      List<Finding> findings = cards.group().findings();
      IntStream.range(0, findings.size())
          .forEach(index -> anchors.put(findings.get(index), cards.anchorOf(index)));
    }
  }

  static String anchorOfPart(int index) {
    return index < MAX_PARTS ? "fault-" + (index + 1) : "more-faults";
  }

  String anchorOf(Finding finding) {
    return requireNonNull(anchors.get(finding));
  }

  List<Entry> shown() {
    return entries(0, MAX_PARTS_SHOWN);
  }

  List<Entry> folded() {
    return entries(MAX_PARTS_SHOWN, MAX_PARTS);
  }

  int notShown() {
    return Math.max(0, parts.size() - MAX_PARTS_SHOWN);
  }

  String withoutEntry() {
    return parts.stream().skip(MAX_PARTS).map(FaultyPart::name).collect(joining(", "));
  }

  private List<Entry> entries(int from, int to) {
    return IntStream.range(from, Math.min(to, parts.size()))
        .mapToObj(
            index -> {
              FaultyPart part = parts.get(index);
              return new Entry(
                  index + 1, anchorOfPart(index), FindingCards.contextOf(part.worst()), part);
            })
        .toList();
  }
}
