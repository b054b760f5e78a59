package io.rdmabench.runner.storage;

import static java.util.Objects.requireNonNull;

import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.HostObservations;
import io.rdmabench.model.storage.RdmaProof;
import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.runner.host.port.CounterTracker;
import io.rdmabench.runner.host.port.PortCounters;
import io.rdmabench.runner.host.port.PortSnapshots;
import io.rdmabench.runner.host.system.SystemFiles;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What this host's RDMA ports and CPUs have done since it was made. */
final class TrafficCounters {

  /** A port that moved less than this share of the data did not carry it. */
  private static final double MIN_SHARE = 0.02;

  private static final double TICKS_PER_SECOND = 100;

  private static final Duration IDLE_TIME = Duration.ofMillis(500);

  private final SystemFiles files;
  private final FioProfile profile;
  private final @Nullable Double idleBytesPerSecond;
  private final Start before;
  private final Map<String, CounterTracker> watches = new HashMap<>();
  private final Optional<Long> busyTicks;
  private final long startNanos;

  private record Start(List<PortSnapshots.PortSnapshot> ports, long ipBytes) {}

  private record Moved(RdmaProof.PortBytes port, boolean fromPackets) {}

  /** Where the counters will be the only witness, it first listens for other programs' traffic. */
  TrafficCounters(SystemFiles files, FioProfile profile, StorageTransport kernel) {
    this.files = files;
    this.profile = profile;
    idleBytesPerSecond = kernel.isConclusive() ? null : listen();
    before = start();
    for (PortSnapshots.PortSnapshot port : before.ports()) {
      var watch = new CounterTracker(files, port.device(), port.port());
      watch.beforeTimedPass();
      watches.put(Port.label(port.device(), port.port()), watch);
    }
    busyTicks = busyTicks();
    startNanos = System.nanoTime();
  }

  FioResult withCpu(FioResult figures) {
    double seconds = (System.nanoTime() - startNanos) / 1e9;
    return new FioResult(
        figures.bytes(),
        figures.seconds(),
        figures.bandwidthGbps(),
        figures.iops(),
        figures.latencyMicros(),
        busyTicks
            .flatMap(
                before ->
                    busyTicks().map(after -> 100 * (after - before) / TICKS_PER_SECOND / seconds))
            .orElse(null));
  }

  RdmaProof proof(StorageTransport kernel, FioResult figures) {
    List<Moved> moved = movedSince(before);
    return new RdmaProof(
        kernel,
        moved.stream()
            .map(Moved::port)
            .filter(port -> port.bytes() >= MIN_SHARE * figures.bytes())
            .toList(),
        moved.isEmpty() ? null : rdmaBytes(moved, before),
        moved.stream().anyMatch(one -> one.fromPackets() && one.port().bytes() > 0),
        idleBeside(kernel));
  }

  /** The kernel's word may have been conclusive at the start and be so no longer. */
  private @Nullable Double idleBeside(StorageTransport kernel) {
    if (idleBytesPerSecond == null && !kernel.isConclusive()) {
      return listen();
    }
    return idleBytesPerSecond;
  }

  /** Of the ports that had a share in the traffic. A spare port's troubles are not this test's. */
  List<HostObservations.PortCounterDeltas> counterDeltas() {
    List<Moved> moved = movedSince(before);
    double leastBytes = Math.max(1, MIN_SHARE * total(moved));
    return moved.stream()
        .map(Moved::port)
        .filter(port -> port.bytes() >= leastBytes)
        .flatMap(port -> counterDeltasOf(port.device(), port.port()).stream())
        .toList();
  }

  /** With the flaps since the port last carried a measurement, as while the file was laid out. */
  private Optional<HostObservations.PortCounterDeltas> counterDeltasOf(String device, int port) {
    return requireNonNull(watches.get(Port.label(device, port)))
        .deltas()
        .map(counters -> new HostObservations.PortCounterDeltas(device, port, counters));
  }

  private double listen() {
    Start start = start();
    LockSupport.parkNanos(IDLE_TIME.toNanos());
    return rdmaBytes(movedSince(start), start) * 1e3 / IDLE_TIME.toMillis();
  }

  private Start start() {
    return new Start(PortSnapshots.read(files), ipBytes());
  }

  private long ipBytes() {
    return new IpoibCounters(files).bytes(profile.writes());
  }

  private long rdmaBytes(List<Moved> moved, Start start) {
    return Math.max(0, total(moved) - Math.max(0, ipBytes() - start.ipBytes()));
  }

  private static long total(List<Moved> moved) {
    return moved.stream().mapToLong(one -> one.port().bytes()).sum();
  }

  private List<Moved> movedSince(Start start) {
    return start.ports().stream().flatMap(port -> moved(port).stream()).toList();
  }

  private Optional<Moved> moved(PortSnapshots.PortSnapshot start) {
    ToLongFunction<Counters.Traffic> withTheData =
        profile.writes() ? Counters.Traffic::sent : Counters.Traffic::received;
    return Optional.ofNullable(start.counters())
        .flatMap(
            earlier ->
                new PortCounters(files, start.device(), start.port())
                    .read()
                    .map(now -> now.since(earlier)))
        .flatMap(
            change ->
                Optional.ofNullable(change.bytes())
                    .map(withTheData::applyAsLong)
                    .or(
                        () ->
                            Optional.ofNullable(change.packets())
                                .map(
                                    packets ->
                                        withTheData.applyAsLong(packets) * Port.LARGEST_MTU_BYTES))
                    .map(
                        bytes ->
                            new Moved(
                                new RdmaProof.PortBytes(start.device(), start.port(), bytes),
                                change.bytes() == null)));
  }

  /** User, nice, system, and both kinds of interrupt. */
  private Optional<Long> busyTicks() {
    return files
        .text("proc/stat")
        .flatMap(text -> text.lines().findFirst())
        .map(line -> List.of(line.split(" +", -1)))
        .filter(fields -> fields.size() > 7)
        .map(
            fields ->
                IntStream.of(1, 2, 3, 6, 7)
                    .mapToLong(field -> Long.parseLong(fields.get(field)))
                    .sum());
  }
}
