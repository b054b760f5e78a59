package io.rdmabench.runner.host;

import static java.util.stream.Collectors.toMap;

import io.rdmabench.model.host.Card;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Platform;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.linux.StandardError;
import io.rdmabench.runner.ffm.verbs.VerbsDevice;
import io.rdmabench.runner.host.ethernet.PortModules;
import io.rdmabench.runner.host.port.DeviceReader;
import io.rdmabench.runner.host.port.PortRoles;
import io.rdmabench.runner.host.system.KernelLog;
import io.rdmabench.runner.host.system.PciBus;
import io.rdmabench.runner.host.system.ProcessLimits;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.host.system.VitalProductData;
import io.rdmabench.runner.storage.transport.StorageServicesReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a host's facts before any traffic. An unreadable device never hides the others. */
public record HostReader(SystemFiles files) {
  /** Keeps the runner's state small, since the operator watches it. */
  private static final int MAX_OWNERS = 8;

  /** Slow modules must not hold up a start. A run adds the rest while it measures. */
  private static final Duration TIME_FOR_MODULES = Duration.ofMillis(750);

  public Host read(String node) {
    return read(node, files.isLive() ? System.getenv("KUBERNETES_SERVICE_HOST") != null : null);
  }

  /** Whether the process is in a pod is unknown for a recorded host. */
  public Host read(String node, @Nullable Boolean inPod) {
    var vpd = new VitalProductData(files);
    Platform platform = new PlatformReader(files).read(inPod);
    var ports = new ArrayList<Port>();
    var unreadable = new ArrayList<String>();
    List<String> openable = List.of();
    Card.Obstacle library = null;
    try {
      openable = files.isLive() ? VerbsDevice.names() : openable;
    } catch (MeasurementException e) {
      library = new Card.Obstacle(Card.Obstacle.Kind.Library, e.getMessage() + " " + e.remedy());
    }
    var names = new LinkedHashSet<>(openable);
    names.addAll(files.list(SystemFiles.RDMA_DEVICES));
    for (String name : names) {
      Pci pci =
          new PciBus(files)
              .pciOf(name)
              .map(place -> place.withSerialNumber(vpd.serialNumberOf(name).orElse(null)))
              .orElse(null);
      List<Port> found = portsOf(name, pci, openable.contains(name), platform, library);
      ports.addAll(found);
      if (found.isEmpty()) {
        unreadable.add(
            name + " is listed in /sys/class/infiniband, and has no port that can be read.");
      }
    }
    if (ports.isEmpty() && library != null) {
      unreadable.add(library.detail());
    }
    List<Port> withRoles = PortRoles.assign(files, vpd, ports);
    return new Host(
        node,
        files.isLive() ? PortModules.addTo(withRoles, TIME_FOR_MODULES) : withRoles,
        new ProcessLimits(files).lockableBytes().orElse(null),
        files.isLive() ? grants(System.getenv()) : Map.of(),
        List.copyOf(unreadable),
        platform,
        files.isLive() ? resourceUsage() : null,
        KernelLog.history(files).orElse(null),
        StorageServicesReader.read(files).orElse(null));
  }

  public Optional<String> hostname() {
    return files.head("proc/sys/kernel/hostname", 256).filter(name -> !name.isEmpty());
  }

  private List<Port> portsOf(
      String name,
      @Nullable Pci pci,
      boolean openable,
      Platform platform,
      Card.@Nullable Obstacle library) {
    var device = new DeviceReader(files, name);
    Card.Obstacle obstacle = library;
    if (openable) {
      try (var scope = new NativeScope()) {
        return device.fromVerbs(VerbsDevice.open(scope, name), pci);
      } catch (MeasurementException e) {
        obstacle = new Card.Obstacle(Card.Obstacle.Kind.Refusal, e.getMessage() + " " + e.remedy());
      }
    } else if (obstacle == null && files.isLive()) {
      // libibverbs warns anew each time about a device that it does not list.
      obstacle = device.providerObstacle(StandardError.during(VerbsDevice::names));
    }
    return device.fromSysfs(device.kernelObstacle(platform.modules()).orElse(obstacle), pci);
  }

  private @Nullable List<ResourceUsage> resourceUsage() {
    try {
      List<ResourceUsage> devices = new ResourceUsageReader().read();
      return devices.stream().map(usage -> usage.withLargestOwners(MAX_OWNERS)).toList();
    } catch (MeasurementException noNetlink) {
      return null;
    }
  }

  /**
   * Returns the devices that device plugins allocated to this pod. A privileged pod sees every
   * device, so only these variables tell.
   */
  static Map<String, List<String>> grants(Map<String, String> environment) {
    return environment.entrySet().stream()
        .filter(entry -> entry.getKey().startsWith(Host.GRANT_PREFIX))
        .filter(entry -> !entry.getKey().endsWith("_INFO"))
        .collect(toMap(Map.Entry::getKey, entry -> List.of(entry.getValue().split(",", -1))));
  }
}
