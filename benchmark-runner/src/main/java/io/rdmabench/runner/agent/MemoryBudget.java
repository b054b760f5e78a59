package io.rdmabench.runner.agent;

import io.rdmabench.crds.units.Sizes;
import io.rdmabench.runner.MeasurementException;

/** Limits the memory that all clients together may make this host pin. */
public final class MemoryBudget {
  private final long maxBytes;
  private long reservedBytes;

  /** A reserved resource. Closing it releases the resource. */
  interface Reservation extends AutoCloseable {
    @Override
    void close();
  }

  public MemoryBudget(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** Reserves memory, or throws if too little is left. The purpose appears in that message. */
  synchronized Reservation reserve(long bytes, String purpose) {
    if (bytes > maxBytes - reservedBytes) {
      throw MeasurementException.setup(
          "%s needs %s on the server, which has %s of its %s left."
              .formatted(
                  purpose,
                  Sizes.formatRounded(bytes),
                  Sizes.formatRounded(maxBytes - reservedBytes),
                  Sizes.formatRounded(maxBytes)),
          "Ask for smaller or fewer transfers at once, or raise --max-memory of rdmabench serve.");
    }
    reservedBytes += bytes;
    return () -> release(bytes);
  }

  private synchronized void release(long bytes) {
    reservedBytes -= bytes;
  }
}
