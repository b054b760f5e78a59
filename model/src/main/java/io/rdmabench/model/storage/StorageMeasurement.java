package io.rdmabench.model.storage;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * One profile of a storage test on one client, with the layers around it.
 *
 * @param clientsAtOnce how many clients were measured at the same time
 * @param onRdma whether the proof shows that RDMA carried it; absent if it shows neither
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
    Layers layers) {

  /** A write this much faster than the server's disk did not wait for it. */
  private static final double FASTER_THAN_DISK = 1.25;

  /**
   * Direct I/O passes the client's cache, and no client can pass the server's. A read is of data
   * that was just written or read, and a write may end in memory, unless it kept the disk's pace.
   */
  @JsonProperty(access = JsonProperty.Access.READ_ONLY)
  public boolean mayBeCached() {
    FioResult disk = layers.serverDisk();
    return !profile.writes()
        || disk == null
        || figures.bandwidthGbps() > FASTER_THAN_DISK * disk.bandwidthGbps();
  }

  /**
   * What the layers below and beside it can do. Each is absent unless it is known.
   *
   * @param ceilingGbps that of the client's ports that carried it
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
