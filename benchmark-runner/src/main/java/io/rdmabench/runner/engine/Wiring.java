package io.rdmabench.runner.engine;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.host.Gid;
import io.rdmabench.crds.host.Port;
import io.rdmabench.crds.report.Problem.Cause;
import io.rdmabench.crds.run.Endpoint;
import io.rdmabench.crds.run.Settings;
import io.rdmabench.crds.run.Workload;
import io.rdmabench.crds.spec.Connection;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.Channel;
import io.rdmabench.runner.ffm.AddressVector;
import io.rdmabench.runner.ffm.Buffer;
import io.rdmabench.runner.ffm.ConnectionManager;
import io.rdmabench.runner.ffm.Device;
import io.rdmabench.runner.ffm.HostBuffer;
import io.rdmabench.runner.ffm.ProtectionDomain;
import io.rdmabench.runner.ffm.QueuePair;
import io.rdmabench.runner.ffm.Region;
import io.rdmabench.runner.ffm.Scope;
import io.rdmabench.runner.host.ProcessLimits;
import io.rdmabench.runner.host.SystemFiles;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The native resources of one end, connected to the peer's. Its scope releases them. */
record Wiring(
    Device device,
    Buffer buffer,
    List<Lane> lanes,
    Requests requests,
    Settings inForce,
    int mtuBytes,
    long payloadSeed) {
  /**
   * 67 ms, as in perftest. A lab whose nodes are emulated, and so may stand still for longer,
   * raises it.
   */
  static final int ACK_TIMEOUT_EXPONENT = Integer.getInteger("rdmabench.ackTimeoutExponent", 14);

  /** What perftest sends inline in latency tests, on the cards that it knows. */
  private static final int DEFAULT_INLINE_BYTES = 220;

  private static final int RECEIVES_PER_QUEUE = 512;
  private static final int RECEIVES_PER_LANE = 16384;
  private static final int PACKET_NUMBERS = 1 << 24;
  private static final SecureRandom RANDOM = new SecureRandom();

  /**
   * What the peer needs in order to reach this end. The client's nonce seeds the payload, and is
   * the ticket for librdmacm.
   */
  record Offer(int lid, int maxOutstandingReads, long bufferAddress, int remoteKey, long nonce) {}

  record Numbers(int firstPacket, List<Integer> queuePairs) {}

  record Listening(int port) {}

  static Wiring connect(Scope scope, Duty duty, Channel channel) {
    Settings settings = duty.settings();
    Device direct = Device.open(scope, duty.self().device());
    boolean managed = settings.connection() == Connection.RdmaCm || direct.attributes().iwarp();
    Device device = managed ? ConnectionManager.open(scope, duty.self().device()) : direct;
    requireActive(device, duty);
    ProtectionDomain domain = device.protectionDomain();
    Buffer buffer = allocate(scope, duty.workload());
    // A ping-pong of writes watches the last byte, which must then land last.
    boolean watchesLastByte = settings.pingPongs() && settings.operation() == Operation.Write;
    Region region = domain.register(buffer, settings.operation().isAtomic(), !watchesLastByte);

    var ours =
        new Offer(
            device.port(duty.self().port()).lid(),
            device.attributes().maxOutstandingReads(),
            region.address(),
            region.remoteKey(),
            RANDOM.nextLong());
    Offer theirs = channel.swap(ours, Offer.class);
    long nonce = (duty.client() ? ours : theirs).nonce();
    int outstandingReads =
        requireNonNullElse(
            settings.outstandingReads(),
            Math.min(ours.maxOutstandingReads(), theirs.maxOutstandingReads()));

    List<QueuePair.Shape> laneShapes = laneShapes(device, domain, duty);
    List<QueuePair.Shape> shapes =
        IntStream.range(0, duty.workload().queuePairs())
            .mapToObj(i -> laneShapes.get(i % laneShapes.size()))
            .toList();
    long addressHandle = 0;
    List<Queue> queues;
    if (managed) {
      var terms =
          new ConnectionManager.Terms(
              InetAddress.ofLiteral(requireNonNull(duty.self().address())),
              nonce,
              outstandingReads,
              duty.route().dscp(),
              ACK_TIMEOUT_EXPONENT);
      queues =
          connectManaged(
              new ConnectionManager(scope, domain, terms, channel::check), shapes, duty, channel);
    } else {
      var destination =
          new AddressVector(
              duty.self().port(),
              gidIndex(device, duty.self()),
              duty.peer().gid(),
              theirs.lid(),
              duty.route().serviceLevel(),
              duty.route().dscp());
      var terms =
          new QueuePair.Terms(
              settings.transport(),
              destination,
              duty.route().mtuBytes(),
              partitionIndex(device, duty),
              outstandingReads,
              settings.operation().isAtomic(),
              ACK_TIMEOUT_EXPONENT);
      queues = connectDirectly(shapes.stream().map(domain::queuePair).toList(), terms, channel);
      addressHandle = settings.transport() == Transport.UD ? domain.addressHandle(destination) : 0;
    }

    List<Lane> lanes =
        IntStream.range(0, laneShapes.size())
            .mapToObj(
                lane ->
                    new Lane(
                        laneShapes.get(lane),
                        queues.stream()
                            .filter(queue -> queue.slot % laneShapes.size() == lane)
                            .toList()))
            .toList();
    int inlineBytes = laneShapes.getFirst().inlineBytes();
    // iWARP is a byte stream, with no path MTU to ask for.
    int mtuBytes =
        managed && !device.attributes().iwarp()
            ? queues.getFirst().pair.mtuBytes()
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
        settings.inForce(
            managed ? Connection.RdmaCm : Connection.Direct, inlineBytes, outstandingReads),
        mtuBytes,
        nonce);
  }

  static double ackTimeoutMicros() {
    return 4.096 * (1L << ACK_TIMEOUT_EXPONENT);
  }

  static void requireActive(Device device, Duty duty) {
    Port.State state = device.port(duty.self().port()).state();
    if (state != Port.State.Active) {
      throw new MeasurementException(
          Cause.PortDown,
          "The port is %s, not Active.".formatted(state),
          "Check its cable and its switch port, and the kernel log for a link flap.");
    }
  }

  private static Buffer allocate(Scope scope, Workload workload) {
    boolean hugePages = workload.settings().memory().usesHugePages();
    long available = new ProcessLimits(SystemFiles.LIVE).availableBytes().orElse(Long.MAX_VALUE);
    if (!hugePages && workload.bufferBytes() > available) {
      throw MeasurementException.setup(
          "The buffers need %d MiB, and only %d MiB of memory is free."
              .formatted(workload.bufferBytes() / Sizes.MIB, available / Sizes.MIB),
          "Use smaller messages, or fewer queue pairs or transfers in a batch, or raise the"
              + " runner's memory limit.");
    }
    return HostBuffer.allocate(scope, workload.bufferBytes(), hugePages);
  }

  private static List<QueuePair.Shape> laneShapes(
      Device device, ProtectionDomain domain, Duty duty) {
    Settings settings = duty.settings();
    Device.Attributes limits = device.attributes();
    int queues = Math.ceilDiv(duty.workload().queuePairs(), settings.threads());
    int sendDepth = duty.posts() ? settings.txDepth() : 1;
    int receiveDepth =
        duty.takesReceives()
            ? Math.min(
                limits.maxQueueDepth(),
                Math.clamp(RECEIVES_PER_LANE / queues, 4, RECEIVES_PER_QUEUE))
            : 1;
    // After an error every request completes, signalled or not. Leave room for that where the
    // device has it.
    int signalled = queues * Math.ceilDiv(sendDepth, settings.signalEvery());
    int sendCompletions =
        Math.max(signalled, Math.min(queues * sendDepth, limits.maxCompletions()));
    List<QueuePair.Shape> shapes =
        Stream.generate(
                () ->
                    new QueuePair.Shape(
                        settings.transport(),
                        device.completionQueue(sendCompletions, settings.completion()),
                        device.completionQueue(queues * receiveDepth, settings.completion()),
                        settings.sharedReceiveQueue() && duty.takesReceives()
                            ? domain.sharedReceiveQueue(queues * receiveDepth)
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
        && !domain.offers(shape.withInline(requested))
        && domain.offers(shape)) {
      throw MeasurementException.setup(
          "The device cannot send %d bytes inline.".formatted(requested),
          "Lower inlineBytes, or leave it out.");
    } else if (requested != null) {
      return requested;
    }
    long bytes = duty.workload().messageSizeBytes();
    return duty.settings().pingPongs()
            && bytes <= DEFAULT_INLINE_BYTES
            && domain.offers(shape.withInline((int) bytes))
        ? (int) bytes
        : 0;
  }

  private static List<Queue> connectDirectly(
      List<QueuePair> pairs, QueuePair.Terms terms, Channel channel) {
    // A random start keeps stray packets of an earlier connection from being taken for ours.
    var ours =
        new Numbers(RANDOM.nextInt(PACKET_NUMBERS), pairs.stream().map(QueuePair::number).toList());
    Numbers theirs = channel.swap(ours, Numbers.class);
    return IntStream.range(0, pairs.size())
        .mapToObj(
            i -> {
              pairs
                  .get(i)
                  .connect(
                      terms,
                      ours.firstPacket(),
                      new QueuePair.End(theirs.queuePairs().get(i), theirs.firstPacket()));
              return new Queue(pairs.get(i), i, theirs.queuePairs().get(i));
            })
        .toList();
  }

  private static List<Queue> connectManaged(
      ConnectionManager manager, List<QueuePair.Shape> shapes, Duty duty, Channel channel) {
    List<QueuePair> pairs;
    if (duty.client()) {
      int port = channel.receive(Listening.class).port();
      pairs =
          shapes.stream()
              .map(
                  shape ->
                      manager.connect(
                          InetAddress.ofLiteral(requireNonNull(duty.peer().address())),
                          port,
                          shape))
              .toList();
    } else {
      channel.send(new Listening(manager.listen()));
      pairs = manager.accept(shapes);
    }
    return IntStream.range(0, pairs.size()).mapToObj(i -> new Queue(pairs.get(i), i, 0)).toList();
  }

  /** Slots move when addresses come and go, so the planned GID is looked up again by its value. */
  private static int gidIndex(Device device, Endpoint self) {
    Gid planned = self.gid();
    if (planned == null) {
      return 0;
    }
    return device.gids(self.port()).stream()
        .map(Device.GidSlot::gid)
        .filter(gid -> gid.type() == planned.type() && gid.value().equals(planned.value()))
        .min(comparingInt(gid -> Math.abs(gid.index() - planned.index())))
        .map(Gid::index)
        .orElseThrow(
            () ->
                MeasurementException.setup(
                    "The GID %s is no longer in the port's table.".formatted(planned.value()),
                    "Its address was removed during the run. Run again."));
  }

  private static int partitionIndex(Device device, Duty duty) {
    Integer wanted = duty.route().partitionKey();
    return wanted == null
        ? 0
        : Port.partitionIndex(device.partitionKeys(duty.self().port()), wanted)
            .orElseThrow(
                () ->
                    MeasurementException.setup(
                        "The partition 0x%04x is no longer in the port's table.".formatted(wanted),
                        "Check the subnet manager's partitions."));
  }
}
