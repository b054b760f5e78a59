package io.rdmabench.analysis.storage;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.fabric.StoragePorts;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.RdmaProof;
import io.rdmabench.model.storage.StorageLayer;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.host.StorageTransport;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins what the runners stored of each layer into the measurements of a report. */
public final class StorageMeasurements {
  /**
   * Counters include headers, so they should show more than the payload. This leaves room for a
   * client that compresses.
   */
  private static final double MIN_COUNTED_SHARE = 0.8;

  private static final double MAX_COUNTED_SHARE = 1.5;
  private static final double MAX_IDLE_SHARE = 0.1;

  private final Map<Key, FioResult> figures = new HashMap<>();
  private final Map<Key, StorageOutcome.Verbs> verbs = new HashMap<>();
  private final Map<String, Host> hosts;

  private record Key(String test, String node, StorageLayer layer, Object what) {}

  private StorageMeasurements(List<StorageOutcome> outcomes, List<Host> hosts) {
    this.hosts = hosts.stream().collect(toMap(Host::node, host -> host));
    for (StorageOutcome outcome : outcomes) {
      switch (outcome) {
        // A run over TCP that the kernel put on another transport is no comparison.
        case StorageOutcome.Io io
            when io.layer() == StorageLayer.Tcp
                && io.proof().kernel().transport() != StorageTransport.TransportType.Tcp -> {}
        case StorageOutcome.Io io ->
            figures.put(new Key(io.test(), io.node(), io.layer(), io.profile()), io.figures());
        case StorageOutcome.Verbs plain ->
            verbs.put(
                new Key(plain.test(), plain.node(), StorageLayer.Verbs, plain.operation()), plain);
        case StorageOutcome.Failure _ -> {}
      }
    }
  }

  /** In the order of the outcomes. */
  public static List<StorageMeasurement> of(List<StorageOutcome> outcomes, List<Host> hosts) {
    var all = new StorageMeasurements(outcomes, hosts);
    return outcomes.stream()
        .flatMap(
            outcome ->
                outcome instanceof StorageOutcome.Io io && io.layer() == StorageLayer.Rdma
                    ? Stream.of(all.measurement(io))
                    : Stream.empty())
        .toList();
  }

  private StorageMeasurement measurement(StorageOutcome.Io io) {
    Boolean onRdma = onRdma(io);
    // What the ports moved beside traffic that was not theirs is someone else's.
    List<RdmaProof.PortBytes> ports = Boolean.TRUE.equals(onRdma) ? io.proof().ports() : List.of();
    var layers =
        new StorageMeasurement.Layers(
            Optional.ofNullable(hosts.get(io.node()))
                .flatMap(host -> StoragePorts.ceilingGbps(host, ports))
                .orElse(null),
            Optional.ofNullable(
                    verbs.get(
                        new Key(
                            io.test(), io.node(), StorageLayer.Verbs, io.profile().operation())))
                .filter(
                    plain ->
                        ports.stream()
                            .allMatch(
                                port ->
                                    port.device().equals(plain.client().device())
                                        && port.port() == plain.client().port()))
                .map(StorageOutcome.Verbs::bandwidthGbps)
                .orElse(null),
            figures.get(new Key(io.test(), io.node(), StorageLayer.Tcp, io.profile())),
            figures.get(new Key(io.test(), io.node(), StorageLayer.ServerDisk, io.profile())));
    return new StorageMeasurement(
        io.test(),
        io.node(),
        io.target(),
        io.profile(),
        io.clientsAtOnce(),
        io.figures(),
        io.proof(),
        onRdma,
        layers);
  }

  /**
   * The counters decide where the kernel says nothing, and must bear out what it cannot be sure of.
   * Where the two disagree, nothing is proved.
   */
  private static @Nullable Boolean onRdma(StorageOutcome.Io io) {
    Long rdmaBytes = io.proof().rdmaBytes();
    Boolean counted =
        rdmaBytes == null ? null : rdmaBytes >= MIN_COUNTED_SHARE * io.figures().bytes();
    return switch (io.proof().kernel().transport()) {
      case Tcp, Local -> Boolean.FALSE;
      case Rdma -> {
        // With no idle reading, the runner that stored this took the kernel's word as conclusive.
        boolean agreed =
            (io.proof().kernel().isConclusive() || io.proof().idleBytesPerSecond() == null)
                ? !Boolean.FALSE.equals(counted)
                : Boolean.TRUE.equals(counted) && !mayBeForeign(io);
        yield agreed ? Boolean.TRUE : null;
      }
      case Unknown -> (Boolean.TRUE.equals(counted) && mayBeForeign(io)) ? null : counted;
    };
  }

  /** Someone else's RDMA job must not pass for storage that is on TCP. */
  private static boolean mayBeForeign(StorageOutcome.Io io) {
    Double idle = io.proof().idleBytesPerSecond();
    return idle == null
        || idle * io.figures().seconds() > MAX_IDLE_SHARE * io.figures().bytes()
        || requireNonNull(io.proof().rdmaBytes()) > MAX_COUNTED_SHARE * io.figures().bytes();
  }
}
