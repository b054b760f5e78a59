package io.rdmabench.report.view;

import static java.util.stream.Collectors.joining;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Escapes control characters in text that comes from users and hosts. */
public final class PlainText {
  /** Control and format characters, lone surrogates, line breaks, and what else XML forbids. */
  private static final Pattern UNSAFE =
      Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}\\x{fffe}\\x{ffff}]");

  /**
   * The start of what a spreadsheet would run as a formula. In some locales a semicolon starts a
   * new cell.
   */
  private static final Pattern FORMULA = Pattern.compile("(?<=^|;)(?=\\s*[=+\\-@＝＋－＠])");

  private PlainText() {}

  /**
   * Escapes each character that could move a terminal's cursor, break a line, reorder the text
   * around it or make XML ill-formed: ESC becomes {@code \x1b}. Doing so twice changes nothing
   * more.
   */
  public static String escape(String text) {
    return UNSAFE
        .matcher(text)
        .replaceAll(match -> Matcher.quoteReplacement(escaped(match.group())));
  }

  /** The same for text of several lines, whose line feeds stay. */
  public static String escapeLines(String text) {
    return Stream.of(text.split("\r?\n", -1)).map(PlainText::escape).collect(joining("\n"));
  }

  /** The same for a cell, with an apostrophe before whatever could start a formula. */
  public static String forSpreadsheet(String text) {
    return FORMULA.matcher(escape(text)).replaceAll("'");
  }

  private static String escaped(String character) {
    int point = character.codePointAt(0);
    return (point <= 0xff ? "\\x%02x" : "\\u{%x}").formatted(point);
  }
}
