package io.rdmabench.runner.host.ethernet;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.PortCable;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.linux.PacketSockets;
import io.rdmabench.runner.host.system.SystemFiles;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Learns the switch port behind each Ethernet port of this host. A switch announces itself every 30
 * seconds or so, so this listens in the background. It sends nothing. Without CAP_NET_RAW it knows
 * only what lldpd does.
 */
public final class LldpListener implements AutoCloseable {
  private final SystemFiles files = SystemFiles.LIVE;

  private final PortModules modules;
  private final Map<String, HeardAgents> agentsByInterface = new HashMap<>();
  private final CompletableFuture<Void> closed = new CompletableFuture<>();

  /** The interfaces that may still hear something. */
  private final Set<String> listening = new HashSet<>();

  private LldpListener(Host host) {
    modules = new PortModules(files, host.ports(), ModuleMemory::of);
    modules.interfaces().forEach(name -> agentsByInterface.put(name, new HeardAgents()));
    listening.addAll(agentsByInterface.keySet());
  }

  /** Returns at once. */
  public static LldpListener start(Host host) {
    var listener = new LldpListener(host);
    if (!listener.agentsByInterface.isEmpty()) {
      Thread.ofPlatform().name("lldp").daemon().start(listener::listen);
    }
    return listener;
  }

  /**
   * Returns the host with the neighbours that have been heard so far, and with the modules for
   * which there was no time when it was read.
   */
  public synchronized Host addTo(Host host) {
    return host.mapPorts(port -> modules.addTo(port, this::neighbourOf));
  }

  /**
   * Waits until each interface with a link has a neighbour, and says whether it has. It does not
   * wait for one that cannot listen.
   */
  public synchronized boolean await(Duration limit) {
    long deadlineNanos = System.nanoTime() + limit.toNanos();
    try {
      while (unheard().anyMatch(listening::contains) && deadlineNanos - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return unheard().findAny().isEmpty();
  }

  @Override
  public void close() {
    closed.complete(null);
    modules.finish(Duration.ZERO);
  }

  private void listen() {
    try (var scope = new NativeScope()) {
      var sockets = new PacketSockets(scope);
      var _ = closed.thenRun(sockets::stop);
      List<String> open =
          agentsByInterface.keySet().stream().filter(name -> join(sockets, name)).toList();
      OwnAgents own = OwnAgents.read(files);
      Lldpd.neighbours(files).stream()
          .filter(known -> !own.sent(known.advertisement()))
          .forEach(known -> hear(known.networkInterface(), known.advertisement()));
      listenOnlyOn(open);
      sockets.receive(
          (name, bytes) ->
              LldpFrame.parse(bytes)
                  .filter(frame -> !own.sent(frame))
                  .ifPresent(frame -> hear(name, frame.advertisement())));
    } finally {
      listenOnlyOn(List.of());
    }
  }

  private static boolean join(PacketSockets sockets, String name) {
    try {
      sockets.listen(name, LldpFrame.ETHER_TYPE, LldpFrame.MAC.parseHex(LldpFrame.NEAREST_BRIDGE));
      return true;
    } catch (MeasurementException notPermitted) {
      return false;
    }
  }

  private synchronized void listenOnlyOn(List<String> names) {
    listening.retainAll(names);
    notifyAll();
  }

  private synchronized void hear(String networkInterface, Advertisement advertisement) {
    HeardAgents agents = agentsByInterface.get(networkInterface);
    if (agents != null) {
      agents.add(advertisement, Instant.now());
      notifyAll();
    }
  }

  private Stream<String> unheard() {
    return agentsByInterface.keySet().stream()
        .filter(name -> neighbourOf(name).isEmpty())
        .filter(name -> files.count("sys/class/net/" + name + "/carrier").orElse(0L) == 1);
  }

  private Optional<PortCable.Neighbour> neighbourOf(String networkInterface) {
    return Optional.ofNullable(agentsByInterface.get(networkInterface))
        .flatMap(HeardAgents::neighbour);
  }
}
