package io.rdmabench.runner.engine.tcp;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.RunnerClock;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.engine.FlowBarrier;
import io.rdmabench.runner.engine.SessionThread;
import io.rdmabench.runner.engine.setup.BufferAllocator;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.setup.Payload;
import io.rdmabench.runner.engine.stats.CounterSampler;
import io.rdmabench.runner.engine.stats.EndpointResult;
import io.rdmabench.runner.engine.stats.EndpointResult.MessageRate;
import io.rdmabench.runner.engine.stats.MeasurementBuilder;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.linux.TcpSocket;
import io.rdmabench.runner.ffm.verbs.MessageBuffer;
import io.rdmabench.runner.host.system.Numa;
import io.rdmabench.runner.host.system.SystemFiles;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Runs one endpoint of a TCP measurement. Both ends run this same sequence, and synchronize on the
 * control channel between its stages.
 */
public final class TcpSession {
  /** Covers the time to connect, to notice a stall and to wait for the counters. */
  private static final Duration EXTRA_TIME = Duration.ofSeconds(20);

  private final EndpointTask task;
  private final ControlChannel channel;
  private final FlowBarrier barrier;
  private final CounterSampler sampler;
  private final List<Hello> ends = new ArrayList<>();

  /**
   * What an end tells of itself.
   *
   * @param payloadSeed the client's is used
   */
  record Hello(
      String node,
      String address,
      String networkInterface,
      int mtuBytes,
      List<String> othersInSubnet,
      long payloadSeed) {}

  record InStep() {}

  record WarmedUp(List<Long> sentByWorker) {}

  private TcpSession(EndpointTask task, ControlChannel channel, FlowBarrier barrier) {
    this.task = task;
    this.channel = channel;
    this.barrier = barrier;
    sampler = new CounterSampler(task);
  }

  /** Runs the measurement. Both ends return the same result, or fail for the same reason. */
  public static Measurement measure(
      EndpointTask task, ControlChannel channel, FlowBarrier barrier) {
    channel.setTimeLimit(task.workload().timeLimit().plus(EXTRA_TIME));
    try (var thread = new SessionThread()) {
      return thread.call(scope -> new TcpSession(task, channel, barrier).run(scope));
    }
  }

  private Measurement run(NativeScope scope) {
    try {
      EndpointResult ours = runEndpoint(scope);
      EndpointResult theirs = channel.exchange(ours, EndpointResult.class);
      return task.client() ? build(task, ours, theirs) : build(task.forPeer(), theirs, ours);
    } catch (RuntimeException e) {
      MeasurementException agreed =
          channel.exchangeFailure(
              explain(MeasurementException.from(e))
                  .seenOn(task.self().label())
                  .withObservations(sampler.observations(), null));
      if (!channel.reachesReport()) {
        sampler.keepFlapsForNext();
      }
      throw agreed;
    }
  }

  private EndpointResult runEndpoint(NativeScope scope) {
    if (task.self().node().equals(task.peer().node())) {
      throw MeasurementException.setup(
          "TCP within one host never reaches the card.",
          "Give the run a second host, with --peer or --hosts.");
    }
    Integer numaNode =
        new Numa(SystemFiles.LIVE).bindThread(task.numaNode(), task.self().device()).orElse(null);
    TcpInterface own = TcpInterface.of(task.self());
    MessageBuffer buffer = BufferAllocator.allocate(scope, task);
    var ours =
        new Hello(
            task.self().node(),
            requireNonNull(task.self().address()),
            own.name(),
            own.mtuBytes(),
            own.othersInSubnet(),
            ThreadLocalRandom.current().nextLong());
    Hello theirs = channel.exchange(ours, Hello.class);
    ends.addAll(task.client() ? List.of(ours, theirs) : List.of(theirs, ours));
    var crossing =
        new CrossingCheck(SystemFiles.LIVE, RunnerClock.SYSTEM, task.self().device(), own.name());
    List<TcpStream> streams = connect(scope, own, InetAddress.ofLiteral(theirs.address()), buffer);
    var payload = new Payload(buffer, ends.getFirst().payloadSeed(), task);
    payload.fillSources();
    try (var workers = new TcpWorkers(scope, task, streams, channel)) {
      startPass(workers);
      workers.finishWarmUp(
          channel.exchange(new WarmedUp(workers.warmUp()), WarmedUp.class).sentByWorker());
      Counters.Traffic warmUp = bytesMoved(streams);
      streams.forEach(TcpStream::restartCounts);
      if (task.settings().verify()) {
        payload.clearSinks();
      }
      barrier.awaitStart(sampler::beforeTimedPass);
      startPass(workers);
      channel.beginTimedPass();
      workers.runTimedPass();
      // A sender is done while its last bytes are still on their way.
      channel.exchange(new InStep(), InStep.class);
      sampler.afterTimedPass();
      // After a stop no warm-up follows, and another flow's client may be slow to hear of it.
      if (!channel.endsEarly()) {
        barrier.awaitEnd();
      }
      crossing.require(bytesMoved(streams).plus(warmUp), channel::check);
      for (int slot = 0; task.settings().verify() && slot < streams.size(); slot++) {
        payload.verify(slot, streams.get(slot).received);
      }
      return workers.result(sampler, numaNode, Math.min(ours.mtuBytes(), theirs.mtuBytes()));
    }
  }

