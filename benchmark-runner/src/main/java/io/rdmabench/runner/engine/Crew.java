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
  private final List<Member> answerers = new ArrayList<>();
  private final List<CompletableFuture<?>> answering = new ArrayList<>();
  private final AtomicReference<@Nullable MeasurementException> failure = new AtomicReference<>();
  private final Consumer<MeasurementException> onFailure;

  /** A loop stays on one thread, whose caches it has warmed. */
  private record Member(Driver driver, Lane lane, ExecutorService thread) {}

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
    for (Lane lane : wiring.lanes()) {
      if (settings.pingPongs()) {
        var rally = new Rally(lane, requests, wiring.buffer());
        hire(duty.client() ? new PingLoop(lane, rally) : new PongLoop(lane, rally), lane);
        continue;
      }
      if (duty.initiates()) {
        hire(
            settings.rateLimitPerSecond() != null
                ? new ScheduledLoop(lane, requests)
                : switch (settings.measure()) {
                  case Bandwidth -> new StreamLoop(lane, requests);
                  case Latency -> new FetchLoop(lane, requests);
                  case Batch -> new BatchLoop(lane, requests);
                },
            lane);
      }
      if (duty.takesReceives()) {
        hire(new ReceiveLoop(new Inbox(lane, requests)), lane);
      }
    }
  }

  List<Driver> initiators() {
    return initiators.stream().map(Member::driver).toList();
  }

  List<Driver> answerers() {
    return answerers.stream().map(Member::driver).toList();
  }

  void startAnswering() {
    for (Member member : answerers) {
      ((AnsweringLoop) member.driver().loop).expectMore();
      answering.add(
          start(
              member,
              driver -> {
                driver.lap(Long.MAX_VALUE, Driver.ENDLESS);
                return driver;
              }));
    }
  }

  /** Waits until each answering thread has seen what the peer's thread of the same lane sent. */
  void finishAnswering(List<Long> sentByLane) {
    for (int lane = 0; lane < answerers.size(); lane++) {
      ((AnsweringLoop) answerers.get(lane).driver().loop).finishAfter(sentByLane.get(lane));
    }
    answering.forEach(this::await);
    answering.clear();
  }

  List<Conditions.WarmUp> warmUp() {
    return initiate(driver -> WarmUp.run(driver, duty, iterations()));
  }

  /** Runs the timed lap on all threads together, and returns each one's count of messages. */
  List<Long> timedLap() {
    Long millis = duty.settings().durationMillis();
    var waiting = new AtomicInteger(initiators.size());
    return initiate(
        driver -> {
          waiting.decrementAndGet();
          while (waiting.get() > 0) {
            Thread.onSpinWait();
          }
          driver.lap(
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
    Stream.concat(initiators.stream(), answerers.stream())
        .forEach(member -> member.thread().close());
  }

  private long iterations() {
    Integer iterations = duty.settings().iterations();
    return iterations == null ? Driver.ENDLESS : iterations;
  }

  private void hire(Loop loop, Lane lane) {
    var thread =
        Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("rdma " + duty.self().device()).daemon().factory());
    (loop instanceof AnsweringLoop ? answerers : initiators)
        .add(new Member(new Driver(loop, duty, this::check), lane, thread));
  }

  private void check() {
    MeasurementException failed = failure.get();
    if (failed != null) {
      throw failed;
    }
    abortCheck.run();
  }

  private <T> List<T> initiate(Function<Driver, T> work) {
    List<CompletableFuture<T>> running =
        initiators.stream().map(member -> start(member, work)).toList();
    return running.stream().map(this::await).toList();
  }

  private <T> CompletableFuture<T> start(Member member, Function<Driver, T> work) {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return work.apply(member.driver());
          } catch (RuntimeException e) {
            MeasurementException cause = firstCause(member, MeasurementException.from(e));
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
  private static MeasurementException firstCause(Member member, MeasurementException thrown) {
    try {
      if (thrown.kind() == Problem.Cause.SetupFailed
          && !(member.driver().loop instanceof ReceiveLoop)) {
        member.lane().sends().throwIfFailed();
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
