package io.rdmabench.operator.kube;

import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Counts reconciliations, for the operator's own metrics. */
@Singleton
public final class ReconcileCounter {
  private final Map<Key, AtomicLong> counts = new ConcurrentHashMap<>();

  /** The kind of resource, and whether the reconciliation threw an exception. */
  public record Key(String kind, boolean failed) {}

  public <T> T count(String kind, Supplier<T> reconciliation) {
    boolean failed = true;
    try {
      T result = reconciliation.get();
      failed = false;
      return result;
    } finally {
      counts.computeIfAbsent(new Key(kind, failed), _ -> new AtomicLong()).incrementAndGet();
    }
  }

  public long of(Key key) {
    return Optional.ofNullable(counts.get(key)).map(AtomicLong::get).orElse(0L);
  }
}
