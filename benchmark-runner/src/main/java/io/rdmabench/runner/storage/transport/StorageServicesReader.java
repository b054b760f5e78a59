package io.rdmabench.runner.storage.transport;

import static java.util.function.Predicate.not;

import io.rdmabench.model.host.StorageServices;
import io.rdmabench.runner.host.system.SystemFiles;
import java.nio.file.Files;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads what a host, or a recorded one, offers and uses of storage over RDMA. */
public final class StorageServicesReader {
  private StorageServicesReader() {}

  /** Absent if it has no server and no network mount. */
  public static Optional<StorageServices> read(SystemFiles files) {
    // In a runner pod, only the node's first process has the node's mounts and files.
    boolean asNode = files.isLive() && Files.isReadable(files.path("proc/1/root"));
    String node = asNode ? "proc/1/root/" : "";
    var services =
        new StorageServices(
            nfs(files, node).orElse(null),
            smb(files, node).orElse(null),
            new MountTransports(files, asNode ? "1" : "self").networkMounts());
    return Optional.of(services)
        .filter(
            _ -> services.nfs() != null || services.smb() != null || !services.mounts().isEmpty());
  }

  /**
   * Vendor OFED installs put an empty module of this name in its place, which needs no RDMA stack.
   */
  public static boolean hasNfsOverRdma(SystemFiles files) {
    return files.list("sys/module/rdma_cm/holders").contains("rpcrdma")
        || files.text("proc/sys/sunrpc/rdma_slot_table_entries").isPresent();
  }

  private static Optional<StorageServices.NfsServer> nfs(SystemFiles files, String node) {
    return files
        .text(node + "proc/fs/nfsd/portlist")
        .filter(not(String::isEmpty))
        .map(
            listeners ->
                new StorageServices.NfsServer(
                    listeners
                        .lines()
                        .filter(line -> line.matches("rdma \\d{1,5}"))
                        .map(line -> Integer.valueOf(line.substring("rdma ".length())))
                        .distinct()
                        .toList(),
                    hasNfsOverRdma(files)));
  }

  /**
   * The module uses the RDMA stack if and only if it was built with SMB Direct. One that is built
   * in shows nothing.
   */
  private static Optional<StorageServices.SmbServer> smb(SystemFiles files, String node) {
    Optional<String> state = files.text("sys/class/ksmbd-control/stats");
    boolean running = state.filter(text -> text.contains("running")).isPresent();
    if (!running
        && Stream.of("run/samba/smbd.pid", "run/smbd.pid")
            .anyMatch(file -> files.text(node + file).isPresent())) {
      return Optional.of(
          new StorageServices.SmbServer(StorageServices.SmbServer.Program.Samba, true, false));
    }
    return state.map(
        _ ->
            new StorageServices.SmbServer(
                StorageServices.SmbServer.Program.Ksmbd,
                running,
                !files.exists("sys/module/ksmbd/initstate")
                    ? null
                    : Stream.of("rdma_cm", "smbdirect")
                        .anyMatch(
                            stack ->
                                files.list("sys/module/" + stack + "/holders").contains("ksmbd"))));
  }
}
