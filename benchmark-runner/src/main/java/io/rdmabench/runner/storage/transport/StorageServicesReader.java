package io.rdmabench.runner.storage.transport;

import io.rdmabench.model.host.StorageServices;
import io.rdmabench.model.host.StorageServices.NfsServer;
import io.rdmabench.model.host.StorageServices.SmbServer;
import io.rdmabench.runner.host.system.SystemFiles;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a host's NFS and SMB servers and its network mounts, from the live system or a capture. */
public final class StorageServicesReader {
  private StorageServicesReader() {}

  /** Returns nothing if the host has no server and no network mount. */
  public static Optional<StorageServices> read(SystemFiles files) {
    // In a runner pod, the node's mounts and files are visible only through PID 1.
    boolean asNode = files.isLive() && Files.isReadable(files.path("proc/1/root"));
    String node = asNode ? "proc/1/root/" : "";
    var mounts = new MountTransports(files, asNode ? "1" : "self").networkMounts();
    var services = new StorageServices(nfs(files, node), smb(files, node), mounts);
    boolean any = services.nfs() != null || services.smb() != null || !services.mounts().isEmpty();
    return any ? Optional.of(services) : Optional.empty();
  }

  /**
   * Whether a working rpcrdma is loaded. Vendor OFED installs a dummy module of that name, which
   * does not depend on rdma_cm.
   */
  public static boolean hasNfsOverRdma(SystemFiles files) {
    return files.list("sys/module/rdma_cm/holders").contains("rpcrdma")
        || files.text("proc/sys/sunrpc/rdma_slot_table_entries").isPresent();
  }

  private static @Nullable NfsServer nfs(SystemFiles files, String node) {
    String listeners = files.text(node + "proc/fs/nfsd/portlist").orElse("");
    List<Integer> rdmaPorts =
        listeners
            .lines()
            .filter(line -> line.matches("rdma \\d{1,5}"))
            .map(line -> Integer.valueOf(line.substring("rdma ".length())))
            .distinct()
            .toList();
    return listeners.isEmpty() ? null : new NfsServer(rdmaPorts, hasNfsOverRdma(files));
  }

  /**
   * The ksmbd module depends on the RDMA stack exactly if it has SMB Direct. If ksmbd is built into
   * the kernel, that cannot be seen.
   */
  private static @Nullable SmbServer smb(SystemFiles files, String node) {
    Optional<String> state = files.text("sys/class/ksmbd-control/stats");
    boolean running = state.filter(text -> text.contains("running")).isPresent();
    if (!running
        && Stream.of("run/samba/smbd.pid", "run/smbd.pid")
            .anyMatch(file -> files.text(node + file).isPresent())) {
      return new SmbServer(SmbServer.Program.Samba, true, false);
    } else if (state.isEmpty()) {
      return null;
    }
    boolean isModule = files.exists("sys/module/ksmbd/initstate");
    boolean usesRdma =
        Stream.of("rdma_cm", "smbdirect")
            .anyMatch(stack -> files.list("sys/module/" + stack + "/holders").contains("ksmbd"));
    return new SmbServer(SmbServer.Program.Ksmbd, running, isModule ? usesRdma : null);
  }
}
