package io.rdmabench.model.host;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The device behind a port.
 *
 * @param model such as MT4129, or else the vendor and part numbers in hexadecimal
 * @param systemImageGuid the same on all devices of one card, even on the halves of Socket Direct
 * @param software whether the kernel emulates it, as Soft-RoCE does
 * @param limits absent where only sysfs was read
 * @param obstacle what keeps programs on this host from opening it
 */
public record Card(
    String model,
    @Nullable String boardId,
    @Nullable String systemImageGuid,
    @Nullable String firmware,
    @Nullable String driver,
    boolean software,
    boolean iwarp,
    @Nullable Pci pci,
    @Nullable Limits limits,
    @Nullable Obstacle obstacle) {
  /** The most payload that its PCIe link could carry, or infinity if that is unknown. */
  public double maxPcieGbps() {
    Optional<Pci.Link> link = pci == null ? Optional.empty() : pci.maxLink();
    return link.map(Pci.Link::payloadGbps).orElse(Double.POSITIVE_INFINITY);
  }

  /** The device's limits, from ibv_query_device and ibv_query_port. One of 0 is unknown. */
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
   * @param detail the name of what is missing, the two ABI versions, or the error message
   */
  public record Obstacle(Kind kind, String detail) {
    /** What is missing, in the order in which these must be fixed. */
    public enum Kind {
      /** It has none of the transports that are measured. */
      Unsupported,
      Module,
      DeviceFile,
      Library,
      Provider,
      /** Its provider is installed, and rejects the ABI of the kernel's driver. */
      ProviderAbi,
      Refusal
    }
  }
}
