package io.rdmabench.runner.ffm.verbs;

import io.rdmabench.crds.units.Times;
import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.Errno;
import io.rdmabench.runner.ffm.Libc;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.linux.InetSockets;
import io.rdmabench.runner.ffm.verbs.QueuePair.QpInitAttr;
import io.rdmabench.runner.ffm.verbs.RdmaCm.RdmaCmEvent;
import io.rdmabench.runner.ffm.verbs.RdmaCm.RdmaCmId;
import io.rdmabench.runner.ffm.verbs.RdmaCm.RdmaConnParam;
import io.rdmabench.runner.ffm.verbs.RdmaCm.RdmaEventChannel;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvContext;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Connects RC queue pairs through librdmacm (perftest's -R): one end listens, and the other
 * connects them one by one.
 */
public final class ConnectionManager {
  private static final int RESOLVE_MILLIS = 5000;
  private static final Duration EVENT_TIMEOUT = Duration.ofSeconds(20);
  private static final int BACKLOG = 8;

  private final NativeScope scope;
  private final ProtectionDomain pd;
  private final CmOptions options;
  private final Runnable abortCheck;
  private final long channel;
  private final Libc.Poller poller;

  /**
   * The connection settings that both ends have agreed on.
   *
   * @param nonce sent as private data, to prove that a request comes from the authenticated peer
   */
  public record CmOptions(
      InetAddress localAddress,
      long nonce,
      int outstandingReads,
      int dscp,
      int ackTimeoutExponent) {}

  private record CmEvent(int type, int status, long id, long nonce) {}

  /**
   * Creates an event channel. The protection domain must belong to a device from {@link #open}.
   * Every wait runs the abort check, which throws to end it.
   */
  public ConnectionManager(
      NativeScope scope, ProtectionDomain pd, CmOptions options, Runnable abortCheck) {
    this.scope = scope;
    this.pd = pd;
    this.options = options;
    this.abortCheck = abortCheck;
    channel =
        scope.create(RdmaCm.LIBRARY, "rdma_destroy_event_channel", "rdma_create_event_channel");
    poller = new Libc.Poller(scope, RdmaEventChannel.FD.getInt(channel));
  }

  /** Returns librdmacm's own context of the device, since its connections work with no other. */
  public static VerbsDevice open(NativeScope scope, String name) {
    return VerbsDevice.pointersAt(
            scope.create(RdmaCm.LIBRARY, "rdma_free_devices", "rdma_get_devices", 0))
        .stream()
        .filter(context -> VerbsDevice.nameOf(IbvContext.DEVICE.get(context)).equals(name))
        .findFirst()
        .map(context -> new VerbsDevice(scope, context))
        .orElseThrow(() -> VerbsDevice.notFound(name));
  }

  /** Starts to listen, and returns the port. */
  public int listen() {
    long id = createId();
    RdmaCm.LIBRARY.callChecked("rdma_bind_addr", id, socketAddress(options.localAddress(), 0));
    RdmaCm.LIBRARY.callChecked("rdma_listen", id, BACKLOG);
    return Short.toUnsignedInt(
        Short.reverseBytes((short) RdmaCm.LIBRARY.call("rdma_get_src_port", id)));
  }

  /**
   * Accepts one connection for each queue pair. A connect request may arrive before the previous
   * connection's ESTABLISHED event.
   */
  public List<QueuePair> accept(List<QpInitAttr> initAttrs) {
    var queuePairs = new ArrayList<QueuePair>();
    for (int established = 0; established < initAttrs.size(); ) {
      CmEvent event = nextEvent();
      if (event.type() == RdmaCm.RDMA_CM_EVENT_ESTABLISHED) {
        established++;
      } else if (event.type() != RdmaCm.RDMA_CM_EVENT_CONNECT_REQUEST) {
        throw failure(event);
      } else if (event.nonce() == options.nonce() && queuePairs.size() < initAttrs.size()) {
        destroyOnClose(event.id());
        queuePairs.add(createQp(event.id(), initAttrs.get(queuePairs.size())));
        RdmaCm.LIBRARY.callChecked("rdma_accept", event.id(), connParam());
      } else {
        RdmaCm.LIBRARY.call("rdma_reject", event.id(), 0, 0);
        RdmaCm.LIBRARY.call("rdma_destroy_id", event.id());
      }
    }
    return queuePairs;
  }

  public QueuePair connect(InetAddress remote, int port, QpInitAttr initAttr) {
    long id = createId();
    RdmaCm.LIBRARY.callChecked(
        "rdma_resolve_addr",
        id,
        socketAddress(options.localAddress(), 0),
        socketAddress(remote, port),
        RESOLVE_MILLIS);
    expect(RdmaCm.RDMA_CM_EVENT_ADDR_RESOLVED);
    RdmaCm.LIBRARY.callChecked("rdma_resolve_route", id, RESOLVE_MILLIS);
    expect(RdmaCm.RDMA_CM_EVENT_ROUTE_RESOLVED);
    QueuePair queuePair = createQp(id, initAttr);
    RdmaCm.LIBRARY.callChecked("rdma_connect", id, connParam());
    expect(RdmaCm.RDMA_CM_EVENT_ESTABLISHED);
    return queuePair;
  }

  private long createId() {
    long result = scope.allocate(Long.BYTES);
    RdmaCm.LIBRARY.callChecked("rdma_create_id", channel, result, 0, RdmaCm.RDMA_PS_TCP);
    long id = NativeMemory.pointerAt(result);
    destroyOnClose(id);
    if (options.dscp() != 0) {
      setOption(id, RdmaCm.RDMA_OPTION_ID_TOS, AddressVector.trafficClass(options.dscp()));
    }
    return id;
  }

  private void destroyOnClose(long id) {
    scope.onClose(() -> RdmaCm.LIBRARY.call("rdma_destroy_id", id));
  }

  private QueuePair createQp(long id, QpInitAttr initAttr) {
    if (RdmaCmId.VERBS.get(id) != pd.context()) {
      throw MeasurementException.setup(
          "The kernel sends from %s through %s, which is not the device under test."
              .formatted(
                  options.localAddress().getHostAddress(),
                  VerbsDevice.nameOf(IbvContext.DEVICE.get(RdmaCmId.VERBS.get(id)))),
          "Give each port an address and a route of its own, or use connection: Direct.");
    }
    setOption(id, RdmaCm.RDMA_OPTION_ID_ACK_TIMEOUT, options.ackTimeoutExponent());
    long queuePair =
        pd.createQpWith(
            () -> {
              RdmaCm.LIBRARY.callChecked(
                  "rdma_create_qp", id, pd.pointerFor(initAttr), initAttr.toNative(scope));
              return RdmaCmId.QP.get(id);
            });
    scope.onClose(
        () -> {
          RdmaCm.LIBRARY.call("rdma_disconnect", id);
          RdmaCm.LIBRARY.call("rdma_destroy_qp", id);
        });
    return new QueuePair(scope, queuePair);
  }

  private void setOption(long id, int option, int value) {
    long address = scope.allocate(Byte.BYTES);
    NativeMemory.setByteRelease(address, (byte) value);
    RdmaCm.LIBRARY.callChecked(
        "rdma_set_option", id, RdmaCm.RDMA_OPTION_ID, option, address, Byte.BYTES);
  }

  private long connParam() {
    long nonce = scope.allocate(Long.BYTES);
    NativeMemory.setLong(nonce, options.nonce());
    long parameters = scope.allocate(RdmaConnParam.BYTES);
    RdmaConnParam.PRIVATE_DATA.set(parameters, nonce);
    RdmaConnParam.PRIVATE_DATA_LEN.set(parameters, Long.BYTES);
    RdmaConnParam.RESPONDER_RESOURCES.set(parameters, options.outstandingReads());
    RdmaConnParam.INITIATOR_DEPTH.set(parameters, options.outstandingReads());
    RdmaConnParam.RETRY_COUNT.set(parameters, QueuePair.RETRY_COUNT);
    RdmaConnParam.RNR_RETRY_COUNT.set(parameters, QueuePair.RETRY_COUNT);
    return parameters;
  }

  private long socketAddress(InetAddress address, int port) {
    return InetSockets.sockaddr(scope, new InetSocketAddress(address, port), /* flowLabel= */ 0);
  }

  private void expect(int type) {
    CmEvent event = nextEvent();
    if (event.type() != type) {
      throw failure(event);
    }
  }

  private CmEvent nextEvent() {
    long deadline = System.nanoTime() + EVENT_TIMEOUT.toNanos();
    while (!poller.awaitReadable()) {
      abortCheck.run();
      if (System.nanoTime() - deadline > 0) {
        throw unreachable(
            "The RDMA connection manager heard nothing from the peer for %s."
                .formatted(Times.format(EVENT_TIMEOUT)));
      }
    }
    long result = scope.allocate(Long.BYTES);
    RdmaCm.LIBRARY.callChecked("rdma_get_cm_event", channel, result);
    long raw = NativeMemory.pointerAt(result);
    boolean hasNonce = RdmaCmEvent.PRIVATE_DATA_LEN.get(raw) >= Long.BYTES;
    var event =
        new CmEvent(
            RdmaCmEvent.EVENT.getInt(raw),
            RdmaCmEvent.STATUS.getInt(raw),
            RdmaCmEvent.ID.get(raw),
            hasNonce ? NativeMemory.pointerAt(RdmaCmEvent.PRIVATE_DATA.get(raw)) : 0);
    RdmaCm.LIBRARY.callChecked("rdma_ack_cm_event", raw);
    return event;
  }

  private static MeasurementException failure(CmEvent event) {
    String message =
        "The RDMA connection manager reported %s: %s."
            .formatted(
                NativeMemory.stringAt(RdmaCm.LIBRARY.call("rdma_event_str", event.type())),
                event.status() < 0 ? Errno.describe(-event.status()) : "status " + event.status());
    return switch (event.type()) {
      case RdmaCm.RDMA_CM_EVENT_ADDR_ERROR,
          RdmaCm.RDMA_CM_EVENT_ROUTE_ERROR,
          RdmaCm.RDMA_CM_EVENT_UNREACHABLE ->
          unreachable(message);
      default ->
          MeasurementException.setup(
              message,
              "Check that the peer's address belongs to its RDMA port, that no firewall rejects the"
                  + " connection, and that both ports use one RoCE version.");
    };
  }

  private static MeasurementException unreachable(String message) {
    return new MeasurementException(
        Cause.Unreachable,
        message,
        "Check that the two ports' addresses can ping each other. On RoCE, UDP port 4791 must be"
            + " let through. On iWARP, TCP must be let through. On InfiniBand, the subnet manager"
            + " must answer path queries.");
  }
}
