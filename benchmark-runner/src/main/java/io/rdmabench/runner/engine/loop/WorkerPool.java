package io.rdmabench.runner.engine.loop;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.model.measurement.Bandwidth;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.setup.VerbsResources;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.engine.setup.WorkerQueues;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The measuring threads of one end: for each lane, one that initiates, one that answers, both or
 * neither.
 */
public final class WorkerPool implements AutoCloseable {
  private final EndpointTask task;
  private final Runnable abortCheck;
  private final List<LoopWorker> initiators = new ArrayList<>();
  private final List<LoopWorker> responders = new ArrayList<>();
  private final List<CompletableFuture<?>> responderPasses = new ArrayList<>();
  private final AtomicReference<@Nullable MeasurementException> failure = new AtomicReference<>();
  private final Consumer<MeasurementException> onFailure;

  /** A loop stays on one thread, whose caches it has warmed. */
  private record LoopWorker(LoopRunner runner, WorkerQueues queues, ExecutorService thread) {}

  /**
   * The check throws to end the laps. A thread's failure is passed on at once, since its
   * coordinator may be waiting for the peer.
   */
  public WorkerPool(
      EndpointTask task,
      VerbsResources resources,
      Runnable abortCheck,
      Consumer<MeasurementException> onFailure) {
    this.task = task;
    this.abortCheck = abortCheck;
    this.onFailure = onFailure;
    Settings settings = task.settings();
    WorkRequestBuilder builder = resources.builder();
    for (WorkerQueues queues : resources.workerQueues()) {
      if (settings.pingPongs()) {
        var pingPong = new PingPong(queues, builder, resources.buffer());
        addWorker(
            task.client() ? new PingLoop(queues, pingPong) : new PongLoop(queues, pingPong),
            queues);
        continue;
      }
      if (task.initiates()) {
        addWorker(
            settings.rateLimitPerSecond() != null
                ? new RateLimitedLoop(queues, builder)
                : switch (settings.measure()) {
                  case Bandwidth -> new BandwidthLoop(queues, builder);
                  case Latency -> new ReadLatencyLoop(queues, builder);
                  case Batch -> new BatchLoop(queues, builder);
                },
            queues);
      }
      if (task.postsReceives()) {
        addWorker(new ReceiveLoop(new ReceiveRing(queues, builder)), queues);
      }
    }
  }

  public List<LoopRunner> initiators() {
    return initiators.stream().map(LoopWorker::runner).toList();
  }

  public List<LoopRunner> responders() {
    return responders.stream().map(LoopWorker::runner).toList();
  }

  public void startResponders() {
    for (LoopWorker member : responders) {
      ((ResponderLoop) member.runner().loop).resetExpected();
      responderPasses.add(
          start(
              member,
              driver -> {
                driver.runPass(Long.MAX_VALUE, LoopRunner.UNLIMITED);
                return driver;
              }));
    }
  }

  /** Waits until each answering thread has seen what the peer's thread of the same lane sent. */
  public void finishResponders(List<Long> sentByLane) {
    for (int queues = 0; queues < responders.size(); queues++) {
      ((ResponderLoop) responders.get(queues).runner().loop).finishAfter(sentByLane.get(queues));
    }
    responderPasses.forEach(this::await);
    responderPasses.clear();
  }

  public List<EndpointStats.WarmUp> warmUp() {
    return runOnInitiators(driver -> WarmUpPhase.run(driver, task, iterations()));
  }

  /** Runs the timed lap on all threads together, and returns each one's count of messages. */
  public List<Long> runTimedPass() {
    Long millis = task.settings().durationMillis();
    var waiting = new AtomicInteger(initiators.size());
    return runOnInitiators(
        driver -> {
          waiting.decrementAndGet();
          while (waiting.get() > 0) {
            Thread.onSpinWait();
          }
          driver.runPass(
              millis == null ? Long.MAX_VALUE : TimeUnit.MILLISECONDS.toNanos(millis),
              iterations());
          return driver.loop.completed;
        });
  }

  /** Returns only when no thread touches native memory any more. */
  @Override
  public void close() {
    failure.compareAndSet(
        null, MeasurementException.setup("The measurement was stopped.", "Run it again."));
    Stream.concat(initiators.stream(), responders.stream())
        .forEach(member -> member.thread().close());
  }

  private long iterations() {
    Integer iterations = task.settings().iterations();
    return iterations == null ? LoopRunner.UNLIMITED : iterations;
  }

  private void addWorker(Loop loop, WorkerQueues queues) {
    var thread =
        Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("rdma " + task.self().device()).daemon().factory());
    (loop instanceof ResponderLoop ? responders : initiators)
        .add(new LoopWorker(new LoopRunner(loop, task, this::check), queues, thread));
  }

  private void check() {
    MeasurementException failed = failure.get();
    if (failed != null) {
      throw failed;
    }
    abortCheck.run();
  }

  private <T> List<T> runOnInitiators(Function<LoopRunner, T> work) {
    List<CompletableFuture<T>> running =
        initiators.stream().map(member -> start(member, work)).toList();
    return running.stream().map(this::await).toList();
  }

  private <T> CompletableFuture<T> start(LoopWorker member, Function<LoopRunner, T> work) {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return work.apply(member.runner());
          } catch (RuntimeException e) {
            MeasurementException cause = rootCause(member, MeasurementException.from(e));
            if (failure.compareAndSet(null, cause)) {
              onFailure.accept(cause);
            }
            throw cause;
          }
        },
        member.thread());
  }

  /**
   * A post is refused once its queue pair has failed, and the reason is then waiting in the
   * completion queue.
   */
  private static MeasurementException rootCause(LoopWorker member, MeasurementException thrown) {
    try {
      if (thrown.kind() == Problem.Cause.SetupFailed
          && !(member.runner().loop instanceof ReceiveLoop)) {
        member.queues().sendCq().throwIfFailed();
      }
      return thrown;
    } catch (MeasurementException earlier) {
      return earlier;
    }
  }

  private <T> T await(CompletableFuture<T> work) {
    try {
      return work.join();
    } catch (CompletionException e) {
      throw requireNonNullElse(
          failure.get(), MeasurementException.from(requireNonNullElse(e.getCause(), e)));
    }
  }
}
