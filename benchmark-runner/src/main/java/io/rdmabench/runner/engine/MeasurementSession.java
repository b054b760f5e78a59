package io.rdmabench.runner.engine;

import static java.util.Comparator.comparingInt;

import io.rdmabench.crds.spec.Completion;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.engine.loop.LoopRunner;
import io.rdmabench.runner.engine.loop.WorkerPool;
import io.rdmabench.runner.engine.setup.ConnectedQp;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.setup.Payload;
import io.rdmabench.runner.engine.setup.VerbsResources;
import io.rdmabench.runner.engine.stats.CounterSampler;
import io.rdmabench.runner.engine.stats.EndpointResult;
import io.rdmabench.runner.engine.stats.MeasurementBuilder;
import io.rdmabench.runner.engine.stats.PassStatistics;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.verbs.GpuBuffer;
import io.rdmabench.runner.ffm.verbs.MessageBuffer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries out one end of a measurement. Both ends run this same sequence, and meet on the channel
 * between its steps.
 */
public final class MeasurementSession {
  private final EndpointTask duty;
  private final ControlChannel channel;
  private final VerbsResources wiring;
  private final WorkerPool crew;
  private final @Nullable Integer numaNode;
  private final List<ConnectedQp> queues;
  private final CounterSampler watch;

  record Ready() {}

  record SentCounts(List<Long> byLane, List<Long> byQueuePair) {}

  private MeasurementSession(
      EndpointTask duty,
      ControlChannel channel,
      VerbsResources wiring,
      WorkerPool crew,
      @Nullable Integer numaNode,
      CounterSampler watch) {
    this.watch = watch;
    this.duty = duty;
    this.channel = channel;
    this.wiring = wiring;
    this.crew = crew;
    this.numaNode = numaNode;
    queues =
        wiring.workerQueues().stream()
            .flatMap(lane -> lane.qps().stream())
            .sorted(comparingInt(queue -> queue.slot))
            .toList();
  }

  /** Both ends return the same measurement, or fail for the same reason. */
  public static Measurement measure(
      EndpointTask duty, ControlChannel channel, FlowBarrier barrier) {
    channel.setTimeLimit(duty.workload().timeLimit());
    try (var thread = new SessionThread()) {
      return thread.call(() -> measureOnThisThread(duty, channel, barrier));
    }
  }

  private static Measurement measureOnThisThread(
      EndpointTask duty, ControlChannel channel, FlowBarrier barrier) {
    try (var scope = new NativeScope()) {
      VerbsResources wiring = null;
      var watch = new CounterSampler(duty.self());
      try {
        Integer numaNode = SessionThread.bindToNumaNode(duty);
        wiring = VerbsResources.connect(scope, duty, channel);
        EndpointResult ours;
        try (var crew = new WorkerPool(duty, wiring, channel::check, channel::failLocally)) {
          ours = new MeasurementSession(duty, channel, wiring, crew, numaNode, watch).run(barrier);
        }
        EndpointResult theirs = channel.exchange(ours, EndpointResult.class);
        return duty.client()
            ? MeasurementBuilder.build(duty, ours, theirs)
            : MeasurementBuilder.build(duty.forPeer(), theirs, ours);
      } catch (RuntimeException e) {
        throw channel.exchangeFailure(
            withPortState(MeasurementException.from(e), wiring, duty)
                .seenOn(duty.self().label())
                .withObservations(watch.observations(), null));
      }
    }
  }

  /** A port that has gone down explains whatever else went wrong. */
  static MeasurementException withPortState(
      MeasurementException failure, @Nullable VerbsResources wiring, EndpointTask duty) {
    try {
      if (wiring != null) {
        VerbsResources.requireActive(wiring.device(), duty);
      }
      return failure;
    } catch (MeasurementException down) {
      return down.kind() == Cause.PortDown ? down : failure;
    }
  }

  private EndpointResult run(FlowBarrier barrier) {
    var payload = new Payload(wiring.buffer(), duty, wiring.payloadSeed());
    payload.fillSources();

    synchronize();
    List<EndpointStats.WarmUp> warmUps = crew.warmUp();
    finishPass(warmUps.stream().map(EndpointStats.WarmUp::messages).toList());

    if (duty.settings().verify()) {
      payload.clearSinks();
    }
    for (ConnectedQp queue : queues) {
      queue.sent = 0;
      queue.received = 0;
    }
    barrier.awaitStart(watch::beforeTimedPass);
    synchronize();
    SentCounts peerSent = finishPass(crew.runTimedPass());
    watch.afterTimedPass();
    barrier.awaitEnd();

    if (duty.settings().verify() && duty.hasSink()) {
      IntStream.range(0, duty.workload().slots())
          .forEach(
              slot -> payload.verify(slot, messagesDeliveredTo(slot % queues.size(), peerSent)));
    }
    return new EndpointResult(
        PassStatistics.messageRateOfRunners(crew.initiators(), queues.size()),
        PassStatistics.messageRateOfRunners(crew.responders(), queues.size()),
        PassStatistics.roundTrips(crew.initiators()),
        wiring.effectiveSettings(),
        wiring.mtuBytes(),
        conditions(duty, wiring.buffer(), crew, numaNode, warmUps, watch));
  }

  private void synchronize() {
    crew.startResponders();
    channel.exchange(new Ready(), Ready.class);
  }

  private SentCounts finishPass(List<Long> sentByLane) {
    SentCounts theirs =
        channel.exchange(
            new SentCounts(sentByLane, queues.stream().map(queue -> queue.sent).toList()),
            SentCounts.class);
    crew.finishResponders(theirs.byLane());
    return theirs;
  }

  /** Whoever is in a position to know says how many messages reached a queue pair's sink. */
  private long messagesDeliveredTo(int queuePair, SentCounts peerSent) {
    Settings settings = duty.settings();
    ConnectedQp queue = queues.get(queuePair);
    if (settings.operation() == Operation.Send
        || (duty.postsReceives() && settings.transport() != Transport.RC)) {
      return queue.received;
    }
    return settings.operation() == Operation.Read || settings.pingPongs()
        ? queue.sent
        : peerSent.byQueuePair().get(queuePair);
  }

  static EndpointStats conditions(
      EndpointTask duty,
      MessageBuffer buffer,
      WorkerPool crew,
      @Nullable Integer numaNode,
      List<EndpointStats.WarmUp> warmUps,
      CounterSampler watch) {
    List<LoopRunner> all =
        Stream.concat(crew.initiators().stream(), crew.responders().stream()).toList();
    boolean polled = duty.settings().completion() == Completion.Poll && !all.isEmpty();
    return new EndpointStats(
        100 * all.stream().mapToDouble(driver -> driver.cpuShare).sum(),
        PassStatistics.warmUp(warmUps),
        polled
            ? all.stream().mapToLong(driver -> driver.longestGapNanos).max().orElseThrow() / 1e3
            : null,
        watch.throttledMicros(),
        all.stream().mapToLong(driver -> driver.allocatedBytes).sum(),
        duty.workload().bufferBytes(),
        numaNode,
        duty.settings().transport() == Transport.RC ? VerbsResources.ackTimeoutMicros() : null,
        buffer instanceof GpuBuffer onGpu ? onGpu.describe() : null,
        watch.observations());
  }
}
