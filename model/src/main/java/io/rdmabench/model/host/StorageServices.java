package io.rdmabench.model.host;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a host offers and uses of storage over RDMA.
 *
 * @param nfs absent if the kernel's NFS server is not running
 * @param smb absent if it has no SMB server
 * @param mounts its network file systems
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
   * @param rdmaPorts those on which it listens for RDMA
   */
  public record NfsServer(List<Integer> rdmaPorts, boolean rdmaModuleLoaded) {}

  /**
   * An SMB server.
   *
   * @param builtWithSmbDirect absent if that cannot be read
   */
  public record SmbServer(Program program, boolean running, @Nullable Boolean builtWithSmbDirect) {
    /** Only the kernel's own can have SMB Direct. */
    public enum Program {
      Ksmbd,
      Samba
    }
  }

  /** A mounted network file system. */
  public record NetworkMount(String path, String source, StorageTransport carrier) {}
}
