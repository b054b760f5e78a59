package io.rdmabench.runner.host.port;

import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import io.rdmabench.runner.ffm.linux.Ethtool;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tracks the increase of a port's counters over one measurement. The process remembers its last
 * reading of each port, so that a link flap between two measurements is seen too.
 */
public final class CounterTracker {
  private static final Map<SysfsPort, Counters> LAST_READINGS = new ConcurrentHashMap<>();

  private final SysfsPort key;
  private final PortCounters counters;
  private final EthernetTraffic ethernet;
  private final EthernetEvents ethernetEvents;
  private final Optional<Counters> atStart;
  private Optional<Counters> atPassStart = Optional.empty();

  public CounterTracker(SystemFiles files, String device, int port) {
    key = new SysfsPort(files, device, port);
    counters = new PortCounters(files, device, port);
    ethernet = new EthernetTraffic(key, files.isLive() ? Ethtool::statistics : _ -> Map.of());
    ethernetEvents =
        new EthernetEvents(key, files.isLive() ? EthernetEvents::askKernel : _ -> Map.of());
    atStart = counters.read().map(this::withEarlierFlaps).map(ethernetEvents::addTo);
  }

  /** Reads the counters as the run's baseline, so that no earlier event counts against it. */
  static Optional<Counters> beginRun(SystemFiles files, String device, int port) {
    return remember(new SysfsPort(files, device, port), new PortCounters(files, device, port));
  }

  public void beforeTimedPass() {
    atPassStart = counters.read().map(ethernet::addTo);
  }

  /**
   * Returns the increase of the event counters over the whole measurement, and of the traffic
   * counters over the timed pass.
   */
  public Optional<Counters> deltas() {
    Optional<Counters> now = remember(key, counters);
    if (now.isEmpty() || atStart.isEmpty()) {
      return Optional.empty();
    }
    Optional<Counters> timed = atPassStart.map(start -> ethernet.addTo(now.get()).since(start));
    Counters whole = ethernetEvents.addTo(now.get()).since(atStart.get());
    return Optional.of(
        new Counters(
            timed.map(Counters::bytes).orElse(null),
            timed.map(Counters::packets).orElse(null),
            whole.events(),
            whole.unknown(),
            timed.map(Counters::interfaceBytes).orElse(null),
            timed.map(Counters::physicalBytes).orElse(null)));
  }

  /** Sets the link flap counters back to their last reading, so that flaps since then count too. */
  private Counters withEarlierFlaps(Counters now) {
    Counters last = LAST_READINGS.getOrDefault(key, now);
    var events = new TreeMap<>(now.events());
    events.replaceAll(
        (name, count) ->
            Counter.isOf(Counter.Kind.LinkFlap, name)
                ? Math.min(count, last.events().getOrDefault(name, count))
                : count);
    return new Counters(now.bytes(), now.packets(), events, now.unknown());
  }

  private static Optional<Counters> remember(SysfsPort key, PortCounters counters) {
    Optional<Counters> now = counters.read();
    now.ifPresent(reading -> LAST_READINGS.put(key, reading));
    return now;
  }
}
