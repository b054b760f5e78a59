package io.rdmabench.analysis.results;

import io.rdmabench.crds.status.Finding;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Keeps one finding for each key, since the same thing may be seen in millions of outcomes. */
final class RepeatedFindings {
  private final Map<Object, Occurrences> byKey = new LinkedHashMap<>();

  private record Occurrences(IntFunction<Finding> first, int count) {}

  /** The first function that is added for a key writes its finding, given the final count. */
  void add(Object key, IntFunction<Finding> finding) {
    byKey.merge(
        key,
        new Occurrences(finding, 1),
        (earlier, _) -> new Occurrences(earlier.first(), earlier.count() + 1));
  }

  /** Whether the key can be added without exceeding this many findings. */
  boolean hasRoomFor(Object key, int maxFindings) {
    return byKey.size() < maxFindings || byKey.containsKey(key);
  }

  Stream<Finding> findings() {
    return byKey.values().stream().map(seen -> seen.first().apply(seen.count()));
  }

  /** The end of a message, which is empty for a count of one. */
  static String timesSeen(int count) {
    return count == 1 ? "" : " This was seen %d times.".formatted(count);
  }
}
