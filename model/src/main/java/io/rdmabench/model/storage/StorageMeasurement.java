package io.rdmabench.model.storage;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * One profile of a storage test on one client, with the layers that it is compared with.
 *
 * @param clientsAtOnce how many clients were measured at the same time
 * @param figures the first reading
 * @param onRdma whether RDMA carried it; absent if the proof is inconclusive
 * @param retest the second reading, taken alone, if the client was a suspect or a reference
 */
public record StorageMeasurement(
    String test,
    String node,
    AttachedTarget target,
    FioProfile profile,
    int clientsAtOnce,
    FioResult figures,
    RdmaProof proof,
    @Nullable Boolean onRdma,
    Layers layers,
    @Nullable FioResult retest) {

  /** A write that is this much faster than the server's disk ended in the server's cache. */
  private static final double FASTER_THAN_DISK = 1.25;

  public boolean provesRdma() {
    return Boolean.TRUE.equals(onRdma);
  }

  /**
   * Whether the server's cache may have served it. Direct I/O bypasses only the client's cache. A
   * read is of data that was just written or read, and a write may end in memory, unless it was no
   * faster than the disk.
   */
  @JsonProperty(access = JsonProperty.Access.READ_ONLY)
  public boolean mayBeCached() {
    FioResult disk = layers.serverDisk();
    return !profile.writes()
        || disk == null
        || figures.bandwidthGbps() > FASTER_THAN_DISK * disk.bandwidthGbps();
  }

  /**
   * The speed of the other layers. Each is absent unless it is known.
   *
   * @param ceilingGbps the ceiling of the client's ports that carried the traffic
   * @param verbsGbps plain RDMA between the client and the server, in the same direction
   * @param tcp the same profile on the same target, over TCP
   * @param serverDisk the same profile on the server, with no network
   */
  public record Layers(
      @Nullable Double ceilingGbps,
      @Nullable Double verbsGbps,
      @Nullable FioResult tcp,
      @Nullable FioResult serverDisk) {}
}
