package io.rdmabench.analysis.cabling;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds what is usual among things that should be alike. */
final class Votes {
  private Votes() {}

  /** How often each value occurs, in the order in which they first do. */
  static <T> Map<T, Long> count(Stream<T> values) {
    return values.collect(groupingBy(value -> value, LinkedHashMap::new, counting()));
  }

  /** Of several that are as common, the first. */
  static <T> Optional<T> commonest(Stream<T> values) {
    return count(values).entrySet().stream()
        .reduce((best, next) -> next.getValue() > best.getValue() ? next : best)
        .map(Map.Entry::getKey);
  }

  /** Of several that are as common, the largest, since parts go missing and are not gained. */
  static int usual(Stream<Integer> counts) {
    return commonest(counts.sorted(Comparator.reverseOrder())).orElse(0);
  }
}
