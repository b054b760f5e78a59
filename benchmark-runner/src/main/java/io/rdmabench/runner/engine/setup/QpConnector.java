package io.rdmabench.runner.engine.setup;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.rdmabench.crds.spec.Connection;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.PartitionKeys;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.ffm.verbs.AddressVector;
import io.rdmabench.runner.ffm.verbs.ConnectionManager;
import io.rdmabench.runner.ffm.verbs.ConnectionManager.CmOptions;
import io.rdmabench.runner.ffm.verbs.MemoryRegion;
import io.rdmabench.runner.ffm.verbs.QueuePair;
import io.rdmabench.runner.ffm.verbs.QueuePair.QpAddress;
import io.rdmabench.runner.ffm.verbs.QueuePair.QpAttr;
import io.rdmabench.runner.ffm.verbs.QueuePair.QpInitAttr;
import io.rdmabench.runner.ffm.verbs.VerbsDevice;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Creates one endpoint's queue pairs, and connects them to another runner or a perftest server. */
public record QpConnector(VerbsResources local, EndpointTask task) {
  /** 67 ms, perftest's default --qp-timeout. The lab raises it, since emulated nodes can pause. */
  private static final int ACK_TIMEOUT_EXPONENT =
      Integer.getInteger("rdmabench.ackTimeoutExponent", 14);

  public static final double ACK_TIMEOUT_MICROS = 4.096 * (1L << ACK_TIMEOUT_EXPONENT);

  private static final int PSN_RANGE = 1 << 24;
  private static final SecureRandom RANDOM = new SecureRandom();

  /** The first message. The client's nonce seeds the payload and identifies its rdma_connect. */
  @JsonTypeName("Offer")
  record EndpointInfo(
      int lid,
      int maxOutstandingReads,
      long bufferAddress,
      @JsonProperty("remoteKey") int rkey,
      long nonce) {}

  @JsonTypeName("Numbers")
  record QpNumbers(@JsonProperty("firstPacket") int psn, List<Integer> queuePairs) {}

  @JsonTypeName("Listening")
  record CmListenPort(int port) {}

  /** Connects to a runner that makes the same call at the other end of the channel. */
  public VerbsConnection toRunner(ControlChannel channel) {
    MemoryRegion mr = local.mr();
    var ours =
        new EndpointInfo(lid(), maxOutstandingReads(), mr.address(), mr.rkey(), RANDOM.nextLong());
    EndpointInfo theirs = channel.exchange(ours, EndpointInfo.class);
    long nonce = (task.client() ? ours : theirs).nonce();
    int reads =
        outstandingReads(Math.min(ours.maxOutstandingReads(), theirs.maxOutstandingReads()));
    int mtuBytes = task.path().mtuBytes();
    long ah = 0;
    List<ConnectedQp> qps;
    if (local.connection() == Connection.RdmaCm) {
      qps = connectWithRdmaCm(channel, nonce, reads);
      // iWARP is a byte stream, with no path MTU to query.
      if (!local.device().queryDevice().iwarp()) {
        mtuBytes = qps.getFirst().qp.queryMtuBytes();
      }
    } else {
      IntFunction<QpAttr> attrs = qpAttrs(task.peer().gid(), theirs.lid(), mtuBytes, reads);
      qps = connectDirectly(channel, attrs);
      if (!task.settings().transport().connected()) {
        ah = local.pd().createAh(attrs.apply(0).ahAttr());
      }
    }
    return new VerbsConnection(
        local,
        qps,
        theirs.lid(),
        theirs.bufferAddress(),
        theirs.rkey(),
        ah,
        reads,
        mtuBytes,
        nonce);
  }

  /**
   * Connects to a perftest server. The handshake takes our information and returns the server's,
   * with the MTU and the outstanding reads that both ends support.
   */
  public VerbsConnection toPerftest(UnaryOperator<ConnectionInfo> handshake) {
    List<QueuePair> created = createQps();
    int psn = randomPsn();
    List<QpAddress> ours = created.stream().map(qp -> new QpAddress(qp.qpNum(), psn)).toList();
    int mtuBytes = task.path().mtuBytes();
    int reads = outstandingReads(maxOutstandingReads());
    // The server is not authenticated, so it gets neither our address nor our rkey.
    ConnectionInfo theirs =
        handshake.apply(new ConnectionInfo(lid(), task.self().gid(), mtuBytes, reads, ours, 0, 0));
    IntFunction<QpAttr> attrs =
        qpAttrs(theirs.gid(), theirs.lid(), theirs.mtuBytes(), theirs.outstandingReads());
    return new VerbsConnection(
        local,
        connectAll(created, attrs, psn, theirs.queuePairs()),
        theirs.lid(),
        theirs.address(),
        theirs.rkey(),
        /* ah= */ 0,
        theirs.outstandingReads(),
        theirs.mtuBytes(),
        RANDOM.nextLong());
  }

