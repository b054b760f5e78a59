package io.rdmabench.runner.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.Connection;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.engine.loop.LoopRunner;
import io.rdmabench.runner.engine.loop.WorkerPool;
import io.rdmabench.runner.engine.setup.BufferAllocator;
import io.rdmabench.runner.engine.setup.ConnectedQp;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.setup.Payload;
import io.rdmabench.runner.engine.setup.QpConnector;
import io.rdmabench.runner.engine.setup.VerbsResources;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.engine.stats.CounterSampler;
import io.rdmabench.runner.engine.stats.EndpointResult;
import io.rdmabench.runner.engine.stats.MeasurementBuilder;
import io.rdmabench.runner.engine.stats.PassStatistics;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.verbs.MemoryRegion;
import io.rdmabench.runner.ffm.verbs.MessageBuffer;
import io.rdmabench.runner.ffm.verbs.ProtectionDomain;
import io.rdmabench.runner.ffm.verbs.QueuePair;
import io.rdmabench.runner.ffm.verbs.VerbsDevice;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Measures writes or reads against a target that runs none of our code, and only lends its memory.
 * One connection serves every size, and any retest.
 */
public final class PerftestSession implements AutoCloseable {
  private final SessionThread thread = new SessionThread();
  private final NativeScope scope = thread.call(NativeScope::new);
  private @Nullable Function<EndpointTask, VerbsResources> wiringFor;
  private @Nullable Integer numaNode;
  private List<LoopRunner> lastDrivers = List.of();
  private final List<ConnectedQp> queues = new ArrayList<>();

  /**
   * What one end tells the other in order to connect.
   *
   * @param gid absent within one InfiniBand subnet
   */
  public record ConnectionInfo(
      int lid,
      @Nullable Gid gid,
      int mtuBytes,
      int outstandingReads,
      List<QueuePair.QpAddress> queuePairs) {}

  /**
   * The target's offer, with the MTU and the reads that both can do, and the memory that it lends.
   */
  public record RemoteTarget(ConnectionInfo connection, long address, int rkey) {}

  /**
   * Call it once, with the duty of the largest size. The meeting trades our offer for the target's.
   */
  public void connect(EndpointTask task, Function<ConnectionInfo, RemoteTarget> meeting) {
    wiringFor =
        thread.call(
            () -> {
              numaNode = SessionThread.bindToNumaNode(task);
              return createResources(task, meeting);
            });
  }

  /** The check throws to end the measurement early. */
  public Measurement measure(EndpointTask task, Runnable abortCheck) {
    return thread.call(
        () -> {
          VerbsResources resources = requireNonNull(wiringFor).apply(task);
          var sampler = new CounterSampler(task.self());

          try (var workers = new WorkerPool(task, resources, abortCheck, _ -> {})) {
            lastDrivers = workers.initiators();
            return MeasurementBuilder.build(task, run(task, resources, workers, sampler), null);
          } catch (MeasurementException e) {
            throw MeasurementSession.withPortState(e, resources, task)
                .withObservations(sampler.observations(), null);
          }
        });
  }

  /** Whether the target took any message of the last measurement. */
  public boolean hasCompletedAny() {
    return lastDrivers.stream().anyMatch(LoopRunner::hasCompletedAny);
  }

  @Override
  public void close() {
    try (thread) {
      thread.execute(scope::close);
    }
  }

  private EndpointResult run(
      EndpointTask task, VerbsResources resources, WorkerPool workers, CounterSampler sampler) {
    new Payload(resources.buffer(), task, resources.payloadSeed()).fillSources();
    List<EndpointStats.WarmUp> warmUps = workers.warmUp();
    sampler.beforeTimedPass();
    workers.runTimedPass();
    sampler.afterTimedPass();
    return new EndpointResult(
        PassStatistics.messageRateOfRunners(workers.initiators(), queues.size()),
        null,
        PassStatistics.roundTrips(workers.initiators()),
        resources.effectiveSettings(),
        resources.mtuBytes(),
        MeasurementSession.conditions(
            task, resources.buffer(), workers, numaNode, warmUps, sampler));
  }

  private Function<EndpointTask, VerbsResources> createResources(
      EndpointTask task, Function<ConnectionInfo, RemoteTarget> meeting) {
    VerbsDevice device = VerbsDevice.open(scope, task.self().device());
    if (device.queryDevice().iwarp()) {
      throw MeasurementException.setup(
          "iWARP connects only through librdmacm, which needs rdmabench on both ends.",
          "Run rdmabench serve on the peer.");
    }
    VerbsResources.requireActive(device, task);
    ProtectionDomain domain = device.allocPd();
    MessageBuffer buffer = BufferAllocator.allocate(scope, task);
    MemoryRegion region = domain.regMr(buffer, /* atomics= */ false, /* relaxedOrdering= */ true);
    List<QueuePair.QpInitAttr> shapes = VerbsResources.qpInitAttrs(device, domain, task);
    List<QueuePair> pairs =
        IntStream.range(0, task.workload().queuePairs())
            .mapToObj(i -> domain.createQp(shapes.get(i % shapes.size())))
            .toList();
    int firstPacket = VerbsResources.RANDOM.nextInt(QpConnector.PSN_RANGE);
    RemoteTarget target =
        meeting.apply(
            new ConnectionInfo(
                device.queryPort(task.self().port()).lid(),
                task.self().gid(),
                task.route().mtuBytes(),
                requireNonNullElse(
                    task.settings().outstandingReads(), device.queryDevice().maxOutstandingReads()),
                pairs.stream()
                    .map(pair -> new QueuePair.QpAddress(pair.qpNum(), firstPacket))
                    .toList()));

    ConnectionInfo theirs = target.connection();
    var terms =
        new QueuePair.QpAttr(
            Transport.RC,
            QpConnector.addressVector(device, task, theirs.gid(), theirs.lid()),
            theirs.mtuBytes(),
            QpConnector.pkeyIndex(device, task),
            theirs.outstandingReads(),
            /* atomics= */ false,
            VerbsResources.ACK_TIMEOUT_EXPONENT);

    for (int i = 0; i < pairs.size(); i++) {
      QueuePair.QpAddress remote = theirs.queuePairs().get(i);
      pairs.get(i).connect(terms, firstPacket, remote);
      queues.add(new ConnectedQp(pairs.get(i), i, remote.qpNum()));
    }
    int inlineBytes = shapes.getFirst().inlineBytes();
    return ofSize ->
        new VerbsResources(
            device,
            buffer,
            VerbsResources.workerQueues(shapes, queues),
            new WorkRequestBuilder(
                scope,
                ofSize,
                region,
                target.address(),
                target.rkey(),
                inlineBytes,
                /* addressHandle= */ 0),
            ofSize
                .settings()
                .withEffectiveValues(Connection.Direct, inlineBytes, theirs.outstandingReads()),
            theirs.mtuBytes(),
            VerbsResources.RANDOM.nextLong());
  }
}
