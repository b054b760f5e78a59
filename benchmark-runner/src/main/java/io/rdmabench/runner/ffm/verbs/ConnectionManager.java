package io.rdmabench.runner.ffm.verbs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.rdmabench.crds.units.Times;
import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.Errno;
import io.rdmabench.runner.ffm.Libc;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.verbs.RdmaCm.RdmaConnParam;
import io.rdmabench.runner.ffm.verbs.RdmaCm.SockaddrIn;
import io.rdmabench.runner.ffm.verbs.RdmaCm.SockaddrIn6;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvContext;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Connects RC queue pairs through librdmacm: one end listens, and the other connects them one by
 * one.
 */
public final class ConnectionManager {
  private static final int RESOLVE_MILLIS = 5000;
  private static final Duration EVENT_TIMEOUT = Duration.ofSeconds(20);
  private static final int BACKLOG = 8;

  private final NativeScope scope;
  private final ProtectionDomain domain;
  private final CmOptions terms;
  private final Runnable abortCheck;
  private final long channel;
  private final Libc.Poller poller;

  /**
   * What both ends have agreed on.
   *
   * @param nonce proves that a connection request comes from the peer that we met over TCP
   */
  public record CmOptions(
      InetAddress localAddress,
      long nonce,
      int outstandingReads,
      int dscp,
      int ackTimeoutExponent) {}

  private record CmEvent(int type, int status, long id, long nonce) {}

  /**
   * The domain must be of a device from {@link #open}. Every wait runs the check, which throws to
   * end it.
   */
  public ConnectionManager(
      NativeScope scope, ProtectionDomain domain, CmOptions terms, Runnable abortCheck) {
    this.scope = scope;
    this.domain = domain;
    this.terms = terms;
    this.abortCheck = abortCheck;
    channel =
        scope.create(RdmaCm.LIBRARY, "rdma_destroy_event_channel", "rdma_create_event_channel");
    poller = new Libc.Poller(scope, RdmaCm.RdmaEventChannel.FD.getInt(channel));
  }

