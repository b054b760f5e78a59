package io.rdmabench.model.host;

import com.fasterxml.jackson.annotation.JsonIgnore;

/**
 * How the kernel says that a mount or a device is reached.
 *
 * @param protocol such as nfs4, cifs, lustre, nvme or iscsi; else the type of the file system
 * @param evidence what was read and where, in words
 */
public record StorageTransport(String protocol, TransportType transport, String evidence) {

  /**
   * Whether it tells which way the data went. Lustre names only a server's primary network, and
   * LNet's Multi-Rail may send the data by any other.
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
