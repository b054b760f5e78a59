package io.rdmabench.runner.host.port;

import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import io.rdmabench.runner.ffm.linux.Ethtool;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tracks the increase of a port's counters over one measurement. Link flaps are counted for the
 * whole process: each goes to the first measurement that ends after it, so that one between two
 * measurements is seen too, and one during many is seen once.
 */
public final class CounterTracker {
  /** For each port, how far each of its flap counters has been reported. */
  private static final Map<SysfsPort, Map<String, Long>> REPORTED_FLAPS = new ConcurrentHashMap<>();

  private final PortCounters counters;
  private final EthernetTraffic ethernet;
  private final EthernetEvents ethernetEvents;
  private final Optional<Counters> atStart;
  private final Map<String, Long> reportedFlaps;
  private final Map<String, Long> ownFlaps = new HashMap<>();
  private Optional<Counters> atPassStart = Optional.empty();

  public CounterTracker(SystemFiles files, String device, int port) {
    var key = new SysfsPort(files, device, port);
    counters = new PortCounters(files, device, port);
    ethernet = new EthernetTraffic(key, files.isLive() ? Ethtool::statistics : _ -> Map.of());
    ethernetEvents =
        new EthernetEvents(key, files.isLive() ? EthernetEvents::askKernel : _ -> Map.of());
    reportedFlaps = REPORTED_FLAPS.computeIfAbsent(key, _ -> new HashMap<>());
    atStart = counters.read().map(ethernetEvents::addTo);
    synchronized (reportedFlaps) {
      atStart.ifPresent(start -> flapsIn(start).forEach(reportedFlaps::putIfAbsent));
    }
  }

  /** Reads the counters as the run's baseline, so that no earlier event counts against it. */
  static Optional<Counters> beginRun(SystemFiles files, String device, int port) {
    Optional<Counters> now = new PortCounters(files, device, port).read();
    REPORTED_FLAPS.put(
        new SysfsPort(files, device, port),
        now.map(CounterTracker::flapsIn).orElseGet(HashMap::new));
    return now;
  }

  public void beforeTimedPass() {
    atPassStart = counters.read().map(ethernet::addTo);
  }

  /**
   * Returns the increase of the event counters over the whole measurement, and of the traffic
   * counters over the timed pass.
   */
  public Optional<Counters> deltas() {
    Optional<Counters> now;
    // Read under the lock, or an older reading could pass for a reset and be followed by a rise.
    synchronized (reportedFlaps) {
      now = counters.read();
      now.ifPresent(this::takeFlaps);
    }
    if (now.isEmpty() || atStart.isEmpty()) {
      return Optional.empty();
    }
    Optional<Counters> timed = atPassStart.map(start -> ethernet.addTo(now.get()).since(start));
    Counters whole = ethernetEvents.addTo(now.get()).since(atStart.get());
    var events = new TreeMap<>(whole.events());
    events.keySet().removeIf(name -> Counter.isOf(Counter.Kind.LinkFlap, name));
    events.putAll(ownFlaps);
    return Optional.of(
        new Counters(
            timed.map(Counters::bytes).orElse(null),
            timed.map(Counters::packets).orElse(null),
            events,
            whole.unknown(),
            timed.map(Counters::interfaceBytes).orElse(null),
            timed.map(Counters::physicalBytes).orElse(null)));
  }

  /** Gives back the flaps that {@link #deltas} returned, for the next measurement to report. */
  public void keepFlapsForNext() {
    synchronized (reportedFlaps) {
      ownFlaps.forEach((name, flaps) -> reportedFlaps.merge(name, -flaps, Long::sum));
    }
    ownFlaps.clear();
  }

  private void takeFlaps(Counters now) {
    flapsIn(now)
        .forEach(
            (name, count) -> {
              long reported = reportedFlaps.getOrDefault(name, count);
              if (count > reported) {
                ownFlaps.merge(name, count - reported, Long::sum);
              }
              reportedFlaps.put(name, count);
            });
  }

  private static Map<String, Long> flapsIn(Counters reading) {
    var flaps = new HashMap<>(reading.events());
    flaps.keySet().removeIf(name -> !Counter.isOf(Counter.Kind.LinkFlap, name));
    return flaps;
  }
}
