package io.rdmabench.crds.run;

import io.rdmabench.crds.host.Gid;
import io.rdmabench.crds.host.Port;
import org.jspecify.annotations.Nullable;

/**
 * One end of a pair: a port, and the address that it sends from.
 *
 * @param gid absent on iWARP, and on InfiniBand unless a slot was asked for
 * @param address the IP address for librdmacm, where the port has one
 */
public record Endpoint(
    String node,
    String rail,
    String device,
    int port,
    @Nullable Gid gid,
    @Nullable String address) {
  /** The name that people use, such as {@code gpu-17/mlx5_3}. */
  public String label() {
    return node + "/" + Port.label(device, port);
  }

  public PortId id() {
    return new PortId(node, rail);
  }
}
