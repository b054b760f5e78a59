package io.rdmabench.model.storage;

import io.rdmabench.model.host.StorageTransport;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The evidence for RDMA in one measurement: the kernel's transport, and the ports' counters.
 *
 * @param ports the ports with readable counters that moved a share of the data
 * @param rdmaBytes what all RDMA ports moved in the direction of the data, less IPoIB; absent if no
 *     counter could be read
 * @param fromPackets whether a port counts only packets, as Soft-RoCE does, so that its bytes are
 *     an upper bound
 * @param idleBytesPerSecond the ports' rate just before; read only if the transport is inconclusive
 */
public record RdmaProof(
    StorageTransport kernel,
    List<PortBytes> ports,
    @Nullable Long rdmaBytes,
    boolean fromPackets,
    @Nullable Double idleBytesPerSecond) {

  /**
   * What one port moved in the direction of the data, headers and other programs' traffic included.
   */
  public record PortBytes(String device, int port, long bytes) {
    public boolean is(String otherDevice, int otherPort) {
      return device.equals(otherDevice) && port == otherPort;
    }
  }
}
