package io.rdmabench.runner.engine.tcp;

import static java.util.Comparator.naturalOrder;

import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.WorkerFailure;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.engine.loop.SteppedWorker;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.stats.CounterSampler;
import io.rdmabench.runner.engine.stats.EndpointResult;
import io.rdmabench.runner.engine.stats.PassStatistics;
import io.rdmabench.runner.ffm.NativeScope;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * The threads of one endpoint. Each share of the connections has one that sends, one that receives,
 * or both.
 */
final class TcpWorkers implements AutoCloseable {
  private final EndpointTask task;
  private final ControlChannel channel;
  private final List<TcpStream> streams;
  private final List<Worker<?>> initiators = new ArrayList<>();
  private final List<Worker<TcpReceiver>> responders = new ArrayList<>();
  private final List<Histogram> roundTrips = new ArrayList<>();
  private final WorkerFailure failure;
  private List<CompletableFuture<?>> responderPasses = List.of();
  private List<EndpointStats.WarmUp> warmUps = List.of();

  private record Worker<T extends SteppedWorker.Traffic>(
      T traffic, SteppedWorker passes, List<TcpStream> streams, ExecutorService thread) {}

  TcpWorkers(
      NativeScope scope, EndpointTask task, List<TcpStream> streams, ControlChannel channel) {
    this.task = task;
    this.channel = channel;
    failure = new WorkerFailure(channel::failLocally);
    this.streams = streams;
    Settings settings = task.settings();
    for (int thread = 0; thread < settings.threads(); thread++) {
      List<TcpStream> own =
          IntStream.iterate(thread, i -> i < streams.size(), i -> i + settings.threads())
              .mapToObj(streams::get)
              .toList();
      if (task.initiates() && settings.pingPongs()) {
        var ping = new TcpPing(scope, own);
        roundTrips.add(ping.roundTrips);
        initiators.add(worker(ping, own));
      } else if (task.initiates()) {
        initiators.add(worker(new TcpSender(scope, own), own));
      }
      if (task.forPeer().initiates()) {
        responders.add(worker(new TcpReceiver(scope, own, settings.pingPongs()), own));
      }
    }
  }

  /** Returns once they run, so that their time covers all that the peer sends from now on. */
  void startResponders() {
    responderPasses =
        responders.stream()
            .<CompletableFuture<?>>map(
                worker ->
                    start(
                        worker,
                        () -> {
                          worker.passes().respond();
                          return worker;
                        }))
            .toList();
    responders.forEach(worker -> worker.traffic().awaitBegin());
  }

  /** Warms up the initiators, and returns how many messages each sent. */
  List<Long> warmUp() {
    warmUps = onInitiators(worker -> worker.passes().warmUp());
    return warmUps.stream().map(EndpointStats.WarmUp::messages).toList();
  }

  /** Waits until each responder has received what the peer's matching worker sent to warm up. */
  void finishWarmUp(List<Long> sentByWorker) {
    for (int i = 0; i < responders.size(); i++) {
      responders.get(i).traffic().finishAfter(sentByWorker.get(i));
    }
    responderPasses.forEach(failure::await);
  }

  /** Returns when this end has sent all, and has received all that the peer sent. */
  void runTimedPass() {
    onInitiators(
        worker -> {
          worker.passes().runTimedPass();
          worker.streams().forEach(stream -> stream.socket.finishSending());
          return worker;
        });
    responderPasses.forEach(failure::await);
  }

  EndpointResult result(CounterSampler sampler, @Nullable Integer numaNode, int mtuBytes) {
    List<SteppedWorker> all = allWorkers().map(Worker::passes).toList();
    var stats =
        new EndpointStats(
            100 * all.stream().mapToDouble(SteppedWorker::cpuShare).sum(),
            PassStatistics.warmUp(warmUps),
            /* longestPauseMicros= */ null,
            all.stream().map(each -> each.pausedNanos() / 1000).max(naturalOrder()).orElse(null),
            sampler.throttledMicros(),
            all.stream().mapToLong(SteppedWorker::allocatedBytes).sum(),
            /* registeredBytes= */ 0,
            numaNode,
            /* ackTimeoutMicros= */ null,
            /* gpu= */ null,
            sampler.observations());
    return new EndpointResult(
        messageRate(initiators),
        messageRate(responders),
        streams.stream().map(stream -> stream.sent).toList(),
        PassStatistics.roundTrips(roundTrips),
        null,
        task.settings(),
        mtuBytes,
        stats);
  }

  /** Stops the workers, and returns only when none touches a socket or the buffer any more. */
  @Override
  public void close() {
    failure.stopAll();
    allWorkers().forEach(worker -> worker.thread().close());
  }

  private Stream<Worker<?>> allWorkers() {
    return Stream.concat(initiators.stream(), responders.stream());
  }

  private EndpointResult.@Nullable MessageRate messageRate(List<? extends Worker<?>> workers) {
    return PassStatistics.messageRate(
        workers.stream().map(worker -> worker.passes().timeline()).toList(), streams.size());
  }

  private <T extends SteppedWorker.Traffic> Worker<T> worker(T traffic, List<TcpStream> own) {
    return new Worker<>(
        traffic,
        new SteppedWorker(traffic, task, () -> check(traffic)),
        own,
        Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("tcp " + task.self().device()).daemon().factory()));
  }

  private void check(SteppedWorker.Traffic traffic) {
    failure.throwIfAny();
    channel.check();
    if (channel.endsEarly()) {
      traffic.stopPosting();
    }
  }

  private <T> List<T> onInitiators(Function<Worker<?>, T> work) {
    List<CompletableFuture<T>> running =
        initiators.stream().map(worker -> start(worker, () -> work.apply(worker))).toList();
    return running.stream().map(failure::await).toList();
  }

  private <T> CompletableFuture<T> start(Worker<?> worker, Supplier<T> work) {
    return failure.start(worker.thread(), work, TcpWorkers::inTermsOfTcp);
  }

  /** The loop's own words for a stall are about the card. */
  private static MeasurementException inTermsOfTcp(MeasurementException thrown) {
    return thrown.kind() == Problem.Cause.Stalled
        ? TcpConnector.unreachable(
            "The TCP connections were made, and then no message got through for several seconds.")
        : thrown;
  }
}
