package io.rdmabench.report.findings;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.report.view.Groups;
import io.rdmabench.report.view.Names;
import java.util.List;

/**
 * The findings of one reason. One fault can cause thousands, so a format shows a few and names the
 * rest.
 */
public record FindingGroup(Finding.Severity severity, String reason, List<Finding> findings) {

  /** The most severe first. */
  public static List<FindingGroup> of(List<Finding> findings) {
    return Groups.by(findings.stream(), each -> List.of(each.severity(), each.reason()))
        .map(same -> new FindingGroup(same.getFirst().severity(), same.getFirst().reason(), same))
        .sorted(comparing(FindingGroup::severity))
        .toList();
  }

  /** A sentence for each likely cause that the finding's message does not already give. */
  public static List<String> causesOf(Finding finding) {
    return requireNonNullElse(finding.likelyCauses(), List.<Finding.LikelyCause>of()).stream()
        .filter(cause -> !finding.message().contains(cause.message()))
        .map(cause -> "Also possible (%s): %s".formatted(cause.reason(), cause.message()))
        .toList();
  }

  /** The subjects of the findings after the first {@code shown}. */
  public List<String> subjectsAfter(int shown) {
    return findings.stream()
        .skip(shown)
        .map(Names::of)
        .filter(subject -> !subject.isEmpty())
        .distinct()
        .toList();
  }
}
