package io.rdmabench.report.text;

import io.rdmabench.report.view.PlainText;
import java.util.List;
import java.util.regex.Pattern;

/** Wraps text for a terminal. */
final class Paragraphs {
  static final int COLUMNS = 100;

  private Paragraphs() {}

  /** The lines after the first are indented. */
  static List<String> wrap(String text) {
    return wrap("", "  ", text);
  }

  /** The text starts after the label on each line. */
  static List<String> labelled(String label, String text) {
    return wrap(label, " ".repeat(label.length()), text);
  }

  /** A word that is longer than a line stays whole. */
  private static List<String> wrap(String first, String indent, String text) {
    return Pattern.compile(
            "(?:^.{0,%d}\\S|\\S.{0,%d}\\S|\\S+)(?= |$)"
                .formatted(COLUMNS - 1 - first.length(), COLUMNS - 2 - indent.length()))
        .matcher(PlainText.escape(text.replace('\n', ' ')))
        .results()
        .map(line -> (line.start() == 0 ? first : indent) + line.group())
        .toList();
  }
}
