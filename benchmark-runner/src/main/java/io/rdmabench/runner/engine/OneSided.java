package io.rdmabench.runner.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.host.Gid;
import io.rdmabench.crds.report.Conditions;
import io.rdmabench.crds.report.Measurement;
import io.rdmabench.crds.spec.Connection;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.Buffer;
import io.rdmabench.runner.ffm.Device;
import io.rdmabench.runner.ffm.ProtectionDomain;
import io.rdmabench.runner.ffm.QueuePair;
import io.rdmabench.runner.ffm.Region;
import io.rdmabench.runner.ffm.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Measures writes or reads against a target that runs none of our code, and only lends its memory.
 * One connection serves every size, and any retest.
 */
public final class OneSided implements AutoCloseable {
  private final HomeThread thread = new HomeThread();
  private final Scope scope = thread.call(Scope::new);
  private @Nullable Function<Duty, Wiring> wiringFor;
  private @Nullable Integer numaNode;
  private List<Driver> lastDrivers = List.of();
  private final List<Queue> queues = new ArrayList<>();

  /**
   * What one end tells the other in order to connect.
   *
   * @param gid absent within one InfiniBand subnet
   */
  public record Offer(
      int lid,
      @Nullable Gid gid,
      int mtuBytes,
      int outstandingReads,
      List<QueuePair.End> queuePairs) {}

  /**
   * The target's offer, with the MTU and the reads that both can do, and the memory that it lends.
   */
  public record Target(Offer connection, long address, int rkey) {}

  /**
   * Call it once, with the duty of the largest size. The meeting trades our offer for the target's.
   */
  public void connect(Duty duty, Function<Offer, Target> meeting) {
    wiringFor =
        thread.call(
            () -> {
              numaNode = HomeThread.bindToNumaNode(duty);
              return createResources(duty, meeting);
            });
  }

  /** The check throws to end the measurement early. */
  public Measurement measure(Duty duty, Runnable abortCheck) {
    return thread.call(
        () -> {
          Wiring wiring = requireNonNull(wiringFor).apply(duty);
          var watch = new Watch(duty.self());

          try (var crew = new Crew(duty, wiring, abortCheck, _ -> {})) {
            lastDrivers = crew.initiators();
            return Measurements.build(duty, run(duty, wiring, crew, watch), null);
          } catch (MeasurementException e) {
            throw Side.withPortState(e, wiring, duty).withObservations(watch.observations(), null);
          }
        });
  }

  /** Whether the target took any message of the last measurement. */
  public boolean hasCompletedAny() {
    return lastDrivers.stream().anyMatch(Driver::hasCompletedAny);
  }

  @Override
  public void close() {
    try (thread) {
      thread.execute(scope::close);
    }
  }

  private SideResult run(Duty duty, Wiring wiring, Crew crew, Watch watch) {
    new Payload(wiring.buffer(), duty, wiring.payloadSeed()).fillSources();
    List<Conditions.WarmUp> warmUps = crew.warmUp();
    watch.beforeTimedPass();
    crew.runTimedPass();
    watch.afterTimedPass();
    return new SideResult(
        Laps.messageRateOfRunners(crew.initiators(), queues.size()),
        null,
        Laps.roundTrips(crew.initiators()),
        wiring.effectiveSettings(),
        wiring.mtuBytes(),
        Side.conditions(duty, wiring.buffer(), crew, numaNode, warmUps, watch));
  }

  private Function<Duty, Wiring> createResources(Duty duty, Function<Offer, Target> meeting) {
    Device device = Device.open(scope, duty.self().device());
    if (device.queryDevice().iwarp()) {
      throw MeasurementException.setup(
          "iWARP connects only through librdmacm, which needs rdmabench on both ends.",
          "Run rdmabench serve on the peer.");
    }
    Wiring.requireActive(device, duty);
    ProtectionDomain domain = device.allocPd();
    Buffer buffer = Buffers.allocate(scope, duty);
    Region region = domain.regMr(buffer, /* atomics= */ false, /* relaxedOrdering= */ true);
    List<QueuePair.Shape> shapes = Wiring.qpInitAttrs(device, domain, duty);
    List<QueuePair> pairs =
        IntStream.range(0, duty.workload().queuePairs())
            .mapToObj(i -> domain.createQp(shapes.get(i % shapes.size())))
            .toList();
    int firstPacket = Wiring.RANDOM.nextInt(Connector.PSN_RANGE);
    Target target =
        meeting.apply(
            new Offer(
                device.queryPort(duty.self().port()).lid(),
                duty.self().gid(),
                duty.route().mtuBytes(),
                requireNonNullElse(
                    duty.settings().outstandingReads(), device.queryDevice().maxOutstandingReads()),
                pairs.stream().map(pair -> new QueuePair.End(pair.qpNum(), firstPacket)).toList()));

    Offer theirs = target.connection();
    var terms =
        new QueuePair.Terms(
            Transport.RC,
            Connector.addressVector(device, duty, theirs.gid(), theirs.lid()),
            theirs.mtuBytes(),
            Connector.pkeyIndex(device, duty),
            theirs.outstandingReads(),
            /* atomics= */ false,
            Wiring.ACK_TIMEOUT_EXPONENT);

    for (int i = 0; i < pairs.size(); i++) {
      QueuePair.End remote = theirs.queuePairs().get(i);
      pairs.get(i).connect(terms, firstPacket, remote);
      queues.add(new Queue(pairs.get(i), i, remote.qpNum()));
    }
    int inlineBytes = shapes.getFirst().inlineBytes();
    return ofSize ->
        new Wiring(
            device,
            buffer,
            Wiring.workerQueues(shapes, queues),
            new Requests(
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
            Wiring.RANDOM.nextLong());
  }
}
