package io.rdmabench.analysis.diagnose;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Severity;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Turns issues into findings. It merges an issue that many share, so that rare ones stand out. */
final class IssueSummary {
  private static final int MAX_UNMERGED = 3;
  private static final int MAX_WARNINGS_PER_REASON = 100;
  private static final int MAX_NOTES_PER_REASON = 16;

  private IssueSummary() {}

  static List<Finding> of(List<HostIssue> issues) {
    var byReason = new TreeMap<Reason, List<HostIssue>>(Reason.BY_RANK);
    for (HostIssue issue : new LinkedHashSet<>(issues)) {
      byReason.computeIfAbsent(issue.reason(), _ -> new ArrayList<>()).add(issue);
    }
    return byReason.values().stream().flatMap(IssueSummary::ofOneReason).toList();
  }

  private static Stream<Finding> ofOneReason(List<HostIssue> issues) {
    Reason reason = issues.getFirst().reason();
    // Failures are never merged, because the status and the node labels need each subject.
    if (reason.fails()) {
      return issues.stream().map(HostIssue::finding);
    }
    var byText = issues.stream().collect(groupingBy(HostIssue::what, LinkedHashMap::new, toList()));
    var groups = new ArrayList<List<HostIssue>>();
    for (List<HostIssue> same : byText.values()) {
      if (same.size() > MAX_UNMERGED) {
        groups.add(same);
      } else {
        same.forEach(issue -> groups.add(List.of(issue)));
      }
    }
    int max = reason.severity() == Severity.Info ? MAX_NOTES_PER_REASON : MAX_WARNINGS_PER_REASON;
    List<HostIssue> rest = groups.stream().skip(max).flatMap(List::stream).toList();
    return Stream.concat(
        groups.stream().limit(max).map(same -> merge(same, "The same holds for")),
        rest.isEmpty() ? Stream.empty() : Stream.of(merge(rest, "Much the same holds for")));
  }

  /** Quotes the first issue, and names the subjects of the others. */
  private static Finding merge(List<HostIssue> issues, String leadIn) {
    HostIssue first = issues.getFirst();
    if (issues.size() == 1) {
      return first.finding();
    }
    boolean oneNode = issues.stream().allMatch(issue -> issue.node().equals(first.node()));
    var others = new ArrayList<String>();
    for (HostIssue issue : issues.subList(1, issues.size())) {
      String name = issue.name().isEmpty() ? issue.node() : issue.name();
      others.add(oneNode ? name.replace(first.node() + "/", "") : name);
    }
    Subject subject = oneNode ? Subject.node(first.node()) : Subject.RUN;
    String message = "%s %s %s.".formatted(first.message(), leadIn, Words.list(others));
    return first.reason().about(subject, message, first.remedy());
  }
}
