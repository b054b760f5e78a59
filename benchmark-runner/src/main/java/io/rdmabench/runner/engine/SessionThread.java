package io.rdmabench.runner.engine;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.NativeScope;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/**
 * The thread that sets an endpoint up and owns its native resources. A session cannot use its
 * caller's thread, because the set-up binds the thread to the card's NUMA node for good.
 */
public final class SessionThread implements AutoCloseable {
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().name("measurement").daemon().factory());
  private final NativeScope scope = CompletableFuture.supplyAsync(NativeScope::new, thread).join();

  /** Runs work on the thread. What it creates in the scope lasts until {@link #close}. */
  public <T> T call(Function<NativeScope, T> work) {
    try {
      return CompletableFuture.supplyAsync(() -> work.apply(scope), thread).join();
    } catch (CompletionException e) {
      throw MeasurementException.from(requireNonNullElse(e.getCause(), e));
    }
  }

  /** Releases the scope, and waits for the thread to end. */
  @Override
  public void close() {
    try (thread) {
      thread.execute(scope::close);
    }
  }
}
