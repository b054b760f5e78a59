package io.rdmabench.runner.storage.transport;

import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.host.StorageTransport.TransportType;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads the LNet networks of a Lustre file system from NIDs such as 192.0.2.7@o2ib1. */
record LustreNetworks(SystemFiles files) {
  private static final Pattern NETWORK = Pattern.compile("@(o2ib|[a-z]+)");
  private static final Set<String> RDMA_NETWORKS = Set.of("o2ib", "efa", "kfi", "gni");
  private static final List<String> RDMA_DRIVERS = List.of("ko2iblnd", "kefalnd", "kkfilnd");

  /** Lustre releases differ in where they show the state of each connection to an OST. */
  private static final List<String> OSC_DIRECTORIES =
      List.of("proc/fs/lustre/osc/", "sys/kernel/debug/lustre/osc/");

  /**
   * The transport of a mount, whose source is the management servers' NIDs and the file system's
   * name.
   */
  StorageTransport transportOf(String source) {
    String name = source.replaceFirst(".*:/", "").replaceFirst("/.*", "");
    var connections = new ArrayList<String>();
    for (String directory : OSC_DIRECTORIES) {
      for (String osc : files.list(directory)) {
        if (osc.startsWith(name + "-OST")) {
          files
              .field(directory + osc + "/import", "       current_connection:")
              .filter(nid -> nid.contains("@"))
              .ifPresent(connections::add);
        }
      }
    }
    List<String> networks =
        NETWORK
            .matcher(connections.isEmpty() ? source : String.join(" ", connections))
            .results()
            .map(match -> match.group(1))
            .distinct()
            .toList();
    String evidence =
        "Its %s are on %s."
            .formatted(
                connections.isEmpty() ? "management servers" : "data servers",
                networks.isEmpty() ? "no named network" : String.join(" and ", networks));
    if (!networks.isEmpty() && RDMA_NETWORKS.containsAll(networks)) {
      return new StorageTransport("lustre", TransportType.Rdma, evidence);
    } else if (networks.contains("tcp")
        && RDMA_DRIVERS.stream().noneMatch(driver -> files.exists("sys/module/" + driver))) {
      return new StorageTransport("lustre", TransportType.Tcp, evidence);
    }
    String doubt = " With Multi-Rail the data may take another network.";
    return new StorageTransport("lustre", TransportType.Unknown, evidence + doubt);
  }
}
