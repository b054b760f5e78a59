package io.rdmabench.analysis.compare;

import static java.util.Comparator.comparingDouble;

import io.rdmabench.model.comparison.Slowdown;
import io.rdmabench.model.finding.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gathers what got slower, with one entry for each port or pair however many workloads show it. */
final class Slowdowns {
  /** Ports number thousands at most, but pairs may number millions. */
  private static final int MAX_PAIRS = 10_000;

  private final Map<Key, Slowdown> found = new LinkedHashMap<>();
  private int pairs;
  private long omitted;

  private record Key(String node, @Nullable String rail, @Nullable String peer) {}

  void add(Slowdown slowdown) {
    var key = new Key(slowdown.node(), slowdown.rail(), slowdown.peer());
    if (slowdown.peer() != null && !found.containsKey(key) && ++pairs > MAX_PAIRS) {
      omitted++;
    } else {
      found.merge(key, slowdown, Slowdown::merge);
    }
  }

  List<Slowdown> worstFirst() {
    return found.values().stream()
        .sorted(
            comparingDouble((Slowdown slowdown) -> slowdown.change().speedRatio())
                .thenComparing(Slowdown::label, Words.NATURAL_ORDER))
        .toList();
  }

  long omitted() {
    return omitted;
  }
}
