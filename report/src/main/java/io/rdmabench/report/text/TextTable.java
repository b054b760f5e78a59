package io.rdmabench.report.text;

import static java.util.stream.Collectors.joining;

import io.rdmabench.report.view.Table;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Columns of text for a terminal. A column that is empty in every row is left out, and no cell can
 * act on the terminal.
 */
public final class TextTable<T> {
  private final Table.Columns<T> columns;

  public TextTable(List<T> rows) {
    columns = Table.of(rows);
  }

  public TextTable<T> text(String heading, Function<T, String> cell) {
    columns.text(heading, cell);
    return this;
  }

  public TextTable<T> number(String heading, Function<T, String> cell) {
    columns.number(heading, cell);
    return this;
  }

  public List<String> lines() {
    return linesOf(columns.build());
  }

  static List<String> linesOf(Table sheet) {
    List<List<Table.Cell>> rows =
        Stream.concat(
                Stream.of(sheet.headings().stream().map(TextTable::inCapitals).toList()),
                sheet.rows().stream().map(Table.Row::cells))
            .toList();
    int[] widths =
        IntStream.range(0, sheet.headings().size())
            .map(
                column ->
                    rows.stream()
                        .mapToInt(row -> row.get(column).text().length())
                        .max()
                        .orElseThrow())
            .toArray();
    return rows.stream()
        .map(
            row ->
                IntStream.range(0, widths.length)
                    .mapToObj(column -> padded(row.get(column), widths[column]))
                    .collect(joining("  "))
                    .stripTrailing())
        .toList();
  }

  /** Units keep their case: GB/S would be another unit. */
  private static Table.Cell inCapitals(Table.Cell heading) {
    return new Table.Cell(
        Stream.of(heading.text().split(" ", -1))
            .map(
                word ->
                    word.matches("[A-Z][a-z]+|[a-z]{3,}|QPs")
                        ? word.toUpperCase(Locale.ROOT)
                        : word)
            .collect(joining(" ")),
        heading.figure());
  }

  private static String padded(Table.Cell cell, int width) {
    String padding = " ".repeat(width - cell.text().length());
    return cell.figure() ? padding + cell.text() : cell.text() + padding;
  }
}
