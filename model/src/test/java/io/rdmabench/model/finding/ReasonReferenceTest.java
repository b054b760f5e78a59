package io.rdmabench.model.finding;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.status.Finding.Severity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds docs/reasons.md to the reasons in the code. */
class ReasonReferenceTest {
  private static final Path ROOT = Path.of(System.getProperty("rdmabench.root"));
  private static final Path ENTRIES =
      ROOT.resolve("model/src/main/java/io/rdmabench/model/finding/reasons.txt");
  private static final String INTRODUCTION =
      """
      # Reasons

      <!-- make generate writes this page from Reason.java and reasons.txt. -->

      Each finding has a `severity`, one of these constant reasons, what it is about (`node`, `device`, `port`, `rail`,
      `peer`, `group`, `test`, as far as known), a `message` with the values seen, and a `remedy` for the case at hand.
      A later release may add reasons.
      """;

  private static String heading(Reason reason) {
    return reason.fails()
        ? "Failures"
        : reason.blocksPass()
            ? "Warnings that end a run in Error"
            : reason.severity() == Severity.Warning ? "Other warnings" : "Notes";
  }

  @Test
  void everyReasonHasItsMeaningAndRemedyOnThePage() throws IOException {
    Map<String, String> entries =
        Files.readAllLines(ENTRIES).stream()
            .filter(line -> line.matches("\\w+ \\| [^|]+ \\| [^|]+"))
            .map(line -> line.split(" \\| ", 2))
            .collect(toMap(parts -> parts[0], parts -> parts[1]));
    assertThat(entries.keySet())
        .as("the entries of " + ENTRIES)
        .containsExactlyInAnyOrderElementsOf(Stream.of(Reason.values()).map(Reason::name).toList());
    var page = new StringBuilder(INTRODUCTION);
    Stream.of(Reason.values())
        .collect(groupingBy(ReasonReferenceTest::heading, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (heading, reasons) -> {
              page.append(
                  "\n## %s\n\n| reason | meaning | remedy |\n|---|---|---|\n".formatted(heading));
              reasons.forEach(
                  reason ->
                      page.append("| `%s` | %s |\n".formatted(reason, entries.get(reason.name()))));
            });
    Path file = ROOT.resolve("docs/reasons.md");
    if (Boolean.getBoolean("rdmabench.generate")) {
      Files.writeString(file, page);
    }
    assertThat(file).as("docs/reasons.md is stale. Run make generate").hasContent(page.toString());
  }
}
