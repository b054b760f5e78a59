package io.rdmabench.report.html;

import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.report.findings.FindingGroup;
import io.rdmabench.report.findings.Ticket;
import io.rdmabench.report.view.Names;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A group of findings as the page shows it: a few cards, more on a click, and the rest by name. */
record FindingCards(String anchor, FindingGroup group) {
  static final int MAX_SHOWN = 3;
  private static final int MAX_CARDS = 100;

  /** The anchor is its ID in the page, and empty where the card stands a second time. */
  record FindingCard(
      String anchor,
      String subject,
      String context,
      String message,
      List<Ticket.Label> ticket,
      List<String> causes,
      String remedy) {
    static FindingCard of(String anchor, Finding finding) {
      return new FindingCard(
          anchor,
          Names.of(finding),
          contextOf(finding),
          finding.message(),
          Ticket.of(finding).labels(),
          FindingGroup.causesOf(finding),
          finding.remedy());
    }
  }

  static String contextOf(Finding finding) {
    return Stream.of(finding.rail(), finding.group(), finding.test(), finding.direction())
        .filter(part -> part != null && !part.equals(Names.of(finding)))
        .map(String::valueOf)
        .collect(joining(" · "));
  }

  static List<FindingCards> of(List<FindingGroup> groups) {
    return IntStream.range(0, groups.size())
        .mapToObj(index -> new FindingCards("finding-" + (index + 1), groups.get(index)))
        .toList();
  }

  /** The ID of a finding's card, or that of its group if it has none. */
  String anchorOf(int index) {
    return index < MAX_CARDS ? anchor + "-" + (index + 1) : anchor;
  }

  List<FindingCard> shown() {
    return cards(0, MAX_SHOWN);
  }

  List<FindingCard> folded() {
    return cards(MAX_SHOWN, MAX_CARDS);
  }

  int notShown() {
    return Math.max(0, group.findings().size() - MAX_SHOWN);
  }

  int withoutCard() {
    return Math.max(0, group.findings().size() - MAX_CARDS);
  }

  String subjectsWithoutCard() {
    return String.join(", ", group.subjectsAfter(MAX_CARDS));
  }

  private List<FindingCard> cards(int from, int to) {
    return IntStream.range(from, Math.min(to, group.findings().size()))
        .mapToObj(index -> FindingCard.of(anchorOf(index), group.findings().get(index)))
        .toList();
  }
}
