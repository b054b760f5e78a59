package io.rdmabench.runner.host.ethernet;

import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortCable;
import io.rdmabench.runner.host.port.PortInterfaces;
import io.rdmabench.runner.host.system.SystemFiles;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Reads the modules of a host's Ethernet ports in the background. The kernel reads one at a time,
 * and a card's firmware may take long over each.
 */
public final class PortModules {
  private final SystemFiles files;
  private final Function<String, ModuleMemory> memories;
  private final Map<String, List<String>> uplinksByPort = new HashMap<>();
  private final Map<String, PortCable.Transceiver> byInterface = new ConcurrentHashMap<>();
  private final Thread reader;

  /** Starts to read those that the ports do not have yet. */
  PortModules(SystemFiles files, List<Port> ports, Function<String, ModuleMemory> memories) {
    this.files = files;
    this.memories = memories;
    for (Port port : ports) {
      uplinksByPort.put(port.label(), PortInterfaces.uplinksOf(files, port));
      for (PortCable cable : port.cables()) {
        if (cable.module() != null) {
          byInterface.put(cable.networkInterface(), cable.module());
        }
      }
    }
    reader = Thread.ofPlatform().name("modules").daemon().start(this::readMissing);
  }

  /** Returns the ports of this host with the modules that could be read in this time. */
  public static List<Port> addTo(List<Port> ports, Duration limit) {
    var modules = new PortModules(SystemFiles.LIVE, ports, ModuleMemory::of);
    modules.finish(limit);
    return ports.stream().map(port -> modules.addTo(port, _ -> Optional.empty())).toList();
  }

  /** Reads the temperature of an Ethernet interface's module from the module itself. */
  public static Optional<Double> celsiusOf(String networkInterface) {
    return new ModuleReader(ModuleMemory.of(networkInterface), 0).celsius();
  }

  /** Waits for the reading, and then gives up on the rest. */
  void finish(Duration limit) {
    try {
      var _ = reader.join(limit);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    reader.interrupt();
  }

  Stream<String> interfaces() {
    return uplinksByPort.values().stream().flatMap(List::stream).distinct().sorted();
  }

  /** Returns a port with a cable for each interface whose module or neighbour is known. */
  Port addTo(Port port, Function<String, Optional<PortCable.Neighbour>> neighbours) {
    List<String> names = uplinksByPort.getOrDefault(port.label(), List.of());
    if (port.link() == null || names.isEmpty()) {
      return port;
    }
    List<PortCable> cables =
        names.stream()
            .map(
                name ->
                    new PortCable(name, neighbours.apply(name).orElse(null), byInterface.get(name)))
            .filter(cable -> cable.neighbour() != null || cable.module() != null)
            .toList();
    return port.withLink(port.link().withCables(cables));
  }

  private void readMissing() {
    for (String name : interfaces().toList()) {
      if (!byInterface.containsKey(name) && !Thread.currentThread().isInterrupted()) {
        double gbps = files.count("sys/class/net/" + name + "/speed").orElse(0L) / 1e3;
        new ModuleReader(memories.apply(name), gbps)
            .read()
            .ifPresent(module -> byInterface.put(name, module));
      }
    }
  }
}
