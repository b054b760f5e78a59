package io.rdmabench.model.finding;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Checks that docs/reference/reasons.md is what the catalogue generates. */
class ReasonReferenceTest {
  private static final String INTRODUCTION =
      """
      # Reasons

      <!-- make generate writes this page from Reason.java. -->

      Each finding has a `severity`, one of these constant reasons, what it is about (`node`, `device`, `port`, `rail`, `peer`,
      `group`, `test`, as far as known), a `message` with the values seen, and a `remedy`. The tables give the usual remedy; a
      finding may have a more specific one. Findings are listed in the order of this page. A later release may add reasons.
      """;

  @Test
  void thePageListsEveryReasonWithItsMeaningAndRemedy() throws IOException {
    var page = new StringBuilder(INTRODUCTION);
    List<Reason> reasons = Stream.of(Reason.values()).sorted(Reason.BY_RANK).toList();
    for (Impact.Effect effect : Impact.Effect.values()) {
      page.append(
          "\n## %s\n\n| reason | meaning | remedy |\n|---|---|---|\n".formatted(heading(effect)));
      for (Reason reason : reasons) {
        if (reason.impact.effect() == effect) {
          page.append(
              "| `%s` | %s | %s |\n"
                  .formatted(reason, reason.meaningMarkdown, reason.remedyMarkdown));
        }
      }
    }
    page.append(
        "\n"
            + "## Likely causes\n\n"
            + "These reasons can [explain](evidence.md#likely-causes) a slow or failed measurement,"
            + " the likeliest first:\n");
    page.append(
        reasons.stream()
            .filter(reason -> reason.impact.caused() != null)
            .sorted(Reason.LIKELIEST_CAUSE_FIRST)
            .map("`%s`"::formatted)
            .collect(joining(", ", "", ".\n")));

    Path file = Path.of(System.getProperty("rdmabench.root"), "docs/reference/reasons.md");
    if (Boolean.getBoolean("rdmabench.generate")) {
      Files.writeString(file, page);
    }
    assertThat(file)
        .as("docs/reference/reasons.md is stale. Run make generate")
        .hasContent(page.toString());
  }

  @Test
  void aFindingGetsTheUsualRemedyAsPlainTextUnlessItsRuleHasABetterOne() {
    assertThat(Reason.NodeCordoned.about(Subject.node("n1"), "Cordoned.").remedy())
        .isEqualTo("To test it all the same, list it in nodes.names.");
    assertThat(Reason.NodeCordoned.about(Subject.node("n1"), "Cordoned.", "Wait.").remedy())
        .isEqualTo("Wait.");
  }

  @Test
  void findingsAreOrderedByTheirEffectOnTheVerdictAndThenByRank() {
    assertThat(
            List.of(
                Reason.LinkFlap,
                Reason.SlowPort,
                Reason.NotCovered,
                Reason.NodeBusy,
                Reason.RailsFound))
        .isSortedAccordingTo(Reason.BY_RANK);
  }

  private static String heading(Impact.Effect effect) {
    return switch (effect) {
      case FAILS -> "Failures";
      case BLOCKS_PASS -> "Warnings that end a run in Error";
      case WARNS -> "Other warnings";
      case INFORMS -> "Notes";
    };
  }
}
