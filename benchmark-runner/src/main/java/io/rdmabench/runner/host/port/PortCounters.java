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
import java.util.stream.Stream;

/** Reads a port's counters, with those of its network interface and of its PCIe path. */
public final class PortCounters {
  /** Data counters count 4-byte words, at any width of the link. */
  private static final int WORD_BYTES = 4;

  private static final long FULL_32_BITS = 0xffffffffL;

  /** The name that is reported as missing when a RoCE driver has no loss counter. */
  private static final String ANY_LOSS = "packet_loss";

  private static final Map<String, String> PCIE_TOTALS =
      Map.of(
          "aer_dev_correctable",
          "TOTAL_ERR_COR",
          "aer_dev_nonfatal",
          "TOTAL_ERR_NONFATAL",
          "aer_dev_fatal",
          "TOTAL_ERR_FATAL");

  private final SystemFiles files;
  private final String folder;
  private final List<String> pciFolders;
  private final Map<Counter, List<String>> sources = new HashMap<>();
  private final boolean lacksLossCounters;

  public PortCounters(SystemFiles files, String device, int port) {
    this.files = files;
    folder = SysfsPorts.folderOf(device, port);
    pciFolders = new PciBus(files).foldersToRoot(device);
    List<String> physical = new PortInterfaces(files, device, port).physicalInterfaces();
    Stream.of(
            List.of(folder + "/counters"),
            List.of(folder + "/hw_counters"),
            physical,
            physical.stream().map(netdev -> netdev + "/statistics").toList())
        .forEach(this::addSources);
    // The standard counters cover only what the port itself discards.
    lacksLossCounters =
        new SysfsPorts(files).isRoce(device, port)
            && files.list(folder + "/hw_counters").stream()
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
              && parts.getFirst().startsWith(folder + "/counters/")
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
    folders.stream()
        .flatMap(source -> files.list(source).stream())
        .flatMap(name -> Counter.named(name).stream())
        .forEach(
            counter ->
                sources.putIfAbsent(
                    counter,
                    folders.stream().map(source -> source + "/" + counter.name()).toList()));
  }

  private Optional<Counters.Traffic> traffic(String group, String sent, String received, int unit) {
    return total(group + "/" + sent)
        .flatMap(
            out ->
                total(group + "/" + received)
                    .map(in -> new Counters.Traffic(out * unit, in * unit)));
  }

  /**
   * Reads a traffic counter, unless it is saturated: older cards count in 32 bits, which a few
   * seconds of traffic fill.
   */
  private Optional<Long> total(String file) {
    return files.count(folder + "/" + file).filter(count -> count != FULL_32_BITS);
  }
}
