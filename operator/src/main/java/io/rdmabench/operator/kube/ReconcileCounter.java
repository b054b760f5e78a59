package io.rdmabench.operator.kube;

import jakarta.inject.Singleton;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Counts reconciliations, for the operator's own metrics. */
@Singleton
public final class ReconcileCounter {
  private final Map<Key, Long> counts = new ConcurrentHashMap<>();

  /** The kind of resource, and whether the reconciliation threw an exception. */
  public record Key(String kind, boolean failed) {}

  public <T> T count(String kind, Supplier<T> reconciliation) {
    boolean failed = true;
    try {
      T result = reconciliation.get();
      failed = false;
      return result;
    } finally {
      counts.merge(new Key(kind, failed), 1L, Long::sum);
    }
  }

  public long of(Key key) {
    return counts.getOrDefault(key, 0L);
  }
}
