package io.rdmabench.crds.host;

import org.jspecify.annotations.Nullable;

/**
 * The device behind a port.
 *
 * @param model the vendor and part numbers, in hexadecimal
 * @param software whether the kernel emulates it, as Soft-RoCE does
 */
public record Card(
    String model,
    @Nullable String firmware,
    boolean software,
    boolean iwarp,
    @Nullable Pci pci,
    Limits limits) {

  /** The card's place on the bus, and the fastest link that it is able to train. */
  public record Pci(
      String address,
      @Nullable Integer numaNode,
      @Nullable Double maxGigatransfersPerSecond,
      @Nullable Integer maxLanes) {}

  /** What the device can do at most. */
  public record Limits(
      long messageBytes,
      int queuePairs,
      int queueDepth,
      int outstandingReads,
      boolean atomics,
      boolean sharedReceiveQueues) {}
}
