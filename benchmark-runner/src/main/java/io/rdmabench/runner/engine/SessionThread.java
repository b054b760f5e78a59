package io.rdmabench.runner.engine;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.host.system.Numa;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The thread that sets one end up and owns its native resources. It is no caller's, because it
 * stays confined to the card's NUMA node for good.
 */
final class SessionThread implements AutoCloseable {
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().name("measurement").daemon().factory());

  /** Call it on such a thread. It gives the NUMA node, if the thread was confined to one. */
  static @Nullable Integer bindToNumaNode(EndpointTask task) {
    return new Numa(SystemFiles.LIVE)
        .bindThread(task.settings().numaNode(), task.self().device())
        .orElse(null);
  }

  <T> T call(Supplier<T> work) {
    try {
      return CompletableFuture.supplyAsync(work, thread).join();
    } catch (CompletionException e) {
      throw MeasurementException.from(requireNonNullElse(e.getCause(), e));
    }
  }

  /** Closing waits for it. */
  void execute(Runnable work) {
    thread.execute(work);
  }

  @Override
  public void close() {
    thread.close();
  }
}
