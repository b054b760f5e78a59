package io.rdmabench.model.host;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A host's file servers and network mounts.
 *
 * @param nfs absent if the kernel's NFS server is not running
 * @param smb absent if the host has no SMB server
 */
public record StorageServices(
    @Nullable NfsServer nfs, @Nullable SmbServer smb, List<NetworkMount> mounts) {
  public static final String RPCRDMA_REMEDY =
      "Try modprobe rpcrdma. NVIDIA's OFED and DOCA leave it out: install mlnx-nfsrdma-dkms"
          + " (Debian, Ubuntu) or kmod-mlnx-nfsrdma (RHEL), or install OFED with --with-nfsrdma."
          + " Otherwise it is in the kernel's extra modules, such as linux-modules-extra.";
  public static final String NFS_LISTENER_REMEDY =
      "On the server, set rdma=y under [nfsd] in /etc/nfs.conf and restart it, or run: echo rdma"
          + " 20049 >/proc/fs/nfsd/portlist.";

  /**
   * The kernel's NFS server.
   *
   * @param rdmaPorts the ports on which it listens for RDMA
   */
  public record NfsServer(List<Integer> rdmaPorts, boolean rdmaModuleLoaded) {}

  /**
   * An SMB server.
   *
   * @param builtWithSmbDirect absent if that cannot be read
   */
  public record SmbServer(Program program, boolean running, @Nullable Boolean builtWithSmbDirect) {
    /** The server's implementation. Only ksmbd can have SMB Direct. */
    public enum Program {
      Ksmbd,
      Samba
    }
  }

  /** A mounted network file system. */
  public record NetworkMount(String path, String source, StorageTransport carrier) {}
}
