package io.rdmabench.runner.host;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.crds.host.Card;
import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.host.IpAddress;
import io.rdmabench.crds.host.Port;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.Device;
import io.rdmabench.runner.ffm.Scope;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Gathers the facts that the planner needs. One device that cannot be read never hides the others.
 */
public record HostReader(SystemFiles files) {
  private static final Set<Integer> SOFTWARE_VENDORS = Set.of(0xffffff, 0x626d74); // rxe, siw

  public Host read(String node) {
    var ports = new ArrayList<Port>();
    var unreadable = new ArrayList<String>();
    try {
      List<String> devices = Device.names();
      for (String device : devices) {
        try (var scope = new Scope()) {
          ports.addAll(ports(device, Device.open(scope, device)));
        } catch (MeasurementException e) {
          unreadable.add("%s: %s %s".formatted(device, e.getMessage(), e.remedy()));
        }
      }
      files.list("sys/class/infiniband").stream()
          .filter(device -> !devices.contains(device))
          .forEach(
              device ->
                  unreadable.add(
                      device
                          + " is in sysfs, but libibverbs does not list it. Check that its file in"
                          + " /dev/infiniband exists and that its user-space provider is"
                          + " installed."));
    } catch (MeasurementException e) {
      unreadable.add(e.getMessage() + " " + e.remedy());
    }
    return new Host(
        node,
        List.copyOf(ports),
        new ProcessLimits(files).lockableBytes().orElse(null),
        grants(System.getenv()),
        List.copyOf(unreadable));
  }

  /** Where a device sits on the PCI bus, if it does. */
  public Optional<Card.Pci> pci(String device) {
    String function = "sys/class/infiniband/" + device + "/device";
    // A virtual function shares its physical function's link, and reports none of its own.
    String link = Files.exists(files.path(function + "/physfn")) ? function + "/physfn" : function;
    return files
        .resolved(function)
        .map(path -> path.getFileName().toString())
        .filter(name -> name.matches("\\p{XDigit}{4,}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.[0-7]"))
        .map(
            address ->
                new Card.Pci(
                    address,
                    files
                        .number(function + "/numa_node")
                        .filter(node -> node >= 0)
                        .map(Double::intValue)
                        .orElse(null),
                    files.number(link + "/max_link_speed").orElse(null),
                    files
                        .number(link + "/max_link_width")
                        .filter(lanes -> lanes >= 1 && lanes <= 32)
                        .map(Double::intValue)
                        .orElse(null)));
  }

  private List<Port> ports(String name, Device device) {
    Device.Attributes attributes = device.attributes();
    boolean software =
        SOFTWARE_VENDORS.contains(attributes.vendorId())
            || files
                .resolved("sys/class/infiniband/" + name)
                .map(path -> path.toString().contains("/devices/virtual/"))
                .orElse(false);
    return IntStream.rangeClosed(1, attributes.ports())
        .mapToObj(
            number -> {
              Device.PortAttributes port = device.port(number);
              List<Device.GidSlot> gids = device.gids(number);
              var card =
                  new Card(
                      "%x:%x".formatted(attributes.vendorId(), attributes.partId()),
                      attributes.firmware().isBlank() ? null : attributes.firmware(),
                      software,
                      attributes.iwarp(),
                      pci(name).orElse(null),
                      new Card.Limits(
                          port.maxMessageBytes(),
                          attributes.maxQueuePairs(),
                          attributes.maxQueueDepth(),
                          attributes.maxOutstandingReads(),
                          attributes.atomics(),
                          attributes.sharedReceiveQueues()));
              // A port that is down still reports a rate, which means nothing.
              Double rate =
                  port.state() == Port.State.Down
                      ? null
                      : LinkRates.dataRateGbps(port.linkLayer(), port.widthCode(), port.speedCode())
                          .orElse(null);
              List<IpAddress> addresses =
                  port.linkLayer() == Port.LinkLayer.InfiniBand
                      ? PortAddresses.onInterfaces(ipoibInterfaces(name, number))
                      : attributes.iwarp()
                          ? PortAddresses.onInterfacesOf(gids)
                          : PortAddresses.matching(gids);
              return new Port(
                  name,
                  number,
                  port.state(),
                  port.linkLayer(),
                  rate,
                  port.mtuBytes(),
                  port.lid(),
                  gids.stream().map(Device.GidSlot::gid).toList(),
                  addresses,
                  device.partitionKeys(number),
                  card);
            })
        .toList();
  }

  private List<String> ipoibInterfaces(String device, int port) {
    String folder = "sys/class/infiniband/" + device + "/device/net";
    return files.list(folder).stream()
        .filter(name -> files.number(folder + "/" + name + "/dev_port").orElse(0.0) == port - 1)
        .toList();
  }

  /** A privileged pod sees every device, and only these variables say which are its own. */
  static Map<String, List<String>> grants(Map<String, String> environment) {
    return environment.keySet().stream()
        .filter(name -> name.startsWith(Host.GRANT_PREFIX) && !name.endsWith("_INFO"))
        .collect(
            toMap(
                name -> name,
                name -> List.of(requireNonNull(environment.get(name)).split(",", -1))));
  }
}
