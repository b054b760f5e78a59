package io.rdmabench.runner.host.port;

import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import io.rdmabench.runner.ffm.linux.Ethtool;
import io.rdmabench.runner.ffm.linux.EthtoolNetlink;
import io.rdmabench.runner.host.system.PciBus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Reads the pause frames and the FEC errors of an Ethernet port, which sysfs does not show. */
final class EthernetEvents {
  private final List<String> uplinks;
  private final Function<String, Map<String, Long>> ethtool;

  /** The function gives the ethtool counters of an interface. */
  EthernetEvents(SysfsPort port, Function<String, Map<String, Long>> ethtool) {
    this.ethtool = ethtool;
    boolean isCard =
        port.isEthernet() && new PciBus(port.files()).driverOf(port.device()).isPresent();
    uplinks =
        isCard
            ? new PortInterfaces(port.files(), port.device(), port.number()).uplinks()
            : List.of();
  }

  /** Corrected FEC blocks are left out: a sound link has them all the time. */
  static Map<String, Long> askKernel(String networkInterface) {
    var counts = new HashMap<>(Ethtool.statistics(networkInterface));
    counts.keySet().removeIf(name -> !Counter.isPause(name));
    EthtoolNetlink.uncorrectableFecBlocks(networkInterface)
        .ifPresent(blocks -> counts.put(Counter.UNCORRECTABLE_FEC_BLOCKS, blocks));
    return counts;
  }

  /**
   * Sums those that each member of a bond has, since one that comes back would look like a rise.
   */
  Counters addTo(Counters reading) {
    List<Map<String, Long>> members = uplinks.stream().map(ethtool).toList();
    var sums = new TreeMap<String, Long>();
    members.forEach(counts -> counts.forEach((name, count) -> sums.merge(name, count, Long::sum)));
    members.forEach(counts -> sums.keySet().retainAll(counts.keySet()));
    sums.putAll(reading.events());
    return new Counters(reading.bytes(), reading.packets(), sums, reading.unknown());
  }
}
