package io.rdmabench.cli.perftest;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.cli.perftest.PerftestOption.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import org.junit.jupiter.api.Test;

/** Checks that the tables of docs/reference/perftest.md are what the parser's table generates. */
class PerftestReferenceTest {
  private static final String MARK =
      "<!-- make generate writes the rest of this page from PerftestOptions.java. -->\n";

  @Test
  void thePageListsEveryOption() throws IOException {
    Path file = Path.of(System.getProperty("rdmabench.root"), "docs/reference/perftest.md");
    String current = Files.readString(file);
    var page = new StringBuilder(current.substring(0, current.indexOf(MARK)) + MARK);
    for (Kind kind : Kind.values()) {
      page.append("\n").append(head(kind)).append("\n|---|---|\n");
      PerftestOptions.ALL.stream()
          .filter(option -> option.kind() == kind)
          .collect(
              groupingBy(
                  PerftestOption::markdown,
                  LinkedHashMap::new,
                  mapping(PerftestReferenceTest::names, joining(", "))))
          .forEach((text, names) -> page.append("| %s | %s |\n".formatted(names, text)));
    }

    if (Boolean.getBoolean("rdmabench.generate")) {
      Files.writeString(file, page);
    }
    assertThat(file)
        .as("docs/reference/perftest.md is stale. Run make generate")
        .hasContent(page.toString());
  }

  /** The short name and the first long one. */
  private static String names(PerftestOption option) {
    return option.names().stream()
        .limit(option.names().getFirst().startsWith("--") ? 1 : 2)
        .collect(joining("`, `", "`", "`"));
  }

  private static String head(Kind kind) {
    return switch (kind) {
      case SAME -> "### The same here\n\n| flag | in a file |";
      case TRANSLATED -> "### Turned into ours\n\n| flag | becomes |";
      case ACCEPTED ->
          "### Accepted, since they change nothing\n\nWhere a row names a value or a condition, any"
              + " other is refused.\n\n| flag | why |";
      case REFUSED -> "### Refused\n\n| flag | what there is here |";
    };
  }
}
