package io.rdmabench.runner.host.port;

import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import io.rdmabench.runner.host.system.PciBus;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Reads a port's counters, with those of its network interface and of its PCIe path. */
public final class PortCounters {
  /** Data counters count 4-byte words, at any width of the link. */
  private static final int WORD_BYTES = 4;

  private static final long FULL_32_BITS = 0xffffffffL;

  /** The name that is reported as missing when a RoCE driver has no loss counter. */
  private static final String ANY_LOSS = "packet_loss";

  private static final Map<String, String> PCIE_TOTALS =
      Map.ofEntries(
          Map.entry("aer_dev_correctable", "TOTAL_ERR_COR"),
          Map.entry("aer_dev_nonfatal", "TOTAL_ERR_NONFATAL"),
          Map.entry("aer_dev_fatal", "TOTAL_ERR_FATAL"));

  private final SystemFiles files;
  private final SysfsPort sysfs;
  private final List<String> pciFolders;
  private final Map<Counter, List<String>> sources = new HashMap<>();
  private final boolean lacksLossCounters;

  public PortCounters(SystemFiles files, String device, int port) {
    this.files = files;
    sysfs = new SysfsPort(files, device, port);
    pciFolders = new PciBus(files).foldersToRoot(device);
    List<String> physical = new PortInterfaces(files, device, port).physicalInterfaces();
    addSources(List.of(sysfs.path("counters")));
    addSources(List.of(sysfs.path("hw_counters")));
    addSources(physical);
    addSources(physical.stream().map(netdev -> netdev + "/statistics").toList());
    boolean roce = sysfs.isEthernet() && !sysfs.isIwarp();
    // The standard counters cover only what the port itself discards.
    lacksLossCounters =
        roce
            && files.list(sysfs.path("hw_counters")).stream()
                .noneMatch(name -> Counter.isOf(Counter.Kind.Loss, name));
  }

  /** Returns the current values, or nothing for a port without counters. */
  public Optional<Counters> read() {
    var events = new TreeMap<String, Long>();
    var unknown = new TreeMap<String, Counters.UnknownCause>();
    sources.forEach(
        (counter, parts) -> {
          List<Long> counts = parts.stream().flatMap(file -> files.count(file).stream()).toList();
          if (counts.size() < parts.size()) {
            unknown.put(counter.name(), Counters.UnknownCause.Unreadable);
            return;
          }
          long count = counts.stream().mapToLong(Long::longValue).sum();
          events.put(counter.name(), count);
          // Only the standard counters have a known width. A driver's counter of the same name may
          // be wider.
          if (counter.bits() > 0
              && parts.getFirst().startsWith(sysfs.path("counters/"))
              && count == (1L << counter.bits()) - 1) {
            unknown.put(counter.name(), Counters.UnknownCause.Saturated);
          }
        });
    if (lacksLossCounters) {
      unknown.put(ANY_LOSS, Counters.UnknownCause.Missing);
    }
    for (String function : pciFolders) {
      PCIE_TOTALS.forEach(
          (name, total) ->
              files
                  .numericField(function + "/" + name, total)
                  .ifPresent(count -> events.merge(name, count, Long::sum)));
    }
    Optional<Counters.Traffic> bytes =
        traffic("counters_ext", "port_xmit_data_64", "port_rcv_data_64", WORD_BYTES)
            .or(() -> traffic("counters", "port_xmit_data", "port_rcv_data", WORD_BYTES))
            .or(() -> traffic("hw_counters", "tx_bytes", "rx_bytes", 1))
            .or(() -> traffic("hw_counters", "tx_rdma_ucast_bytes", "rx_rdma_ucast_bytes", 1))
            .or(() -> traffic("hw_counters", "sent_bytes", "rcvd_bytes", 1));
    // Soft-RoCE counts no bytes on most kernels.
    Optional<Counters.Traffic> packets =
        bytes.isPresent() ? Optional.empty() : traffic("hw_counters", "sent_pkts", "rcvd_pkts", 1);
    return events.isEmpty() && unknown.isEmpty() && bytes.isEmpty() && packets.isEmpty()
        ? Optional.empty()
        : Optional.of(new Counters(bytes.orElse(null), packets.orElse(null), events, unknown));
  }

  /**
   * Adds the counters in these directories, summing those of the same name. A counter that an
   * earlier call found keeps its source.
   */
  private void addSources(List<String> folders) {
    for (String folder : folders) {
      for (String name : files.list(folder)) {
        List<String> parts = folders.stream().map(source -> source + "/" + name).toList();
        Counter.named(name).ifPresent(counter -> sources.putIfAbsent(counter, parts));
      }
    }
  }

  private Optional<Counters.Traffic> traffic(String group, String sent, String received, int unit) {
    Optional<Long> out = total(group + "/" + sent);
    Optional<Long> in = total(group + "/" + received);
    return out.isEmpty() || in.isEmpty()
        ? Optional.empty()
        : Optional.of(new Counters.Traffic(out.get() * unit, in.get() * unit));
  }

  /**
   * Reads a traffic counter, unless it is saturated: older cards count in 32 bits, which a few
   * seconds of traffic fill.
   */
  private Optional<Long> total(String file) {
    return files.count(sysfs.path(file)).filter(count -> count != FULL_32_BITS);
  }
}
