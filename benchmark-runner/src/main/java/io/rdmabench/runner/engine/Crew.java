package io.rdmabench.runner.engine;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.report.Bandwidth;
import io.rdmabench.crds.report.Conditions;
import io.rdmabench.crds.report.Latency;
import io.rdmabench.crds.report.Problem;
import io.rdmabench.crds.run.Settings;
import io.rdmabench.runner.MeasurementException;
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
final class Crew implements AutoCloseable {
  private final Duty duty;
  private final Runnable abortCheck;
  private final List<Member> initiators = new ArrayList<>();
  private final List<Member> responders = new ArrayList<>();
  private final List<CompletableFuture<?>> responderPasses = new ArrayList<>();
  private final AtomicReference<@Nullable MeasurementException> failure = new AtomicReference<>();
  private final Consumer<MeasurementException> onFailure;

  /** A loop stays on one thread, whose caches it has warmed. */
  private record Member(Driver runner, Lane queues, ExecutorService thread) {}

  /**
   * The check throws to end the laps. A thread's failure is passed on at once, since its
   * coordinator may be waiting for the peer.
   */
  Crew(Duty duty, Wiring wiring, Runnable abortCheck, Consumer<MeasurementException> onFailure) {
    this.duty = duty;
    this.abortCheck = abortCheck;
    this.onFailure = onFailure;
    Settings settings = duty.settings();
    Requests requests = wiring.requests();
    for (Lane lane : wiring.workerQueues()) {
      if (settings.pingPongs()) {
        var rally = new Rally(lane, requests, wiring.buffer());
        addWorker(duty.client() ? new PingLoop(lane, rally) : new PongLoop(lane, rally), lane);
        continue;
      }
      if (duty.initiates()) {
        addWorker(
            settings.rateLimitPerSecond() != null
                ? new ScheduledLoop(lane, requests)
                : switch (settings.measure()) {
                  case Bandwidth -> new StreamLoop(lane, requests);
                  case Latency -> new FetchLoop(lane, requests);
                  case Batch -> new BatchLoop(lane, requests);
                },
            lane);
      }
      if (duty.postsReceives()) {
        addWorker(new ReceiveLoop(new Inbox(lane, requests)), lane);
      }
    }
  }

  List<Driver> initiators() {
    return initiators.stream().map(Member::runner).toList();
  }

  List<Driver> responders() {
    return responders.stream().map(Member::runner).toList();
  }

  void startResponders() {
    for (Member member : responders) {
      ((AnsweringLoop) member.runner().loop).resetExpected();
      responderPasses.add(
          start(
              member,
              driver -> {
                driver.runPass(Long.MAX_VALUE, Driver.UNLIMITED);
                return driver;
              }));
    }
  }

  /** Waits until each answering thread has seen what the peer's thread of the same lane sent. */
  void finishResponders(List<Long> sentByLane) {
    for (int lane = 0; lane < responders.size(); lane++) {
      ((AnsweringLoop) responders.get(lane).runner().loop).finishAfter(sentByLane.get(lane));
    }
    responderPasses.forEach(this::await);
    responderPasses.clear();
  }

  List<Conditions.WarmUp> warmUp() {
    return runOnInitiators(driver -> WarmUp.run(driver, duty, iterations()));
  }

  /** Runs the timed lap on all threads together, and returns each one's count of messages. */
  List<Long> runTimedPass() {
    Long millis = duty.settings().durationMillis();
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
    Integer iterations = duty.settings().iterations();
    return iterations == null ? Driver.UNLIMITED : iterations;
  }

  private void addWorker(Loop loop, Lane lane) {
    var thread =
        Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("rdma " + duty.self().device()).daemon().factory());
    (loop instanceof AnsweringLoop ? responders : initiators)
        .add(new Member(new Driver(loop, duty, this::check), lane, thread));
  }

  private void check() {
    MeasurementException failed = failure.get();
    if (failed != null) {
      throw failed;
    }
    abortCheck.run();
  }

  private <T> List<T> runOnInitiators(Function<Driver, T> work) {
    List<CompletableFuture<T>> running =
        initiators.stream().map(member -> start(member, work)).toList();
    return running.stream().map(this::await).toList();
  }

  private <T> CompletableFuture<T> start(Member member, Function<Driver, T> work) {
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
  private static MeasurementException rootCause(Member member, MeasurementException thrown) {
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
