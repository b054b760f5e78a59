package io.rdmabench.report.view;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Grouping that keeps the order of first appearance, so that one report always gives one output.
 */
public final class Groups {
  private Groups() {}

  public static <T> Stream<List<T>> by(Stream<T> items, Function<T, ?> key) {
    Map<Object, List<T>> groups = new LinkedHashMap<>();
    items.forEach(
        item -> groups.computeIfAbsent(key.apply(item), _ -> new ArrayList<>()).add(item));
    return groups.values().stream();
  }
}
