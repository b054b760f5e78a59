package io.rdmabench.model.host;

import com.fasterxml.jackson.annotation.JsonIgnore;

/**
 * The transport of a mount or a block device, according to the kernel.
 *
 * @param protocol such as nfs4, cifs, lustre, nvme or iscsi; otherwise the file system's type
 * @param evidence a sentence that says what was read, and where
 */
public record StorageTransport(String protocol, TransportType transport, String evidence) {

  /**
   * Whether it shows which way the data went. Lustre names only a server's primary network, and
   * LNet's Multi-Rail may send the data over any other.
   */
  @JsonIgnore
  public boolean isConclusive() {
    return switch (transport) {
      case Tcp, Local -> true;
      case Rdma -> !protocol.equals("lustre");
      case Unknown -> false;
    };
  }

  /** What carries the data. */
  public enum TransportType {
    Rdma,
    /** TCP or UDP, for all of the data or a part of it. */
    Tcp,
    /** No RDMA network: this host's own disk or memory, or a disk on Fibre Channel. */
    Local,
    Unknown
  }
}
