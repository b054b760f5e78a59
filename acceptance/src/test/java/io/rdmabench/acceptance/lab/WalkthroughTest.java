package io.rdmabench.acceptance.lab;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.AutoCloseableSoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Runs each command of docs/walkthrough.md as printed, and finds the lines that the page shows
 * under it.
 */
@Tag("lab")
class WalkthroughTest {
  private static final String PROMPT = "    $ ";

  @Test
  void eachCommandPrintsWhatThePageShows() throws IOException {
    List<String> page = Files.readAllLines(Command.ROOT.resolve("docs/walkthrough.md"));
    List<Integer> commands =
        IntStream.range(0, page.size())
            .filter(line -> page.get(line).startsWith(PROMPT))
            .boxed()
            .toList();
    assertThat(commands).hasSizeGreaterThan(10);
    Lab.helm("uninstall", "rdmabench", "--ignore-not-found", "--no-hooks", "--wait").run().ok();

    try (Lab.Change _ = Lab::installChart;
        var softly = new AutoCloseableSoftAssertions()) {
      for (int line : commands) {
        String command = page.get(line).substring(PROMPT.length());
        Command.Result result =
            Lab.command("shell", "bash", "-c", command).timeout(Lab.TIMEOUT).run();
        List<String> shown =
            page.stream()
                .skip(line + 1)
                .takeWhile(each -> each.startsWith("    ") && !each.startsWith(PROMPT))
                .toList();

        System.out.printf("$ %s%n%s%s", command, result.err(), result.out());
        softly
            .assertThat(result.exitCode())
            .as(command)
            .isEqualTo(shown.stream().anyMatch(each -> each.startsWith("    Failed")) ? 1 : 0);
        shown.forEach(
            each -> softly.assertThat(result.out()).as(command).containsPattern(patternOf(each)));
      }
    }
  }

  /** Figures and the width of columns vary, and … stands for anything. */
  private static String patternOf(String shown) {
    return Stream.of(shown.strip().split(" +"))
        .map(
            word ->
                word.matches("[0-9]+%|[0-9]+\\.[0-9]+")
                    ? "[0-9.%]+"
                    : Pattern.quote(word).replace("…", "\\E.*\\Q"))
        .collect(joining("\\s+"));
  }
}
