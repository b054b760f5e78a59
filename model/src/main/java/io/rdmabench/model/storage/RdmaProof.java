package io.rdmabench.model.storage;

import io.rdmabench.model.host.StorageTransport;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The evidence of what carried one measurement: the kernel's word, and the ports' counters.
 *
 * @param ports those whose counters could be read, and that moved a share of the data
 * @param rdmaBytes what all RDMA ports moved in the direction of the data, less IPoIB; absent if no
 *     counter could be read
 * @param fromPackets whether a port counts packets alone, as Soft-RoCE does, so that its bytes are
 *     the most that those could hold
 * @param idleBytesPerSecond what they moved just before; read only where the kernel's word is not
 *     conclusive
 */
public record RdmaProof(
    StorageTransport kernel,
    List<PortBytes> ports,
    @Nullable Long rdmaBytes,
    boolean fromPackets,
    @Nullable Double idleBytesPerSecond) {
  public RdmaProof(StorageTransport kernel, List<PortBytes> ports, @Nullable Long rdmaBytes) {
    this(kernel, ports, rdmaBytes, false, null);
  }

  /**
   * What one port moved in the direction of the data, headers and other programs' traffic included.
   */
  public record PortBytes(String device, int port, long bytes) {}
}
