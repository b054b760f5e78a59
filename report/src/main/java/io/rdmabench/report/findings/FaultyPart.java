package io.rdmabench.report.findings;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.report.view.Groups;
import io.rdmabench.report.view.Names;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;

/**
 * All findings about one part that failed: a port, a node, a cable, a path, a switch or the fabric.
 *
 * @param findings the worst first, which is a failure
 */
public record FaultyPart(List<Finding> findings) {
  private static final String CAUSE_LEAD_IN = "The likeliest cause: ";

  /** What one finding saw. */
  public record Evidence(String reason, String text) {}

  public Finding worst() {
    return findings.getFirst();
  }

  /** Such as {@code gpu-17/mlx5_3}. */
  public String name() {
    return !isLocated() && worst().test() != null
        ? "the test " + worst().test()
        : StringUtils.defaultIfEmpty(Names.of(worst()), "the whole run");
  }

  /** Whether it names a place, and not only a test. */
  public boolean isLocated() {
    Finding worst = worst();
    return ObjectUtils.anyNotNull(worst.node(), worst.group(), worst.rail(), worst.switchName());
  }

  public String reasons() {
    return findings.stream().map(Finding::reason).distinct().collect(joining(", "));
  }

  /** The labels of the finding that has most of them. */
  public Ticket ticket() {
    return Collections.max(
        findings.stream().map(Ticket::of).toList(), comparingInt(each -> each.labels().size()));
  }

  /** A finding that another one gives as its cause is listed only there. */
  public List<Evidence> evidence() {
    String causes = String.join("\n", causes());
    return findings.stream()
        .filter(each -> !causes.contains(each.message()))
        .map(
            each ->
                new Evidence(
                    each.reason(), each.message().substring(0, startOfCause(each)).strip()))
        .distinct()
        .toList();
  }

  public List<String> causes() {
    var causes = new ArrayList<String>();
    for (Finding finding : findings) {
      causes.add(
          Strings.CS.removeStart(
              finding.message().substring(startOfCause(finding)), CAUSE_LEAD_IN));
      causes.addAll(FindingGroup.causesOf(finding));
    }
    return withoutRepeats(causes);
  }

  /** Of those that start with the same step, the longest says most. */
  public List<String> remedies() {
    return Groups.by(
            withoutRepeats(findings.stream().map(Finding::remedy).toList()).stream(),
            remedy -> StringUtils.substringBefore(remedy, ","))
        .map(alike -> Collections.max(alike, comparingInt(String::length)))
        .toList();
  }

  /** Where the sentence starts in which a message quotes its likeliest cause, or else its end. */
  private static int startOfCause(Finding finding) {
    String message = finding.message();
    List<Finding.LikelyCause> causes = requireNonNullElse(finding.likelyCauses(), List.of());
    int quote = causes.isEmpty() ? -1 : message.lastIndexOf(causes.getFirst().message());
    int lastStop = message.lastIndexOf(". ", quote - 1);
    return lastStop < 0 ? message.length() : lastStop + 2;
  }

  /** Without the texts that another one holds. */
  private static List<String> withoutRepeats(List<String> texts) {
    List<String> distinct = texts.stream().filter(not(String::isEmpty)).distinct().toList();
    return distinct.stream()
        .filter(text -> distinct.stream().filter(other -> other.contains(text)).count() == 1)
        .toList();
  }
}
