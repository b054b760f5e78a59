package io.rdmabench.runner.engine.loop;

import static java.util.Comparator.naturalOrder;

import io.rdmabench.crds.spec.Completion;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.StepContext;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.WorkerFailure;
import io.rdmabench.runner.engine.check.MessageChecks;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.setup.QpConnector;
import io.rdmabench.runner.engine.setup.RingPosition;
import io.rdmabench.runner.engine.setup.VerbsConnection;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.engine.setup.WorkerQueues;
import io.rdmabench.runner.engine.stats.CounterSampler;
import io.rdmabench.runner.engine.stats.EndpointResult;
import io.rdmabench.runner.engine.stats.EndpointResult.MessageRate;
import io.rdmabench.runner.engine.stats.PassStatistics;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * The worker threads of one endpoint. Each share of the queue pairs has a thread that initiates, a
 * thread that responds, both or neither.
 */
public final class WorkerPool implements AutoCloseable {
  private final EndpointTask task;
  private final VerbsConnection connection;
  private final Runnable abortCheck;
  private final List<LoopWorker> initiators = new ArrayList<>();
  private final List<LoopWorker> responders = new ArrayList<>();
  private final List<CompletableFuture<?>> responderPasses = new ArrayList<>();
  private final WorkerFailure failure;
  private final BooleanSupplier endsEarly;
  private List<EndpointStats.WarmUp> warmUps = List.of();

  /** A loop and its thread. It stays on that thread, whose caches it has warmed. */
  private record LoopWorker(LoopRunner runner, WorkerQueues queues, ExecutorService thread) {}

