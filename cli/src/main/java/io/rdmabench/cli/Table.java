package io.rdmabench.cli;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Columns of text. A column that is empty in every row is left out. */
final class Table<T> {
  private final List<T> rows;
  private final List<List<String>> columns = new ArrayList<>();

  Table(List<T> rows) {
    this.rows = rows;
  }

  Table<T> text(String heading, Function<T, String> cell) {
    return column(heading, cell, "-");
  }

  Table<T> number(String heading, Function<T, String> cell) {
    return column(heading, cell, "");
  }

  List<String> lines() {
    return IntStream.rangeClosed(0, rows.size())
        .mapToObj(
            row ->
                columns.stream()
                    .map(column -> column.get(row))
                    .collect(joining("  "))
                    .stripTrailing())
        .toList();
  }

  private Table<T> column(String heading, Function<T, String> cell, String alignmentFlag) {
    List<String> cells = Stream.concat(Stream.of(heading), rows.stream().map(cell)).toList();
    if (cells.stream().skip(1).anyMatch(text -> !text.isEmpty())) {
      String format =
          "%" + alignmentFlag + cells.stream().mapToInt(String::length).max().orElseThrow() + "s";
      columns.add(cells.stream().map(format::formatted).toList());
    }
    return this;
  }
}
