package io.rdmabench.runner.engine.setup;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonTypeName;
import io.rdmabench.crds.spec.Connection;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.verbs.ConnectionManager;
import io.rdmabench.runner.ffm.verbs.MemoryRegion;
import io.rdmabench.runner.ffm.verbs.MessageBuffer;
import io.rdmabench.runner.ffm.verbs.ProtectionDomain;
import io.rdmabench.runner.ffm.verbs.QueuePair;
import io.rdmabench.runner.ffm.verbs.VerbsDevice;
import java.security.SecureRandom;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The native resources of one end, connected to the peer's. Its scope releases them. */
public record VerbsResources(
    VerbsDevice device,
    MessageBuffer buffer,
    List<WorkerQueues> workerQueues,
    WorkRequestBuilder builder,
    Settings effectiveSettings,
    int mtuBytes,
    long payloadSeed) {
  /**
   * 67 ms, as in perftest. A lab whose nodes are emulated, and so may stand still for longer,
   * raises it.
   */
  public static final int ACK_TIMEOUT_EXPONENT =
      Integer.getInteger("rdmabench.ackTimeoutExponent", 14);

  /** What perftest sends inline in latency tests, on the cards that it knows. */
  private static final int DEFAULT_INLINE_BYTES = 220;

  private static final int MAX_RX_DEPTH = 512;
  private static final int MAX_RECEIVES_PER_WORKER = 16384;
  public static final SecureRandom RANDOM = new SecureRandom();

  /**
   * What the peer needs in order to reach this end. The client's nonce seeds the payload, and is
   * the ticket for librdmacm.
   */
  @JsonTypeName("Offer")
  record EndpointInfo(
      int lid, int maxOutstandingReads, long bufferAddress, int remoteKey, long nonce) {}

  public static VerbsResources connect(
      NativeScope scope, EndpointTask task, ControlChannel channel) {
    Settings settings = task.settings();
    VerbsDevice direct = VerbsDevice.open(scope, task.self().device());
    boolean managed = settings.connection() == Connection.RdmaCm || direct.queryDevice().iwarp();
    VerbsDevice device = managed ? ConnectionManager.open(scope, task.self().device()) : direct;
    requireActive(device, task);
    ProtectionDomain domain = device.allocPd();
    MessageBuffer buffer = BufferAllocator.allocate(scope, task);
    // A ping-pong of writes watches the last byte, which must then land last.
    boolean watchesLastByte = settings.pingPongs() && settings.operation() == Operation.Write;
    MemoryRegion region = domain.regMr(buffer, settings.operation().isAtomic(), !watchesLastByte);

    var ours =
        new EndpointInfo(
            device.queryPort(task.self().port()).lid(),
            device.queryDevice().maxOutstandingReads(),
            region.address(),
            region.rkey(),
            RANDOM.nextLong());
    EndpointInfo theirs = channel.exchange(ours, EndpointInfo.class);
    long nonce = (task.client() ? ours : theirs).nonce();
    int outstandingReads =
        requireNonNullElse(
            settings.outstandingReads(),
            Math.min(ours.maxOutstandingReads(), theirs.maxOutstandingReads()));

    List<QueuePair.QpInitAttr> laneShapes = qpInitAttrs(device, domain, task);
    List<QueuePair.QpInitAttr> shapes =
        IntStream.range(0, task.workload().queuePairs())
            .mapToObj(i -> laneShapes.get(i % laneShapes.size()))
            .toList();
    var connector = new QpConnector(scope, device, domain, task, channel, outstandingReads);
    List<ConnectedQp> queues =
        managed
            ? connector.connectWithRdmaCm(shapes, nonce)
            : connector.connectDirectly(shapes, theirs.lid());
    long addressHandle =
        settings.transport() == Transport.UD
            ? domain.createAh(connector.addressVector(theirs.lid()))
            : 0;
    List<WorkerQueues> lanes = workerQueues(laneShapes, queues);
    int inlineBytes = laneShapes.getFirst().inlineBytes();
    // iWARP is a byte stream, with no path MTU to ask for.
    int mtuBytes =
        managed && !device.queryDevice().iwarp()
            ? queues.getFirst().qp.queryMtuBytes()
            : task.route().mtuBytes();
    return new VerbsResources(
        device,
        buffer,
        lanes,
        new WorkRequestBuilder(
            scope,
            task,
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

  public static double ackTimeoutMicros() {
    return 4.096 * (1L << ACK_TIMEOUT_EXPONENT);
  }

  public static void requireActive(VerbsDevice device, EndpointTask task) {
    Port.State state = device.queryPort(task.self().port()).state();
    if (state != Port.State.Active) {
      throw new MeasurementException(
          Cause.PortDown,
          "The port is %s, not Active.".formatted(state),
          "Check its cable and its switch port, and the kernel log for a link flap.");
    }
  }

  /** Deals the queue pairs out to the lanes, in turn. */
  public static List<WorkerQueues> workerQueues(
      List<QueuePair.QpInitAttr> shapes, List<ConnectedQp> queues) {
    return IntStream.range(0, shapes.size())
        .mapToObj(
            worker ->
                new WorkerQueues(
                    shapes.get(worker),
                    queues.stream()
                        .filter(connected -> connected.slot % shapes.size() == worker)
                        .toList()))
        .toList();
  }

  public static List<QueuePair.QpInitAttr> qpInitAttrs(
      VerbsDevice device, ProtectionDomain domain, EndpointTask task) {
    Settings settings = task.settings();
    VerbsDevice.DeviceAttr limits = device.queryDevice();
    int queues = Math.ceilDiv(task.workload().queuePairs(), settings.threads());
    int sendDepth = task.postsSends() ? settings.txDepth() : 1;
    int receiveDepth =
        task.postsReceives()
            ? Math.min(
                limits.maxQpWr(), Math.clamp(MAX_RECEIVES_PER_WORKER / queues, 4, MAX_RX_DEPTH))
            : 1;
    // After an error every request completes, signalled or not. Leave room for that where the
    // device has it.
    int signaled = queues * Math.ceilDiv(sendDepth, settings.signalEvery());
    int sendCompletions = Math.max(signaled, Math.min(queues * sendDepth, limits.maxCqe()));
    List<QueuePair.QpInitAttr> shapes =
        Stream.generate(
                () ->
                    new QueuePair.QpInitAttr(
                        settings.transport(),
                        device.createCq(sendCompletions, settings.completion()),
                        device.createCq(queues * receiveDepth, settings.completion()),
                        settings.sharedReceiveQueue() && task.postsReceives()
                            ? domain.createSrq(queues * receiveDepth)
                            : null,
                        sendDepth,
                        receiveDepth,
                        0))
            .limit(settings.threads())
            .toList();
    int inlineBytes = inlineBytes(domain, shapes.getFirst(), task);
    return shapes.stream().map(shape -> shape.withInline(inlineBytes)).toList();
  }

  private static int inlineBytes(
      ProtectionDomain domain, QueuePair.QpInitAttr shape, EndpointTask task) {
    Integer requested = task.settings().inlineBytes();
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
    long bytes = task.workload().messageSizeBytes();
    // The CPU copies what goes inline, and it cannot read a GPU's memory.
    return task.settings().pingPongs()
            && !task.settings().memory().usesGpu()
            && bytes <= DEFAULT_INLINE_BYTES
            && domain.supports(shape.withInline((int) bytes))
        ? (int) bytes
        : 0;
  }
}