  /** The device as librdmacm has opened it; its connections work with no other context. */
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
    RdmaCm.LIBRARY.callChecked("rdma_bind_addr", id, socketAddress(terms.localAddress(), 0));
    RdmaCm.LIBRARY.callChecked("rdma_listen", id, BACKLOG);
    return Short.toUnsignedInt(
        Short.reverseBytes((short) RdmaCm.LIBRARY.call("rdma_get_src_port", id)));
  }

  /**
   * Accepts one connection for each shape. A request may overtake the news that the one before is
   * established.
   */
  public List<QueuePair> accept(List<QueuePair.QpInitAttr> shapes) {
    var queuePairs = new ArrayList<QueuePair>();
    for (int established = 0; established < shapes.size(); ) {
      CmEvent event = nextEvent();
      if (event.type() == RdmaCm.RDMA_CM_EVENT_ESTABLISHED) {
        established++;
      } else if (event.type() != RdmaCm.RDMA_CM_EVENT_CONNECT_REQUEST) {
        throw failure(event);
      } else if (event.nonce() == terms.nonce() && queuePairs.size() < shapes.size()) {
        destroyOnClose(event.id());
        queuePairs.add(createQp(event.id(), shapes.get(queuePairs.size())));
        RdmaCm.LIBRARY.callChecked("rdma_accept", event.id(), connParam());
      } else {
        RdmaCm.LIBRARY.call("rdma_reject", event.id(), 0, 0);
        RdmaCm.LIBRARY.call("rdma_destroy_id", event.id());
      }
    }
    return queuePairs;
  }

  public QueuePair connect(InetAddress remote, int port, QueuePair.QpInitAttr shape) {
    long id = createId();
    RdmaCm.LIBRARY.callChecked(
        "rdma_resolve_addr",
        id,
        socketAddress(terms.localAddress(), 0),
        socketAddress(remote, port),
        RESOLVE_MILLIS);
    expect(RdmaCm.RDMA_CM_EVENT_ADDR_RESOLVED);
    RdmaCm.LIBRARY.callChecked("rdma_resolve_route", id, RESOLVE_MILLIS);
    expect(RdmaCm.RDMA_CM_EVENT_ROUTE_RESOLVED);
    QueuePair queuePair = createQp(id, shape);
    RdmaCm.LIBRARY.callChecked("rdma_connect", id, connParam());
    expect(RdmaCm.RDMA_CM_EVENT_ESTABLISHED);
    return queuePair;
  }

  private long createId() {
    long result = scope.allocate(Long.BYTES);
    RdmaCm.LIBRARY.callChecked("rdma_create_id", channel, result, 0, RdmaCm.RDMA_PS_TCP);
    long id = NativeMemory.pointerAt(result);
    destroyOnClose(id);
    if (terms.dscp() != 0) {
      setOption(id, RdmaCm.RDMA_OPTION_ID_TOS, AddressVector.trafficClass(terms.dscp()));
    }
    return id;
  }

  private void destroyOnClose(long id) {
    scope.onClose(() -> RdmaCm.LIBRARY.call("rdma_destroy_id", id));
  }

  private QueuePair createQp(long id, QueuePair.QpInitAttr shape) {
    if (RdmaCm.RdmaCmId.VERBS.get(id) != domain.context()) {
      throw MeasurementException.setup(
          "The kernel sends from %s through %s, which is not the device under test."
              .formatted(
                  terms.localAddress().getHostAddress(),
                  VerbsDevice.nameOf(IbvContext.DEVICE.get(RdmaCm.RdmaCmId.VERBS.get(id)))),
          "Give each port an address and a route of its own, or use connection: Direct.");
    }
    setOption(id, RdmaCm.RDMA_OPTION_ID_ACK_TIMEOUT, terms.ackTimeoutExponent());
    long queuePair =
        domain.createQpWith(
            () -> {
              RdmaCm.LIBRARY.callChecked(
                  "rdma_create_qp", id, domain.pointer(), shape.toNative(scope));
              return RdmaCm.RdmaCmId.QP.get(id);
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
    long ticket = scope.allocate(Long.BYTES);
    NativeMemory.ALL.set(JAVA_LONG, ticket, terms.nonce());
    long parameters = scope.allocate(RdmaConnParam.BYTES);
    RdmaConnParam.PRIVATE_DATA.set(parameters, ticket);
    RdmaConnParam.PRIVATE_DATA_LEN.set(parameters, Long.BYTES);
    RdmaConnParam.RESPONDER_RESOURCES.set(parameters, terms.outstandingReads());
    RdmaConnParam.INITIATOR_DEPTH.set(parameters, terms.outstandingReads());
    RdmaConnParam.RETRY_COUNT.set(parameters, QueuePair.RETRY_COUNT);
    RdmaConnParam.RNR_RETRY_COUNT.set(parameters, QueuePair.RETRY_COUNT);
    return parameters;
  }

  private long socketAddress(InetAddress address, int port) {
    long result = scope.allocate(SockaddrIn6.BYTES);
    byte[] bytes = address.getAddress();
    boolean ipv4 = address instanceof Inet4Address;
    // Both families start with these two members.
    SockaddrIn.FAMILY.set(result, ipv4 ? RdmaCm.AF_INET : RdmaCm.AF_INET6);
    SockaddrIn.PORT.set(result, Short.reverseBytes((short) port));
    NativeMemory.write(
        (ipv4 ? SockaddrIn.ADDRESS : SockaddrIn6.ADDRESS).addressIn(result), bytes, bytes.length);
    return result;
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
    boolean hasTicket = RdmaCm.RdmaCmEvent.PRIVATE_DATA_LEN.get(raw) >= Long.BYTES;
    var event =
        new CmEvent(
            RdmaCm.RdmaCmEvent.EVENT.getInt(raw),
            RdmaCm.RdmaCmEvent.STATUS.getInt(raw),
            RdmaCm.RdmaCmEvent.ID.get(raw),
            hasTicket ? NativeMemory.pointerAt(RdmaCm.RdmaCmEvent.PRIVATE_DATA.get(raw)) : 0);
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
        "Check that the two ports' addresses can ping each other, and that UDP port 4791 (RoCE) or"
            + " TCP (iWARP) is let through.");
  }
}
