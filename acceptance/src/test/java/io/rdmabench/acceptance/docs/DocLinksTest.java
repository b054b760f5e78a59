package io.rdmabench.acceptance.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Every link between the pages leads to a file, and to a heading of it. */
class DocLinksTest {
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#\\s]*)(?:#([^)]*))?\\)");

  @Test
  void noLinkIsBrokenAndTheIndexHasEveryPage() throws IOException {
    List<Path> pages;
    try (Stream<Path> files = Files.walk(Command.ROOT.resolve("docs"))) {
      pages = files.filter(file -> file.toString().endsWith(".md")).toList();
    }
    Path index = Command.ROOT.resolve("docs/README.md");
    var broken = new ArrayList<String>();
    var indexed = new HashSet<>(Set.of(index));
    for (Path page :
        Stream.concat(
                pages.stream(), Stream.of("README.md", "CHANGELOG.md").map(Command.ROOT::resolve))
            .toList()) {
      for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
        Path target =
            link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1)).normalize();
        if (!Files.exists(target)
            || (link.group(2) != null && !anchorsOf(target).contains(link.group(2)))) {
          broken.add(Command.ROOT.relativize(page) + link.group());
        } else if (page.equals(index)) {
          indexed.add(target);
        }
      }
    }

    assertThat(broken).isEmpty();
    assertThat(pages).isNotEmpty().filteredOn(page -> !indexed.contains(page)).isEmpty();
  }

  /** As GitHub derives them from the headings. */
  private static List<String> anchorsOf(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.matches("#+ .*"))
        .map(
            line ->
                line.replaceFirst("#+ ", "")
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^\\w -]", "")
                    .replace(' ', '-'))
        .toList();
  }
}
