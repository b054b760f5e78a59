package io.rdmabench.runner.storage;

import io.rdmabench.runner.host.system.SystemFiles;
import java.util.Optional;

/**
 * Reads the byte counters of IPoIB interfaces. An InfiniBand port counts their traffic too,
 * although it is TCP/IP and no proof of RDMA.
 */
record IpoibCounters(SystemFiles files) {
  private static final long ARPHRD_INFINIBAND = 32;
  private static final String OWN_INTERFACES = "sys/class/net/";

  /** A pod with its own network namespace sees the node's interfaces only through PID 1. */
  private static final String NODES_INTERFACES = "proc/1/root/" + OWN_INTERFACES;

  /**
   * The bytes sent or received by all interfaces. Bonds are skipped, since their members are
   * counted.
   */
  long bytes(boolean sent) {
    String directory = files.list(NODES_INTERFACES).isEmpty() ? OWN_INTERFACES : NODES_INTERFACES;
    String counter = sent ? "/statistics/tx_bytes" : "/statistics/rx_bytes";
    return files.list(directory).stream()
        .map(directory::concat)
        .filter(netdev -> files.count(netdev + "/type").equals(Optional.of(ARPHRD_INFINIBAND)))
        .filter(netdev -> files.list(netdev + "/bonding").isEmpty())
        .mapToLong(netdev -> files.count(netdev + counter).orElse(0L))
        .sum();
  }
}
