package io.rdmabench.runner.engine;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.host.Port;
import io.rdmabench.crds.report.Problem.Cause;
import io.rdmabench.crds.run.Settings;
import io.rdmabench.crds.spec.Connection;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.Channel;
import io.rdmabench.runner.ffm.Buffer;
import io.rdmabench.runner.ffm.ConnectionManager;
import io.rdmabench.runner.ffm.Device;
import io.rdmabench.runner.ffm.ProtectionDomain;
import io.rdmabench.runner.ffm.QueuePair;
import io.rdmabench.runner.ffm.Region;
import io.rdmabench.runner.ffm.Scope;
import java.security.SecureRandom;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The native resources of one end, connected to the peer's. Its scope releases them. */
record Wiring(
    Device device,
    Buffer buffer,
    List<Lane> workerQueues,
    Requests requests,
    Settings effectiveSettings,
    int mtuBytes,
    long payloadSeed) {
  /**
   * 67 ms, as in perftest. A lab whose nodes are emulated, and so may stand still for longer,
   * raises it.
   */
  static final int ACK_TIMEOUT_EXPONENT = Integer.getInteger("rdmabench.ackTimeoutExponent", 14);

  /** What perftest sends inline in latency tests, on the cards that it knows. */
  private static final int DEFAULT_INLINE_BYTES = 220;

  private static final int MAX_RX_DEPTH = 512;
  private static final int MAX_RECEIVES_PER_WORKER = 16384;
  static final SecureRandom RANDOM = new SecureRandom();

  /**
   * What the peer needs in order to reach this end. The client's nonce seeds the payload, and is
   * the ticket for librdmacm.
   */
  record Offer(int lid, int maxOutstandingReads, long bufferAddress, int remoteKey, long nonce) {}

  static Wiring connect(Scope scope, Duty duty, Channel channel) {
    Settings settings = duty.settings();
    Device direct = Device.open(scope, duty.self().device());
    boolean managed = settings.connection() == Connection.RdmaCm || direct.queryDevice().iwarp();
    Device device = managed ? ConnectionManager.open(scope, duty.self().device()) : direct;
    requireActive(device, duty);
    ProtectionDomain domain = device.allocPd();
    Buffer buffer = Buffers.allocate(scope, duty);
    // A ping-pong of writes watches the last byte, which must then land last.
    boolean watchesLastByte = settings.pingPongs() && settings.operation() == Operation.Write;
    Region region = domain.regMr(buffer, settings.operation().isAtomic(), !watchesLastByte);

    var ours =
        new Offer(
            device.queryPort(duty.self().port()).lid(),
            device.queryDevice().maxOutstandingReads(),
            region.address(),
            region.rkey(),
            RANDOM.nextLong());
    Offer theirs = channel.exchange(ours, Offer.class);
    long nonce = (duty.client() ? ours : theirs).nonce();
    int outstandingReads =
        requireNonNullElse(
            settings.outstandingReads(),
            Math.min(ours.maxOutstandingReads(), theirs.maxOutstandingReads()));

    List<QueuePair.Shape> laneShapes = qpInitAttrs(device, domain, duty);
    List<QueuePair.Shape> shapes =
        IntStream.range(0, duty.workload().queuePairs())
            .mapToObj(i -> laneShapes.get(i % laneShapes.size()))
            .toList();
    var connector = new Connector(scope, device, domain, duty, channel, outstandingReads);
    List<Queue> queues =
        managed
            ? connector.connectWithRdmaCm(shapes, nonce)
            : connector.connectDirectly(shapes, theirs.lid());
    long addressHandle =
        settings.transport() == Transport.UD
            ? domain.createAh(connector.addressVector(theirs.lid()))
            : 0;
    List<Lane> lanes = workerQueues(laneShapes, queues);
    int inlineBytes = laneShapes.getFirst().inlineBytes();
    // iWARP is a byte stream, with no path MTU to ask for.
    int mtuBytes =
        managed && !device.queryDevice().iwarp()
            ? queues.getFirst().qp.queryMtuBytes()
            : duty.route().mtuBytes();
    return new Wiring(
        device,
        buffer,
        lanes,
        new Requests(
            scope,
            duty,
            region,
            theirs.bufferAddress(),
            theirs.remoteKey(),
            inlineBytes,
            addressHandle),
        settings.withEffectiveValues(
            managed ? Connection.RdmaCm : Connection.Direct, inlineBytes, outstandingReads),
        mtuBytes,
        nonce);
  }

  static double ackTimeoutMicros() {
    return 4.096 * (1L << ACK_TIMEOUT_EXPONENT);
  }

  static void requireActive(Device device, Duty duty) {
    Port.State state = device.queryPort(duty.self().port()).state();
    if (state != Port.State.Active) {
      throw new MeasurementException(
          Cause.PortDown,
          "The port is %s, not Active.".formatted(state),
          "Check its cable and its switch port, and the kernel log for a link flap.");
    }
  }

  /** Deals the queue pairs out to the lanes, in turn. */
  static List<Lane> workerQueues(List<QueuePair.Shape> shapes, List<Queue> queues) {
    return IntStream.range(0, shapes.size())
        .mapToObj(
            lane ->
                new Lane(
                    shapes.get(lane),
                    queues.stream().filter(queue -> queue.slot % shapes.size() == lane).toList()))
        .toList();
  }

  static List<QueuePair.Shape> qpInitAttrs(Device device, ProtectionDomain domain, Duty duty) {
    Settings settings = duty.settings();
    Device.Attributes limits = device.queryDevice();
    int queues = Math.ceilDiv(duty.workload().queuePairs(), settings.threads());
    int sendDepth = duty.postsSends() ? settings.txDepth() : 1;
    int receiveDepth =
        duty.postsReceives()
            ? Math.min(
                limits.maxQpWr(), Math.clamp(MAX_RECEIVES_PER_WORKER / queues, 4, MAX_RX_DEPTH))
            : 1;
    // After an error every request completes, signalled or not. Leave room for that where the
    // device has it.
    int signalled = queues * Math.ceilDiv(sendDepth, settings.signalEvery());
    int sendCompletions = Math.max(signalled, Math.min(queues * sendDepth, limits.maxCqe()));
    List<QueuePair.Shape> shapes =
        Stream.generate(
                () ->
                    new QueuePair.Shape(
                        settings.transport(),
                        device.createCq(sendCompletions, settings.completion()),
                        device.createCq(queues * receiveDepth, settings.completion()),
                        settings.sharedReceiveQueue() && duty.postsReceives()
                            ? domain.createSrq(queues * receiveDepth)
                            : null,
                        sendDepth,
                        receiveDepth,
                        0))
            .limit(settings.threads())
            .toList();
    int inlineBytes = inlineBytes(domain, shapes.getFirst(), duty);
    return shapes.stream().map(shape -> shape.withInline(inlineBytes)).toList();
  }

  private static int inlineBytes(ProtectionDomain domain, QueuePair.Shape shape, Duty duty) {
    Integer requested = duty.settings().inlineBytes();
    if (requested != null
        && requested > 0
        && !domain.supports(shape.withInline(requested))
        && domain.supports(shape)) {
      throw MeasurementException.setup(
          "The device cannot send %d bytes inline.".formatted(requested),
          "Lower inlineBytes, or leave it out.");
    } else if (requested != null) {
      return requested;
    }
    long bytes = duty.workload().messageSizeBytes();
    // The CPU copies what goes inline, and it cannot read a GPU's memory.
    return duty.settings().pingPongs()
            && !duty.settings().memory().usesGpu()
            && bytes <= DEFAULT_INLINE_BYTES
            && domain.supports(shape.withInline((int) bytes))
        ? (int) bytes
        : 0;
  }
}
