package io.rdmabench.analysis.fabric;

import static java.util.Collections.frequency;
import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** Finds the typical value among comparable ports, as the reference for each of them. */
public final class Typical {
  private Typical() {}

  /** Of two middle items it returns the higher, so that a faulty half is not the reference. */
  public static <T> T upperMedian(List<T> items, ToDoubleFunction<T> value) {
    return items.stream().sorted(comparingDouble(value)).toList().get(items.size() / 2);
  }

  /** The most frequent value. Of several that are as frequent, the first in the given order. */
  public static <T> Optional<T> mostCommon(List<T> values, Comparator<T> order) {
    return values.stream()
        .distinct()
        .min(comparingInt((T value) -> -frequency(values, value)).thenComparing(order));
  }
}
