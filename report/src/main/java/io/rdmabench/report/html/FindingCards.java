package io.rdmabench.report.html;

import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.report.view.FindingGroup;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A group of findings as the page shows it.
 *
 * @param folded the findings that are hidden until a click
 * @param rest the count of findings that have no card
 * @param restNames the subjects of those
 */
record FindingCards(
    Finding.Severity severity,
    String reason,
    int count,
    List<FindingCard> shown,
    List<FindingCard> folded,
    int rest,
    String restNames) {
  private static final int MAX_SHOWN = 3;
  private static final int MAX_CARDS = 100;

  record FindingCard(
      String subject, String context, String message, List<String> causes, String remedy) {
    static FindingCard of(Finding finding) {
      String subject = Subject.of(finding).label();
      String context =
          Stream.of(
                  finding.rail(),
                  finding.group(),
                  finding.test(),
                  Objects.toString(finding.direction(), null))
              .filter(part -> part != null && !part.equals(subject))
              .collect(joining(" · "));
      return new FindingCard(
          subject, context, finding.message(), FindingGroup.causesOf(finding), finding.remedy());
    }
  }

  static FindingCards of(FindingGroup group) {
    int count = group.findings().size();
    List<FindingCard> cards =
        group.findings().stream().limit(MAX_CARDS).map(FindingCard::of).toList();
    int shown = Math.min(MAX_SHOWN, count);
    return new FindingCards(
        group.severity(),
        group.reason(),
        count,
        cards.subList(0, shown),
        cards.subList(shown, cards.size()),
        count - cards.size(),
        String.join(", ", group.subjectsAfter(MAX_CARDS)));
  }

  int more() {
    return count - shown.size();
  }
}
