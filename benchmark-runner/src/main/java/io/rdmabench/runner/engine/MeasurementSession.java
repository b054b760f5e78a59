package io.rdmabench.runner.engine;

import static java.util.Comparator.comparingInt;

import com.fasterxml.jackson.annotation.JsonTypeName;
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
  private final EndpointTask task;
  private final ControlChannel channel;
  private final VerbsResources resources;
  private final WorkerPool workers;
  private final @Nullable Integer numaNode;
  private final List<ConnectedQp> queues;
  private final CounterSampler sampler;

  record Ready() {}

  @JsonTypeName("Sent")
  record SentCounts(List<Long> byLane, List<Long> byQueuePair) {}

  private MeasurementSession(
      EndpointTask task,
      ControlChannel channel,
      VerbsResources resources,
      WorkerPool workers,
      @Nullable Integer numaNode,
      CounterSampler sampler) {
    this.sampler = sampler;
    this.task = task;
    this.channel = channel;
    this.resources = resources;
    this.workers = workers;
    this.numaNode = numaNode;
    queues =
        resources.workerQueues().stream()
            .flatMap(queues -> queues.qps().stream())
            .sorted(comparingInt(connected -> connected.slot))
            .toList();
  }

  /** Both ends return the same measurement, or fail for the same reason. */
  public static Measurement measure(
      EndpointTask task, ControlChannel channel, FlowBarrier barrier) {
    channel.setTimeLimit(task.workload().timeLimit());
    try (var thread = new SessionThread()) {
      return thread.call(() -> measureOnThisThread(task, channel, barrier));
    }
  }

  private static Measurement measureOnThisThread(
      EndpointTask task, ControlChannel channel, FlowBarrier barrier) {
    try (var scope = new NativeScope()) {
      VerbsResources resources = null;
      var sampler = new CounterSampler(task.self());
      try {
        Integer numaNode = SessionThread.bindToNumaNode(task);
        resources = VerbsResources.connect(scope, task, channel);
        EndpointResult ours;
        try (var workers = new WorkerPool(task, resources, channel::check, channel::failLocally)) {
          ours =
              new MeasurementSession(task, channel, resources, workers, numaNode, sampler)
                  .run(barrier);
        }
        EndpointResult theirs = channel.exchange(ours, EndpointResult.class);
        return task.client()
            ? MeasurementBuilder.build(task, ours, theirs)
            : MeasurementBuilder.build(task.forPeer(), theirs, ours);
      } catch (RuntimeException e) {
        throw channel.exchangeFailure(
            withPortState(MeasurementException.from(e), resources, task)
                .seenOn(task.self().label())
                .withObservations(sampler.observations(), null));
      }
    }
  }

  /** A port that has gone down explains whatever else went wrong. */
  static MeasurementException withPortState(
      MeasurementException failure, @Nullable VerbsResources resources, EndpointTask task) {
    try {
      if (resources != null) {
        VerbsResources.requireActive(resources.device(), task);
      }
      return failure;
    } catch (MeasurementException down) {
      return down.kind() == Cause.PortDown ? down : failure;
    }
  }

  private EndpointResult run(FlowBarrier barrier) {
    var payload = new Payload(resources.buffer(), task, resources.payloadSeed());
    payload.fillSources();

    synchronize();
    List<EndpointStats.WarmUp> warmUps = workers.warmUp();
    finishPass(warmUps.stream().map(EndpointStats.WarmUp::messages).toList());

    if (task.settings().verify()) {
      payload.clearSinks();
    }
    for (ConnectedQp connected : queues) {
      connected.sent = 0;
      connected.received = 0;
    }
    barrier.awaitStart(sampler::beforeTimedPass);
    synchronize();
    SentCounts peerSent = finishPass(workers.runTimedPass());
    sampler.afterTimedPass();
    barrier.awaitEnd();

    if (task.settings().verify() && task.hasSink()) {
      IntStream.range(0, task.workload().slots())
          .forEach(
              slot -> payload.verify(slot, messagesDeliveredTo(slot % queues.size(), peerSent)));
    }
    return new EndpointResult(
        PassStatistics.messageRateOfRunners(workers.initiators(), queues.size()),
        PassStatistics.messageRateOfRunners(workers.responders(), queues.size()),
        PassStatistics.roundTrips(workers.initiators()),
        resources.effectiveSettings(),
        resources.mtuBytes(),
        conditions(task, resources.buffer(), workers, numaNode, warmUps, sampler));
  }

  private void synchronize() {
    workers.startResponders();
    channel.exchange(new Ready(), Ready.class);
  }

  private SentCounts finishPass(List<Long> sentByLane) {
    SentCounts theirs =
        channel.exchange(
            new SentCounts(sentByLane, queues.stream().map(connected -> connected.sent).toList()),
            SentCounts.class);
    workers.finishResponders(theirs.byLane());
    return theirs;
  }

  /** Whoever is in a position to know says how many messages reached a queue pair's sink. */
  private long messagesDeliveredTo(int queuePair, SentCounts peerSent) {
    Settings settings = task.settings();
    ConnectedQp connected = queues.get(queuePair);
    if (settings.operation() == Operation.Send
        || (task.postsReceives() && settings.transport() != Transport.RC)) {
      return connected.received;
    }
    return settings.operation() == Operation.Read || settings.pingPongs()
        ? connected.sent
        : peerSent.byQueuePair().get(queuePair);
  }

  static EndpointStats conditions(
      EndpointTask task,
      MessageBuffer buffer,
      WorkerPool workers,
      @Nullable Integer numaNode,
      List<EndpointStats.WarmUp> warmUps,
      CounterSampler sampler) {
    List<LoopRunner> all =
        Stream.concat(workers.initiators().stream(), workers.responders().stream()).toList();
    boolean polled = task.settings().completion() == Completion.Poll && !all.isEmpty();
    return new EndpointStats(
        100 * all.stream().mapToDouble(driver -> driver.cpuShare).sum(),
        PassStatistics.warmUp(warmUps),
        polled
            ? all.stream().mapToLong(driver -> driver.longestGapNanos).max().orElseThrow() / 1e3
            : null,
        sampler.throttledMicros(),
        all.stream().mapToLong(driver -> driver.allocatedBytes).sum(),
        task.workload().bufferBytes(),
        numaNode,
        task.settings().transport() == Transport.RC ? VerbsResources.ackTimeoutMicros() : null,
        buffer instanceof GpuBuffer onGpu ? onGpu.describe() : null,
        sampler.observations());
  }
}
