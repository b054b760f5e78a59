package io.rdmabench.report.view;

import io.rdmabench.crds.units.Figures;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table of text, for a page or a terminal to lay out. */
public record Table(List<Cell> headings, List<Row> rows) {
  /** A figure is aligned to the right. */
  public record Cell(String text, boolean figure) {}

  /** One line of the table. */
  public record Row(List<Cell> cells) {}

  public static <T> Columns<T> of(List<T> items) {
    return new Columns<>(items);
  }

  /** Builds a sheet with a row for each item. A column that is empty in every row is left out. */
  public static final class Columns<T> {
    private final List<T> items;
    private final List<Cell> headings = new ArrayList<>();
    private final List<List<Cell>> columns = new ArrayList<>();

    private Columns(List<T> items) {
      this.items = items;
    }

    public Columns<T> text(String heading, Function<T, String> cell) {
      return column(heading, cell, false);
    }

    public Columns<T> number(String heading, Function<T, String> cell) {
      return column(heading, cell, true);
    }

    public Columns<T> figure(String heading, Function<T, @Nullable Double> value) {
      return number(
          heading, item -> Optional.ofNullable(value.apply(item)).map(Figures::number).orElse(""));
    }

    public Table build() {
      return new Table(
          List.copyOf(headings),
          IntStream.range(0, items.size())
              .mapToObj(row -> new Row(columns.stream().map(column -> column.get(row)).toList()))
              .toList());
    }

    private Columns<T> column(String heading, Function<T, String> cell, boolean figure) {
      List<Cell> cells =
          items.stream().map(item -> new Cell(PlainText.escape(cell.apply(item)), figure)).toList();
      if (cells.stream().anyMatch(any -> !any.text().isEmpty())) {
        headings.add(new Cell(PlainText.escape(heading), figure));
        columns.add(cells);
      }
      return this;
    }
  }
}