  private List<TcpStream> connect(
      NativeScope scope, TcpInterface own, InetAddress peer, MessageBuffer buffer) {
    if (!peer.getClass().equals(own.address().getClass())) {
      throw MeasurementException.setup(
          "One of the two ports has an IPv4 address, and the other only IPv6.",
          "Give both an address of one family.");
    }
    var connector = new TcpConnector(scope, channel, own, peer, task.workload().queuePairs());
    var streams = new ArrayList<TcpStream>();
    for (TcpSocket socket : task.client() ? connector.connect() : connector.accept()) {
      if (task.settings().pingPongs()) {
        socket.setNoDelay();
      }
      int slot = streams.size();
      streams.add(
          new TcpStream(
              socket,
              buffer.address() + task.sourceOffset(slot),
              buffer.address() + task.sinkOffset(slot),
              task.workload().messageSizeBytes()));
    }
    return streams;
  }

  /** The first exchange keeps a wait for other flows out of the receivers' time. */
  private void startPass(TcpWorkers workers) {
    channel.exchange(new InStep(), InStep.class);
    workers.startResponders();
    channel.exchange(new InStep(), InStep.class);
  }

  private Counters.Traffic bytesMoved(List<TcpStream> streams) {
    long messageBytes = task.workload().messageSizeBytes();
    return new Counters.Traffic(
        messageBytes * streams.stream().mapToLong(stream -> stream.sent).sum(),
        messageBytes * streams.stream().mapToLong(stream -> stream.received).sum());
  }

  /** Adds the two interfaces to a failure of the path, or blames the hosts' routing for it. */
  private MeasurementException explain(MeasurementException failure) {
    if (failure.kind() != Problem.Cause.Unreachable
        || ends.isEmpty()
        || failure.equals(channelFailure())) {
      return failure;
    }
    for (Hello end : ends) {
      if (!end.othersInSubnet().isEmpty()) {
        return MeasurementException.setup(
            "%s On %s, %s is in one subnet with %s, so Linux may send or take its packets on the wrong port."
                .formatted(
                    failure.getMessage(),
                    end.node(),
                    end.networkInterface(),
                    Words.list(end.othersInSubnet())),
            Reason.SharedSubnet.remedy() + " If that does not help: " + failure.remedy());
      }
    }
    return TcpConnector.unreachable(
        failure.getMessage()
            + ends.stream()
                .map(
                    end ->
                        "%s has %s on %s, with MTU %d"
                            .formatted(
                                end.node(), end.address(), end.networkInterface(), end.mtuBytes()))
                .collect(joining("; ", " ", ".")));
  }

  private @Nullable MeasurementException channelFailure() {
    try {
      channel.check();
      return null;
    } catch (MeasurementException ofPeer) {
      return ofPeer;
    }
  }

  /** The kernel chooses TCP's path and traffic class, so the rail's are not recorded. */
  private static Measurement build(
      EndpointTask task, EndpointResult client, EndpointResult server) {
    var path = new PathAttributes(client.mtuBytes(), 0, 0, null);
    return MeasurementBuilder.build(
        new EndpointTask(task.workload(), true, task.self(), task.peer(), path, task.context()),
        countedOnArrival(client, server),
        countedOnArrival(server, client));
  }

  /** A send only fills the socket's buffer, so a stream's rate is its receiver's. */
  private static EndpointResult countedOnArrival(EndpointResult sender, EndpointResult receiver) {
    MessageRate sent = sender.sent();
    if (sent == null || sender.roundTrips() != null) {
      return sender;
    }
    MessageRate arrived = requireNonNull(receiver.received());
    if (arrived.messages() != sent.messages()) {
      throw TcpConnector.unreachable(
          "The TCP connections ended after %d of %d messages."
              .formatted(arrived.messages(), sent.messages()));
    }
    return new EndpointResult(
        arrived,
        sender.received(),
        sender.sentByQueuePair(),
        null,
        null,
        sender.effectiveSettings(),
        sender.mtuBytes(),
        sender.stats());
  }
}
