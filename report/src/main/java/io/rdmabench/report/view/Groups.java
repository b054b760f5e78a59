package io.rdmabench.report.view;

import static java.util.stream.Collectors.groupingBy;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Grouping that keeps the order of first appearance, so that one report always gives one output.
 */
public final class Groups {
  private Groups() {}

  public static <T> Stream<List<T>> by(Stream<T> items, Function<T, ?> key) {
    return items
        .collect(groupingBy(key, LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream();
  }
}
