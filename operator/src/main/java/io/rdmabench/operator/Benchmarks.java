package io.rdmabench.operator;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.report.Phase;
import jakarta.inject.Singleton;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The benchmarks in the SDK's cache, for those who need more than the one being reconciled. */
@Singleton
final class Benchmarks {
  private volatile Supplier<Stream<RdmaBenchmark>> cache = Stream::of;

  void readFrom(Supplier<Stream<RdmaBenchmark>> cache) {
    this.cache = cache;
  }

  Stream<RdmaBenchmark> all() {
    return cache.get();
  }

  /** Whether it still has a run ahead of it, or under way. */
  static boolean isOpen(RdmaBenchmark benchmark) {
    return !benchmark.isMarkedForDeletion() && !phaseOf(benchmark).isFinal();
  }

  static Phase phaseOf(RdmaBenchmark benchmark) {
    return requireNonNullElse(benchmark.statusOrEmpty().phase(), Phase.Queued);
  }
}
