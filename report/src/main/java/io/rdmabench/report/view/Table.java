package io.rdmabench.report.view;

import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.units.Figures;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table with a row for each item, built column by column. Cells are escaped, and a column that is
 * empty in every row is left out.
 */
public final class Table<T> {
  private final List<Optional<T>> items;

  /** The first cell of each column is its heading. */
  private final List<List<Cell>> columns;

  /** A numeric cell is aligned to the right. */
  public record Cell(String text, boolean numeric) {}

  public Table(List<T> items) {
    this(items.stream().map(Optional::of).toList(), new ArrayList<>());
  }

  private Table(List<Optional<T>> items, List<List<Cell>> columns) {
    this.items = items;
    this.columns = columns;
  }

  public Table<T> text(String heading, Function<T, @Nullable Object> value) {
    return column(heading, value, false);
  }

  /** A column that is aligned to the right. A double is rounded to four digits. */
  public Table<T> number(String heading, Function<T, @Nullable Object> value) {
    return column(heading, value, true);
  }

  /** A view that adds columns to this table from a part of each item, blank where it has none. */
  public <P> Table<P> part(Function<T, @Nullable P> part) {
    return new Table<>(items.stream().map(item -> item.<P>map(part)).toList(), columns);
  }

  public boolean isEmpty() {
    return items.isEmpty();
  }

  public List<Cell> headings() {
    return row(0);
  }

  public List<List<Cell>> rows() {
    return IntStream.rangeClosed(1, items.size()).mapToObj(this::row).toList();
  }

  /**
   * The table for a terminal. The table libraries draw borders or wrap cells at fixed widths, and
   * either would break a row for grep and awk.
   */
  public List<String> lines() {
    List<StringBuilder> lines =
        Stream.generate(StringBuilder::new).limit(items.size() + 1).toList();
    for (List<Cell> column : columns) {
      int width = column.stream().mapToInt(cell -> cell.text().length()).max().orElseThrow();
      for (int row = 0; row < column.size(); row++) {
        Cell cell = column.get(row);
        String text = row == 0 ? inCapitals(cell.text()) : cell.text();
        String padding = " ".repeat(width - text.length());
        lines.get(row).append(cell.numeric() ? padding + text : text + padding).append("  ");
      }
    }
    return lines.stream().map(line -> line.toString().stripTrailing()).toList();
  }

  private List<Cell> row(int index) {
    return columns.stream().map(column -> column.get(index)).toList();
  }

  private Table<T> column(String heading, Function<T, @Nullable Object> value, boolean numeric) {
    List<String> texts =
        items.stream().map(item -> item.map(value).map(Table::textOf).orElse("")).toList();
    if (!texts.stream().allMatch(String::isEmpty)) {
      columns.add(
          Stream.concat(Stream.of(heading), texts.stream())
              .map(text -> new Cell(PlainText.escape(text), numeric))
              .toList());
    }
    return this;
  }

  private static String textOf(Object value) {
    return value instanceof Double number ? Figures.number(number) : value.toString();
  }

  /** Units keep their case, since GB/S would be another unit. */
  private static String inCapitals(String heading) {
    return Stream.of(heading.split(" ", -1))
        .map(
            word ->
                word.matches("[A-Z][a-z]+|[a-z]{3,}|QPs") ? word.toUpperCase(Locale.ROOT) : word)
        .collect(joining(" "));
  }
}
