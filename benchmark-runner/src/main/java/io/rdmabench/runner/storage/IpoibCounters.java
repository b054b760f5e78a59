package io.rdmabench.runner.storage;

import io.rdmabench.runner.host.system.SystemFiles;
import java.util.Optional;

/** An InfiniBand port's counters take in IPoIB, which is TCP to its users and no proof of RDMA. */
record IpoibCounters(SystemFiles files) {
  private static final long ARPHRD_INFINIBAND = 32;
  private static final String OWN_INTERFACES = "sys/class/net/";

  /** A pod with a network of its own sees the node's interfaces only through the node's init. */
  private static final String NODES_INTERFACES = "proc/1/root/" + OWN_INTERFACES;

  /** What all its interfaces have sent, or received. A bond would count its members' again. */
  long bytes(boolean sent) {
    String folder = files.list(NODES_INTERFACES).isEmpty() ? OWN_INTERFACES : NODES_INTERFACES;
    return files.list(folder).stream()
        .map(folder::concat)
        .filter(
            wire ->
                files.count(wire + "/type").equals(Optional.of(ARPHRD_INFINIBAND))
                    && files.list(wire + "/bonding").isEmpty())
        .mapToLong(
            wire ->
                files
                    .count(wire + (sent ? "/statistics/tx_bytes" : "/statistics/rx_bytes"))
                    .orElse(0L))
        .sum();
  }
}
