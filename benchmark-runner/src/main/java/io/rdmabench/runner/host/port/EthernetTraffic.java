package io.rdmabench.runner.host.port;

import io.rdmabench.model.host.Counters;
import io.rdmabench.runner.host.system.PciBus;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads the traffic on an Ethernet port that its RDMA counters leave out, since those count only
 * one function's RDMA.
 */
final class EthernetTraffic {
  /** The ethtool counters of a physical port by driver, with %s for tx or rx. */
  private static final Map<String, String> PHYSICAL_COUNTERS =
      Map.of("mlx5_core", "%s_bytes_phy", "bnxt_en", "%s_bytes", "ice", "%s_bytes.nic");

  private final SystemFiles files;
  private final Function<String, Map<String, Long>> ethtool;
  private final String driver;
  private final List<String> folders;
  private final List<String> uplinks;
  private final boolean isInSwitchdevMode;

  /** The function gives the ethtool counters of an interface. */
  EthernetTraffic(SysfsPort port, Function<String, Map<String, Long>> ethtool) {
    this.ethtool = ethtool;
    files = port.files();
    var interfaces = new PortInterfaces(files, port.device(), port.number());
    // A software device has no PCI driver. Its packets are its interface's, which others may share.
    driver = port.isEthernet() ? new PciBus(files).driverOf(port.device()).orElse("") : "";
    folders = driver.isEmpty() ? List.of() : interfaces.physicalInterfaces();
    uplinks = driver.isEmpty() ? List.of() : interfaces.uplinks();
    isInSwitchdevMode = interfaces.isInSwitchdevMode();
  }

  /**
   * Adds to a reading. The statistics of an mlx5 interface leave RDMA out, except in switchdev
   * mode, where they are an old copy of the physical port's. Those of other drivers may include it.
   */
  Counters addTo(Counters rdma) {
    boolean isMlx5 = driver.equals("mlx5_core");
    Counters.Traffic own = isMlx5 && isInSwitchdevMode ? null : sum(folders, this::statistics);
    Counters.Traffic physical = sum(uplinks, this::physicalPort);
    return new Counters(
        rdma.bytes(),
        rdma.packets(),
        rdma.events(),
        rdma.unknown(),
        isMlx5 ? own : null,
        physical == null && !isMlx5 ? own : physical);
  }

  private Optional<Counters.Traffic> statistics(String folder) {
    return traffic(direction -> files.count(folder + "/statistics/" + direction + "_bytes"));
  }

  private Optional<Counters.Traffic> physicalPort(String uplink) {
    String name = PHYSICAL_COUNTERS.get(driver);
    if (name == null) {
      return Optional.empty();
    }
    Map<String, Long> counters = ethtool.apply(uplink);
    return traffic(direction -> Optional.ofNullable(counters.get(name.formatted(direction))));
  }

  private static Optional<Counters.Traffic> traffic(Function<String, Optional<Long>> bytes) {
    return bytes
        .apply("tx")
        .flatMap(sent -> bytes.apply("rx").map(received -> new Counters.Traffic(sent, received)));
  }

  /** Null unless every part was read, since a part that comes back would look like a rise. */
  private static Counters.@Nullable Traffic sum(
      List<String> parts, Function<String, Optional<Counters.Traffic>> read) {
    List<Counters.Traffic> counts =
        parts.stream().flatMap(part -> read.apply(part).stream()).toList();
    return counts.size() < parts.size()
        ? null
        : counts.stream().reduce(Counters.Traffic::plus).orElse(null);
  }
}
