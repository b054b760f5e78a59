package io.rdmabench.model.host;

import org.jspecify.annotations.Nullable;

/**
 * The device behind a port.
 *
 * @param model such as MT4129, or else the vendor and part numbers in hexadecimal
 * @param software whether the kernel emulates it, as Soft-RoCE does
 * @param limits absent where only sysfs was read
 * @param obstacle what keeps programs on this host from opening it
 */
public record Card(
    String model,
    @Nullable String boardId,
    @Nullable String firmware,
    @Nullable String driver,
    boolean software,
    boolean iwarp,
    @Nullable Pci pci,
    @Nullable Limits limits,
    @Nullable Obstacle obstacle) {
  /** What the device can do at most. */
  public record Limits(
      long messageBytes,
      int queuePairs,
      int queueDepth,
      int outstandingReads,
      boolean atomics,
      boolean sharedReceiveQueues) {}

  /**
   * Why libibverbs cannot use a device that the kernel has.
   *
   * @param detail the name of what is missing, or the words of the refusal
   */
  public record Obstacle(Kind kind, String detail) {
    /** In the order in which they must be mended. */
    public enum Kind {
      Module,
      DeviceFile,
      Library,
      Provider,
      Refusal
    }
  }
}
