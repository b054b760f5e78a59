package io.rdmabench.runner.engine;

import static java.util.Comparator.comparingInt;

import io.rdmabench.crds.report.Conditions;
import io.rdmabench.crds.report.Measurement;
import io.rdmabench.crds.report.Problem.Cause;
import io.rdmabench.crds.run.Settings;
import io.rdmabench.crds.spec.Completion;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.Channel;
import io.rdmabench.runner.ffm.Buffer;
import io.rdmabench.runner.ffm.GpuBuffer;
import io.rdmabench.runner.ffm.Scope;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries out one end of a measurement. Both ends run this same sequence, and meet on the channel
 * between its steps.
 */
public final class Side {
  private final Duty duty;
  private final Channel channel;
  private final Wiring wiring;
  private final Crew crew;
  private final @Nullable Integer numaNode;
  private final List<Queue> queues;
  private final Watch watch;

  record Ready() {}

  record Sent(List<Long> byLane, List<Long> byQueuePair) {}

  private Side(
      Duty duty,
      Channel channel,
      Wiring wiring,
      Crew crew,
      @Nullable Integer numaNode,
      Watch watch) {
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
  public static Measurement measure(Duty duty, Channel channel, FlowBarrier barrier) {
    channel.setTimeLimit(duty.workload().timeLimit());
    try (var thread = new HomeThread()) {
      return thread.call(() -> measureOnThisThread(duty, channel, barrier));
    }
  }

  private static Measurement measureOnThisThread(Duty duty, Channel channel, FlowBarrier barrier) {
    try (var scope = new Scope()) {
      Wiring wiring = null;
      var watch = new Watch(duty.self());
      try {
        Integer numaNode = HomeThread.bindToNumaNode(duty);
        wiring = Wiring.connect(scope, duty, channel);
        SideResult ours;
        try (var crew = new Crew(duty, wiring, channel::check, channel::failLocally)) {
          ours = new Side(duty, channel, wiring, crew, numaNode, watch).run(barrier);
        }
        SideResult theirs = channel.exchange(ours, SideResult.class);
        return duty.client()
            ? Measurements.build(duty, ours, theirs)
            : Measurements.build(duty.forPeer(), theirs, ours);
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
      MeasurementException failure, @Nullable Wiring wiring, Duty duty) {
    try {
      if (wiring != null) {
        Wiring.requireActive(wiring.device(), duty);
      }
      return failure;
    } catch (MeasurementException down) {
      return down.kind() == Cause.PortDown ? down : failure;
    }
  }

  private SideResult run(FlowBarrier barrier) {
    var payload = new Payload(wiring.buffer(), duty, wiring.payloadSeed());
    payload.fillSources();

    synchronize();
    List<Conditions.WarmUp> warmUps = crew.warmUp();
    finishPass(warmUps.stream().map(Conditions.WarmUp::messages).toList());

    if (duty.settings().verify()) {
      payload.clearSinks();
    }
    for (Queue queue : queues) {
      queue.sent = 0;
      queue.received = 0;
    }
    barrier.awaitStart(watch::beforeTimedPass);
    synchronize();
    Sent peerSent = finishPass(crew.runTimedPass());
    watch.afterTimedPass();
    barrier.awaitEnd();

    if (duty.settings().verify() && duty.hasSink()) {
      IntStream.range(0, duty.workload().slots())
          .forEach(
              slot -> payload.verify(slot, messagesDeliveredTo(slot % queues.size(), peerSent)));
    }
    return new SideResult(
        Laps.messageRateOfRunners(crew.initiators(), queues.size()),
        Laps.messageRateOfRunners(crew.responders(), queues.size()),
        Laps.roundTrips(crew.initiators()),
        wiring.effectiveSettings(),
        wiring.mtuBytes(),
        conditions(duty, wiring.buffer(), crew, numaNode, warmUps, watch));
  }

  private void synchronize() {
    crew.startResponders();
    channel.exchange(new Ready(), Ready.class);
  }

  private Sent finishPass(List<Long> sentByLane) {
    Sent theirs =
        channel.exchange(
            new Sent(sentByLane, queues.stream().map(queue -> queue.sent).toList()), Sent.class);
    crew.finishResponders(theirs.byLane());
    return theirs;
  }

  /** Whoever is in a position to know says how many messages reached a queue pair's sink. */
  private long messagesDeliveredTo(int queuePair, Sent peerSent) {
    Settings settings = duty.settings();
    Queue queue = queues.get(queuePair);
    if (settings.operation() == Operation.Send
        || (duty.postsReceives() && settings.transport() != Transport.RC)) {
      return queue.received;
    }
    return settings.operation() == Operation.Read || settings.pingPongs()
        ? queue.sent
        : peerSent.byQueuePair().get(queuePair);
  }

  static Conditions conditions(
      Duty duty,
      Buffer buffer,
      Crew crew,
      @Nullable Integer numaNode,
      List<Conditions.WarmUp> warmUps,
      Watch watch) {
    List<Driver> all =
        Stream.concat(crew.initiators().stream(), crew.responders().stream()).toList();
    boolean polled = duty.settings().completion() == Completion.Poll && !all.isEmpty();
    return new Conditions(
        100 * all.stream().mapToDouble(driver -> driver.cpuShare).sum(),
        Laps.warmUp(warmUps),
        polled
            ? all.stream().mapToLong(driver -> driver.longestGapNanos).max().orElseThrow() / 1e3
            : null,
        watch.throttledMicros(),
        all.stream().mapToLong(driver -> driver.allocatedBytes).sum(),
        duty.workload().bufferBytes(),
        numaNode,
        duty.settings().transport() == Transport.RC ? Wiring.ackTimeoutMicros() : null,
        buffer instanceof GpuBuffer onGpu ? onGpu.describe() : null,
        watch.observations());
  }
}
