package io.rdmabench.runner.storage.transport;

import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Reads which LNet networks a Lustre file system is reached on, from network identifiers such as
 * 192.0.2.7@o2ib1.
 */
record LustreNetworks(SystemFiles files) {
  private static final Pattern NETWORK = Pattern.compile("@(o2ib|[a-z]+)");
  private static final Set<String> RDMA_NETWORKS = Set.of("o2ib", "efa", "kfi", "gni");
  private static final List<String> RDMA_DRIVERS = List.of("ko2iblnd", "kefalnd", "kkfilnd");

  /** Releases differ in where they keep the state of each connection. */
  private static final List<String> DATA_CLIENTS =
      List.of("proc/fs/lustre/osc/", "sys/kernel/debug/lustre/osc/");

  /** The source lists the management servers, and ends with the file system's name. */
  StorageTransport transportOf(String source) {
    String name = source.replaceFirst(".*:/", "").replaceFirst("/.*", "");
    List<String> connections =
        DATA_CLIENTS.stream()
            .flatMap(
                folder ->
                    files.list(folder).stream()
                        .filter(client -> client.startsWith(name + "-OST"))
                        .flatMap(
                            client ->
                                files
                                    .field(
                                        folder + client + "/import", "       current_connection:")
                                    .stream()))
            .filter(identifier -> identifier.contains("@"))
            .toList();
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
      return new StorageTransport("lustre", StorageTransport.TransportType.Rdma, evidence);
    }
    return networks.contains("tcp")
            && RDMA_DRIVERS.stream().allMatch(driver -> !files.exists("sys/module/" + driver))
        ? new StorageTransport("lustre", StorageTransport.TransportType.Tcp, evidence)
        : new StorageTransport(
            "lustre",
            StorageTransport.TransportType.Unknown,
            evidence + " With Multi-Rail the data may take another network.");
  }
}