  private List<ConnectedQp> connectDirectly(ControlChannel channel, IntFunction<QpAttr> attrs) {
    List<QueuePair> created = createQps();
    var ours = new QpNumbers(randomPsn(), created.stream().map(QueuePair::qpNum).toList());
    QpNumbers theirs = channel.exchange(ours, QpNumbers.class);
    List<QpAddress> remote =
        theirs.queuePairs().stream().map(qpNum -> new QpAddress(qpNum, theirs.psn())).toList();
    return connectAll(created, attrs, ours.psn(), remote);
  }

  private static List<ConnectedQp> connectAll(
      List<QueuePair> qps, IntFunction<QpAttr> attrs, int psn, List<QpAddress> remote) {
    var connected = new ArrayList<ConnectedQp>();
    for (int i = 0; i < qps.size(); i++) {
      qps.get(i).connect(attrs.apply(i), psn, remote.get(i));
      connected.add(new ConnectedQp(qps.get(i), i, remote.get(i).qpNum()));
    }
    return connected;
  }

  private List<ConnectedQp> connectWithRdmaCm(ControlChannel channel, long nonce, int reads) {
    InetAddress self = InetAddress.ofLiteral(requireNonNull(task.self().address()));
    var options = new CmOptions(self, nonce, reads, task.path().dscp(), ACK_TIMEOUT_EXPONENT);
    var manager = new ConnectionManager(local.scope(), local.pd(), options, channel::check);
    List<QueuePair> qps;
    if (task.client()) {
      int port = channel.receive(CmListenPort.class).port();
      InetAddress peer = InetAddress.ofLiteral(requireNonNull(task.peer().address()));
      qps = initAttrs().stream().map(attr -> manager.connect(peer, port, attr)).toList();
    } else {
      channel.send(new CmListenPort(manager.listen()));
      qps = manager.accept(initAttrs());
    }
    return IntStream.range(0, qps.size()).mapToObj(i -> new ConnectedQp(qps.get(i), i, 0)).toList();
  }

  private List<QueuePair> createQps() {
    return initAttrs().stream().map(local.pd()::createQp).toList();
  }

  /** Returns the attributes of each queue pair, which are those of the workers, round-robin. */
  private List<QpInitAttr> initAttrs() {
    return IntStream.range(0, task.workload().queuePairs())
        .mapToObj(i -> local.workerAttrs().get(i % local.workerAttrs().size()))
        .toList();
  }

  /** A random first PSN keeps stray packets of an earlier connection from being accepted. */
  private static int randomPsn() {
    return RANDOM.nextInt(PSN_RANGE);
  }

  private int lid() {
    return local.device().queryPort(task.self().port()).lid();
  }

  private int maxOutstandingReads() {
    return local.device().queryDevice().maxOutstandingReads();
  }

  private int outstandingReads(int ifUnset) {
    return requireNonNullElse(task.settings().outstandingReads(), ifUnset);
  }

  /**
   * Returns the attributes of each queue pair, by its index. Both ends set the flow label, since
   * acknowledgements and the data of a read follow the responder's own.
   */
  private IntFunction<QpAttr> qpAttrs(@Nullable Gid dgid, int dlid, int mtuBytes, int reads) {
    PathAttributes path = task.path();
    int sgidIndex = sgidIndex();
    int pkeyIndex = pkeyIndex();
    return index ->
        new QpAttr(
            task.settings().transport(),
            new AddressVector(
                task.self().port(),
                sgidIndex,
                dgid,
                dlid,
                path.serviceLevel(),
                path.dscp(),
                path.flowLabelOf(index)),
            mtuBytes,
            pkeyIndex,
            reads,
            task.settings().operation().isAtomic(),
            ACK_TIMEOUT_EXPONENT);
  }

  /** Looks the planned GID up again by value, since indexes shift as addresses come and go. */
  private int sgidIndex() {
    Gid planned = task.self().gid();
    if (planned == null) {
      return 0;
    }
    return local.device().queryGids(task.self().port()).stream()
        .map(VerbsDevice.GidEntry::gid)
        .filter(gid -> gid.type() == planned.type() && gid.value().equals(planned.value()))
        .min(comparingInt(gid -> Math.abs(gid.index() - planned.index())))
        .map(Gid::index)
        .orElseThrow(
            () ->
                MeasurementException.setup(
                    "The GID %s is no longer in the port's table.".formatted(planned.value()),
                    "Its address was removed during the run. Run again."));
  }

  private int pkeyIndex() {
    Integer pkey = task.path().partitionKey();
    if (pkey == null) {
      return 0;
    }
    return PartitionKeys.partitionIndex(local.device().queryPkeys(task.self().port()), pkey)
        .orElseThrow(
            () ->
                MeasurementException.setup(
                    "The partition 0x%04x is no longer in the port's table.".formatted(pkey),
                    "Check the subnet manager's partitions."));
  }
}
