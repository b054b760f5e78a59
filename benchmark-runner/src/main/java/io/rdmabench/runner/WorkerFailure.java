package io.rdmabench.runner;

import static java.util.Objects.requireNonNullElse;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The first failure among the worker threads of one endpoint, which ends the others too. */
public final class WorkerFailure {
  private final AtomicReference<@Nullable MeasurementException> first = new AtomicReference<>();
  private final Consumer<MeasurementException> report;

  /** A failure is reported at once, since the session thread may be waiting for the peer. */
  public WorkerFailure(Consumer<MeasurementException> report) {
    this.report = report;
  }

  /** Starts work on a thread. The last argument finds the cause behind what it throws. */
  public <T> CompletableFuture<T> start(
      Executor thread, Supplier<T> work, UnaryOperator<MeasurementException> rootCause) {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return work.get();
          } catch (RuntimeException e) {
            MeasurementException cause = rootCause.apply(MeasurementException.from(e));
            if (first.compareAndSet(null, cause)) {
              report.accept(cause);
            }
            throw cause;
          }
        },
        thread);
  }

  public <T> T await(CompletableFuture<T> work) {
    try {
      return work.join();
    } catch (CompletionException e) {
      throw requireNonNullElse(
          first.get(), MeasurementException.from(requireNonNullElse(e.getCause(), e)));
    }
  }

  public void throwIfAny() {
    MeasurementException failed = first.get();
    if (failed != null) {
      throw failed;
    }
  }

  /** Makes each worker end at its next check. */
  public void stopAll() {
    first.compareAndSet(null, MeasurementException.stopped());
  }
}
