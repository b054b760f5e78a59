package io.rdmabench.analysis.storage;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.fabric.StoragePorts;
import io.rdmabench.crds.spec.StorageTestSpec;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.StorageTransport.TransportType;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.RdmaProof;
import io.rdmabench.model.storage.StorageLayer;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageOutcome.Io;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Joins the outcomes of a storage test's layers into measurements, and decides whether each proves
 * RDMA.
 */
public final class StorageMeasurements {

  /** The ports should count more than fio's bytes, with headers. This allows for compression. */
  private static final double MIN_COUNTED_SHARE = 0.8;

  private static final double MAX_COUNTED_SHARE = 1.5;
  private static final double MAX_IDLE_SHARE = 0.1;

  private final Map<FioKey, FioResult> fio = new HashMap<>();
  private final Map<VerbsKey, StorageOutcome.Verbs> verbs = new HashMap<>();
  private final Map<String, Host> hosts;

  private record FioKey(String test, String node, FioProfile profile, StorageLayer layer) {}

  private record VerbsKey(String test, String node, StorageTestSpec.Operation operation) {}

  private StorageMeasurements(List<Host> hosts) {
    this.hosts = hosts.stream().collect(toMap(Host::node, host -> host));
  }

  /** One measurement for each run of fio in the layer Rdma, in the order of the outcomes. */
  public static List<StorageMeasurement> of(List<StorageOutcome> outcomes, List<Host> hosts) {
    var layers = new StorageMeasurements(hosts);
    var firstReadings = new ArrayList<Io>();
    for (StorageOutcome outcome : outcomes) {
      switch (outcome) {
        case Io io when io.layer() == StorageLayer.Rdma -> firstReadings.add(io);
        // The kernel may have used another transport than the TCP that was asked for.
        case Io io
            when io.layer() == StorageLayer.Tcp
                && io.proof().kernel().transport() != TransportType.Tcp -> {}
        // A retest attaches the target again, and so needs its own proof of RDMA.
        case Io io when io.layer() == StorageLayer.Retest && !Boolean.TRUE.equals(onRdma(io)) -> {}
        case Io io ->
            layers.fio.put(
                new FioKey(io.test(), io.node(), io.profile(), io.layer()), io.figures());
        case StorageOutcome.Verbs plain ->
            layers.verbs.put(new VerbsKey(plain.test(), plain.node(), plain.operation()), plain);
        case StorageOutcome.Failure _ -> {}
      }
    }
    return firstReadings.stream().map(layers::join).toList();
  }

  private StorageMeasurement join(Io io) {
    Boolean onRdma = onRdma(io);
    // Without proof of RDMA, whatever the ports counted may be another program's traffic.
    List<RdmaProof.PortBytes> ports = Boolean.TRUE.equals(onRdma) ? io.proof().ports() : List.of();
    Host host = hosts.get(io.node());
    var layers =
        new StorageMeasurement.Layers(
            host == null ? null : StoragePorts.ceilingGbps(host, ports),
            verbsGbps(io, ports),
            inLayer(io, StorageLayer.Tcp),
            inLayer(io, StorageLayer.ServerDisk));
    return new StorageMeasurement(
        io.test(),
        io.node(),
        io.target(),
        io.profile(),
        io.clientsAtOnce(),
        io.figures(),
        io.proof(),
        onRdma,
        layers,
        inLayer(io, StorageLayer.Retest));
  }

  private @Nullable FioResult inLayer(Io io, StorageLayer layer) {
    return fio.get(new FioKey(io.test(), io.node(), io.profile(), layer));
  }

  /**
   * Plain RDMA is comparable only if it was measured on the port that carried the storage traffic.
   */
  private @Nullable Double verbsGbps(Io io, List<RdmaProof.PortBytes> ports) {
    StorageOutcome.Verbs plain =
        verbs.get(new VerbsKey(io.test(), io.node(), io.profile().operation()));
    return plain != null
            && ports.stream()
                .allMatch(port -> port.is(plain.client().device(), plain.client().port()))
        ? plain.bandwidthGbps()
        : null;
  }

  /**
   * Whether RDMA carried the traffic, or null if that is unproved. The counters decide where the
   * kernel does not name a transport, and must confirm one that is inconclusive. If the two
   * disagree, nothing is proved.
   */
  private static @Nullable Boolean onRdma(Io io) {
    RdmaProof proof = io.proof();
    Long rdmaBytes = proof.rdmaBytes();
    Boolean counted =
        rdmaBytes == null ? null : rdmaBytes >= MIN_COUNTED_SHARE * io.figures().bytes();
    return switch (proof.kernel().transport()) {
      case Tcp, Local -> Boolean.FALSE;
      case Rdma -> {
        // A runner that took no idle reading regarded the transport as conclusive.
        boolean agreed =
            (proof.kernel().isConclusive() || proof.idleBytesPerSecond() == null)
                ? !Boolean.FALSE.equals(counted)
                : Boolean.TRUE.equals(counted) && !mayBeForeign(io);
        yield agreed ? Boolean.TRUE : null;
      }
      case Unknown -> (Boolean.TRUE.equals(counted) && mayBeForeign(io)) ? null : counted;
    };
  }

  /** Whether the counters may show another job's RDMA traffic, while the storage was on TCP. */
  private static boolean mayBeForeign(Io io) {
    Double idle = io.proof().idleBytesPerSecond();
    return idle == null
        || idle * io.figures().seconds() > MAX_IDLE_SHARE * io.figures().bytes()
        || requireNonNull(io.proof().rdmaBytes()) > MAX_COUNTED_SHARE * io.figures().bytes();
  }
}