  /**
   * Builds the loops. The abort check throws to end a pass. Once endsEarly is true, the pass ends
   * as if its time were over. A test of every message needs the checks.
   */
  public WorkerPool(
      EndpointTask task,
      VerbsConnection connection,
      Runnable abortCheck,
      Consumer<MeasurementException> onFailure,
      BooleanSupplier endsEarly,
      @Nullable MessageChecks checks) {
    if (task.settings().verifyEveryMessage() && checks == null) {
      throw MeasurementException.setup(
          "verifyEveryMessage needs rdmabench on both ends.", "Run rdmabench serve on the peer.");
    }
    this.task = task;
    this.connection = connection;
    this.abortCheck = abortCheck;
    failure = new WorkerFailure(onFailure);
    this.endsEarly = endsEarly;
    Settings settings = task.settings();
    var builder = new WorkRequestBuilder(connection, task);
    for (WorkerQueues queues : connection.workerQueues()) {
      if (checks != null) {
        addCheckedWorkers(checks, queues);
        continue;
      }
      if (settings.pingPongs()) {
        var pingPong = new PingPong(queues, builder);
        Loop loop = task.client() ? new PingLoop(queues, pingPong) : new PongLoop(queues, pingPong);
        addWorker(loop, queues);
        continue;
      }
      StepContext.Ring ring = task.context().ring();
      if (task.initiates() && ring != null) {
        addWorker(new AllReduceLoop(queues, builder, ring), queues);
      } else if (task.initiates()) {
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

  /** Makes the next pass a link of an all-reduce. */
  public void joinRing(RingPosition position) {
    for (LoopWorker worker : allWorkers().toList()) {
      if (worker.runner().loop instanceof AllReduceLoop sender) {
        sender.join(position);
      } else if (worker.runner().loop instanceof ReceiveLoop receiver) {
        receiver.join(position);
      }
    }
  }

  public void startResponders() {
    for (LoopWorker worker : responders) {
      ((ResponderLoop) worker.runner().loop).resetExpected();
      responderPasses.add(
          start(
              worker,
              runner -> {
                runner.runPass(Long.MAX_VALUE, LoopRunner.UNLIMITED);
                return runner;
              }));
    }
  }

  /** Waits until each responder has received what the peer's matching worker sent. */
  public void finishResponders(List<Long> sentByWorker) {
    for (int i = 0; i < responders.size(); i++) {
      ((ResponderLoop) responders.get(i).runner().loop).finishAfter(sentByWorker.get(i));
    }
    responderPasses.forEach(failure::await);
    responderPasses.clear();
    for (int i = 0; i < responders.size(); i++) {
      if (responders.get(i).runner().loop instanceof CheckedLoop.Target target) {
        target.receiver.requireAll(target.completed, sentByWorker.get(i));
      }
    }
  }

  /** Warms up the initiators, and returns how many messages each sent. */
  public List<Long> warmUp() {
    warmUps = runOnInitiators(runner -> WarmUpPhase.run(runner, task, iterations()));
    return warmUps.stream().map(EndpointStats.WarmUp::messages).toList();
  }

  /** Starts the timed pass on all initiators at once, and returns how many messages each sent. */
  public List<Long> runTimedPass() {
    Long millis = task.settings().durationMillis();
    var waiting = new AtomicInteger(initiators.size());
    return runOnInitiators(
        runner -> {
          waiting.decrementAndGet();
          while (waiting.get() > 0) {
            Thread.onSpinWait();
          }
          runner.runPass(
              millis == null ? Long.MAX_VALUE : TimeUnit.MILLISECONDS.toNanos(millis),
              iterations());
          return runner.loop.completed;
        });
  }

  /** Whether any initiated message has completed, in any pass. */
  public boolean hasCompletedAny() {
    return initiators.stream().anyMatch(worker -> worker.runner().hasCompletedAny());
  }

  /** Collects what the workers and the sampler recorded in the timed pass. */
  public EndpointResult result(CounterSampler sampler) {
    Settings settings = task.settings();
    List<LoopRunner> all = allWorkers().map(LoopWorker::runner).toList();
    boolean polled = settings.completion() == Completion.Poll && !all.isEmpty();
    long longestGapNanos = all.stream().mapToLong(runner -> runner.longestGapNanos).max().orElse(0);
    var stats =
        new EndpointStats(
            100 * all.stream().mapToDouble(runner -> runner.cpuShare).sum(),
            PassStatistics.warmUp(warmUps),
            polled ? longestGapNanos / 1e3 : null,
            all.stream().map(runner -> runner.pausedNanos / 1000).max(naturalOrder()).orElse(null),
            sampler.throttledMicros(),
            all.stream().mapToLong(runner -> runner.allocatedBytes).sum(),
            task.workload().bufferBytes(),
            connection.local().numaNode(),
            settings.transport().reliable() ? QpConnector.ACK_TIMEOUT_MICROS : null,
            connection.local().buffer().gpu(),
            sampler.observations());
    List<Histogram> latencies =
        all.stream().flatMap(runner -> Stream.ofNullable(runner.loop.latencies())).toList();
    return new EndpointResult(
        messageRate(initiators),
        messageRate(responders),
        connection.qps().stream().map(qp -> qp.sent).toList(),
        PassStatistics.roundTrips(latencies),
        !all.isEmpty() && all.getFirst().loop instanceof AllReduceLoop link
            ? link.stepTimes()
            : null,
        connection.effectiveSettings(settings),
        connection.mtuBytes(),
        stats);
  }

  /** Stops the workers, and returns only when none touches native memory any more. */
  @Override
  public void close() {
    failure.stopAll();
    allWorkers().forEach(worker -> worker.thread().close());
  }

  private Stream<LoopWorker> allWorkers() {
    return Stream.concat(initiators.stream(), responders.stream());
  }

  private @Nullable MessageRate messageRate(List<LoopWorker> workers) {
    return PassStatistics.messageRate(
        workers.stream().map(worker -> worker.runner().timeline).toList(), connection.qps().size());
  }

  private long iterations() {
    Integer iterations = task.settings().iterations();
    return iterations == null ? LoopRunner.UNLIMITED : iterations;
  }

  private void addCheckedWorkers(MessageChecks checks, WorkerQueues queues) {
    if (task.initiates()) {
      long bytes = task.workload().messageSizeBytes();
      addWorker(new CheckedLoop(checks.newInitiator(queues), bytes), queues);
    }
    if (task.postsReceives()) {
      addWorker(new CheckedLoop.Target(checks.newReceiver(queues)), queues);
    }
  }

  private void addWorker(Loop loop, WorkerQueues queues) {
    var thread =
        Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("rdma " + task.self().device()).daemon().factory());
    (loop instanceof ResponderLoop ? responders : initiators)
        .add(new LoopWorker(new LoopRunner(loop, task, () -> check(loop)), queues, thread));
  }

  private void check(Loop loop) {
    failure.throwIfAny();
    abortCheck.run();
    if (endsEarly.getAsBoolean()) {
      loop.stopPosting();
    }
  }

  private <T> List<T> runOnInitiators(Function<LoopRunner, T> work) {
    List<CompletableFuture<T>> running =
        initiators.stream().map(worker -> start(worker, work)).toList();
    return running.stream().map(failure::await).toList();
  }

  private <T> CompletableFuture<T> start(LoopWorker worker, Function<LoopRunner, T> work) {
    return failure.start(
        worker.thread(), () -> work.apply(worker.runner()), thrown -> rootCause(worker, thrown));
  }

  /**
   * Prefers a failed completion to a rejected post. Posts are rejected once the queue pair is in
   * the error state, and the reason is then in the send CQ.
   */
  private static MeasurementException rootCause(LoopWorker worker, MeasurementException thrown) {
    try {
      if (thrown.kind() == Problem.Cause.SetupFailed
          && !(worker.runner().loop instanceof ReceiveLoop)
          && !(worker.runner().loop instanceof CheckedLoop.Target)) {
        worker.queues().sendCq().throwIfFailed();
      }
      return thrown;
    } catch (MeasurementException earlier) {
      return earlier;
    }
  }
}
