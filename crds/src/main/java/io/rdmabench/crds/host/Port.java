package io.rdmabench.crds.host;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One port of an RDMA device.
 *
 * @param dataRateGbps the link's rate after line coding; absent when the port is not up
 * @param mtuBytes the active RDMA MTU
 * @param gids the filled slots of the GID table
 * @param addresses this process's IP addresses on the port's network interfaces
 * @param partitionKeys the partition table, without its empty tail
 */
public record Port(
    String device,
    int port,
    State state,
    LinkLayer linkLayer,
    @Nullable Double dataRateGbps,
    int mtuBytes,
    int lid,
    List<Gid> gids,
    List<IpAddress> addresses,
    List<Integer> partitionKeys,
    Card card) {

  /**
   * The bits of a partition key that name the partition. The other says whether the port is a full
   * member.
   */
  public static final int PARTITION_MASK = 0x7fff;

  /** The port's logical state. Only an active one carries traffic. */
  public enum State {
    Unknown,
    Down,
    Initializing,
    Armed,
    Active
  }

  /** What the cable speaks. */
  public enum LinkLayer {
    InfiniBand,
    Ethernet
  }

  /** The name that people use: {@code mlx5_0}, or {@code mlx4_0:2} beyond the first port. */
  public String label() {
    return label(device, port);
  }

  public static String label(String device, int port) {
    return port == 1 ? device : device + ":" + port;
  }

  public boolean speaksRoce() {
    return linkLayer == LinkLayer.Ethernet && !card.iwarp();
  }

  /** The slot of a partition table that holds a partition, preferring full membership. */
  public static Optional<Integer> partitionIndex(List<Integer> table, int partitionKey) {
    return table.stream()
        .filter(key -> (key & PARTITION_MASK) == (partitionKey & PARTITION_MASK))
        .max(Integer::compare)
        .map(table::indexOf);
  }
}
