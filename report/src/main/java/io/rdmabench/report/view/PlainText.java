package io.rdmabench.report.view;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;

/** Escapes control characters in text that comes from users and hosts. */
public final class PlainText {
  private PlainText() {}

  /**
   * Escapes each character that could move a terminal's cursor, break a line, reorder the text
   * around it or make XML ill-formed: ESC becomes {@code \x1b}. Doing so twice changes nothing
   * more.
   */
  public static String escape(String text) {
    if (text.codePoints().noneMatch(PlainText::isUnsafe)) {
      return text;
    }
    return text.codePoints()
        .mapToObj(point -> isUnsafe(point) ? escaped(point) : Character.toString(point))
        .collect(joining());
  }

  /** The same for text of several lines, whose line feeds stay. */
  public static String escapeLines(String text) {
    return Stream.of(text.split("\r?\n", -1)).map(PlainText::escape).collect(joining("\n"));
  }

  private static String escaped(int point) {
    return (point <= 0xff ? "\\x%02x" : "\\u{%x}").formatted(point);
  }

  private static boolean isUnsafe(int point) {
    return switch (Character.getType(point)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          true;
      default -> point == 0xfffe || point == 0xffff;
    };
  }
}
