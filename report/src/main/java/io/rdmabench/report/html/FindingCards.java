package io.rdmabench.report.html;

import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.report.view.FindingGroup;
import java.util.List;
import java.util.stream.Stream;

/** A group of findings as the page shows it: a few cards, more on a click, and the rest by name. */
record FindingCards(FindingGroup group) {
  private static final int MAX_SHOWN = 3;
  private static final int MAX_CARDS = 100;

  record FindingCard(
      String subject, String context, String message, List<String> causes, String remedy) {
    static FindingCard of(Finding finding) {
      String subject = Subject.labelOf(finding);
      String context =
          Stream.of(finding.rail(), finding.group(), finding.test(), finding.direction())
              .filter(part -> part != null && !part.equals(subject))
              .map(String::valueOf)
              .collect(joining(" · "));
      return new FindingCard(
          subject, context, finding.message(), FindingGroup.causesOf(finding), finding.remedy());
    }
  }

  List<FindingCard> shown() {
    return group.findings().stream().limit(MAX_SHOWN).map(FindingCard::of).toList();
  }

  List<FindingCard> folded() {
    return group.findings().stream().limit(MAX_CARDS).skip(MAX_SHOWN).map(FindingCard::of).toList();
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
}
