package io.rdmabench.runner.storage;

import static java.util.Objects.requireNonNull;

import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.HostObservations.PortCounterDeltas;
import io.rdmabench.model.storage.RdmaProof;
import io.rdmabench.model.storage.RdmaProof.PortBytes;
import io.rdmabench.runner.host.port.CounterTracker;
import io.rdmabench.runner.host.port.PortCounters;
import io.rdmabench.runner.host.port.PortSnapshots;
import io.rdmabench.runner.host.port.PortSnapshots.PortSnapshot;
import io.rdmabench.runner.host.system.SystemFiles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Measures this host's RDMA traffic and CPU time from its creation on, during one run of fio. */
final class TrafficCounters {

  /** A port that moved less than this share of the data is not counted as carrying it. */
  private static final double MIN_SHARE = 0.02;

  private static final double USER_HZ = 100;

  private static final Duration IDLE_TIME = Duration.ofMillis(500);

  private final SystemFiles files;
  private final FioProfile profile;
  private final @Nullable Double idleBytesPerSecond;
  private final Snapshot start;
  private final Map<String, CounterTracker> trackers = new HashMap<>();
  private final Optional<Long> startBusyTicks;
  private final long startNanos;

  private record Snapshot(List<PortSnapshot> ports, long ipoibBytes) {}

  private record PortTraffic(String device, int port, long bytes, boolean fromPackets) {}

  /** If the counters will be the only proof, it first measures other programs' traffic. */
  TrafficCounters(SystemFiles files, FioProfile profile, StorageTransport kernel) {
    this.files = files;
    this.profile = profile;
    idleBytesPerSecond = kernel.isConclusive() ? null : measureIdleRate();
    start = snapshot();
    for (PortSnapshot port : start.ports()) {
      var tracker = new CounterTracker(files, port.device(), port.port());
      tracker.beforeTimedPass();
      trackers.put(Port.label(port.device(), port.port()), tracker);
    }
    startBusyTicks = busyTicks();
    startNanos = System.nanoTime();
  }

  FioResult withCpu(FioResult fio) {
    double seconds = (System.nanoTime() - startNanos) / 1e9;
    Double cpuPercent =
        startBusyTicks
            .flatMap(before -> busyTicks().map(after -> 100 * (after - before) / USER_HZ / seconds))
            .orElse(null);
    return new FioResult(
        fio.bytes(),
        fio.seconds(),
        fio.bandwidthGbps(),
        fio.iops(),
        fio.latencyMicros(),
        cpuPercent);
  }

  RdmaProof proof(StorageTransport kernel, FioResult fio) {
    List<PortTraffic> traffic = trafficSince(start);
    Long rdmaBytes = traffic.isEmpty() ? null : rdmaBytes(traffic, start);
    Double idle = idleBytesPerSecond;
    if (idle == null && !kernel.isConclusive()) {
      // The transport was conclusive at the start, and has changed since.
      idle = measureIdleRate();
    }
    return new RdmaProof(
        kernel,
        traffic.stream()
            .filter(port -> port.bytes() >= MIN_SHARE * fio.bytes())
            .map(port -> new PortBytes(port.device(), port.port(), port.bytes()))
            .toList(),
        rdmaBytes,
        traffic.stream().anyMatch(port -> port.fromPackets() && port.bytes() > 0),
        idle);
  }

  /**
   * The counter increases of the ports that carried the traffic; errors on other ports are not this
   * test's. They include link flaps since the previous measurement, such as while the file was
   * filled.
   */
  List<PortCounterDeltas> counterDeltas() {
    List<PortTraffic> traffic = trafficSince(start);
    double minBytes = Math.max(1, MIN_SHARE * total(traffic));
    var deltas = new ArrayList<PortCounterDeltas>();
    for (PortTraffic port : traffic) {
      if (port.bytes() >= minBytes) {
        requireNonNull(trackers.get(Port.label(port.device(), port.port())))
            .deltas()
            .ifPresent(
                delta -> deltas.add(new PortCounterDeltas(port.device(), port.port(), delta)));
      }
    }
    return deltas;
  }

  private double measureIdleRate() {
    Snapshot before = snapshot();
    LockSupport.parkNanos(IDLE_TIME.toNanos());
    return rdmaBytes(trafficSince(before), before) * 1e3 / IDLE_TIME.toMillis();
  }

  private Snapshot snapshot() {
    return new Snapshot(PortSnapshots.read(files), ipoibBytes());
  }

  private long ipoibBytes() {
    return new IpoibCounters(files).bytes(profile.writes());
  }

  private long rdmaBytes(List<PortTraffic> traffic, Snapshot before) {
    return Math.max(0, total(traffic) - Math.max(0, ipoibBytes() - before.ipoibBytes()));
  }

  private static long total(List<PortTraffic> traffic) {
    return traffic.stream().mapToLong(PortTraffic::bytes).sum();
  }

  private List<PortTraffic> trafficSince(Snapshot before) {
    return before.ports().stream().flatMap(port -> trafficSince(port).stream()).toList();
  }

  /**
   * The bytes in the direction of the data. Without a byte counter, each packet counts as a full
   * MTU.
   */
  private Optional<PortTraffic> trafficSince(PortSnapshot before) {
    Counters earlier = before.counters();
    Optional<Counters> now = new PortCounters(files, before.device(), before.port()).read();
    if (earlier == null || now.isEmpty()) {
      return Optional.empty();
    }
    Counters delta = now.get().since(earlier);
    boolean fromPackets = delta.bytes() == null;
    long unitBytes = fromPackets ? Port.LARGEST_MTU_BYTES : 1;
    return Optional.ofNullable(fromPackets ? delta.packets() : delta.bytes())
        .map(count -> unitBytes * (profile.writes() ? count.sent() : count.received()))
        .map(bytes -> new PortTraffic(before.device(), before.port(), bytes, fromPackets));
  }

  /** The sum of user, nice, system, irq and softirq in /proc/stat. */
  private Optional<Long> busyTicks() {
    return files
        .text("proc/stat")
        .flatMap(text -> text.lines().findFirst())
        .map(line -> List.of(line.split(" +", -1)))
        .filter(fields -> fields.size() > 7)
        .map(
            fields ->
                IntStream.of(1, 2, 3, 6, 7).mapToLong(i -> Long.parseLong(fields.get(i))).sum());
  }
}
