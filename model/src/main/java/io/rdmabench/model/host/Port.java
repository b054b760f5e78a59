package io.rdmabench.model.host;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_DEFAULT;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One port of an RDMA device.
 *
 * @param dataRateGbps the link's rate after line coding; absent when the port is not up
 * @param mtuBytes the active RDMA MTU; 0, and absent from JSON, where only sysfs was read
 * @param gids the filled slots of the GID table; absent where a recording lacks it
 * @param addresses this process's IP addresses on the port's network interfaces
 * @param partitionKeys the partition table, without its empty tail
 * @param counters what they stood at before the run, without the zeros
 */
public record Port(
    String device,
    int port,
    State state,
    LinkLayer linkLayer,
    @Nullable Double dataRateGbps,
    @JsonInclude(NON_DEFAULT) int mtuBytes,
    @JsonInclude(NON_DEFAULT) int lid,
    @Nullable List<Gid> gids,
    List<IpAddress> addresses,
    List<Integer> partitionKeys,
    Card card,
    @Nullable PortLink link,
    @Nullable Counters counters) {

  /**
   * The bits of a partition key that name the partition. The other says whether the port is a full
   * member.
   */
  public static final int PARTITION_MASK = 0x7fff;

  /** No RDMA packet carries more. */
  public static final int LARGEST_MTU_BYTES = 4096;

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

  public Stream<Gid> knownGids() {
    return gids == null ? Stream.empty() : gids.stream();
  }

  public Optional<PortLink.Bond> bond() {
    return Optional.ofNullable(link).map(PortLink::bond);
  }

  public boolean usesRoce() {
    return linkLayer == LinkLayer.Ethernet && !card.iwarp();
  }

  /** The slot of a partition table that holds a partition, preferring full membership. */
  public static Optional<Integer> partitionIndex(List<Integer> table, int partitionKey) {
    return table.stream()
        .filter(key -> (key & PARTITION_MASK) == (partitionKey & PARTITION_MASK))
        .max(Integer::compare)
        .map(table::indexOf);
  }

  /** A partition table up to its last filled slot. */
  public static List<Integer> withoutEmptyTail(List<Integer> table) {
    return table.reversed().stream()
        .dropWhile(key -> (key & PARTITION_MASK) == 0)
        .toList()
        .reversed();
  }
}
