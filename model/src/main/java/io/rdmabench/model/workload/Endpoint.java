package io.rdmabench.model.workload;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Port;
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
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY) String device,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int port,
    @Nullable Gid gid,
    @Nullable String address) {
  /**
   * A perftest server or a storage client. Its device and port are unknown, and absent from JSON.
   */
  public static Endpoint withoutDevice(String node, String rail) {
    return new Endpoint(node, rail, "", 0, null, null);
  }

  public boolean hasDevice() {
    return !device.isEmpty();
  }

  /** The name that people use, such as {@code gpu-17/mlx5_3}. */
  public String label() {
    return hasDevice() ? node + "/" + Port.label(device, port) : node;
  }

  public PortId id() {
    return new PortId(node, rail);
  }
}
