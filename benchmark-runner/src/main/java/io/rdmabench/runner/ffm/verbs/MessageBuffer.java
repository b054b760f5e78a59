package io.rdmabench.runner.ffm.verbs;

import io.rdmabench.model.measurement.GpuMemory;
import org.jspecify.annotations.Nullable;

/** The memory that messages are sent from and received into. Offsets are from its start. */
public interface MessageBuffer {
  long address();

  void write(long offset, byte[] from, int length);

  void read(long offset, byte[] into, int length);

  /** Registers the whole buffer, and returns the {@code ibv_mr}. */
  long register(ProtectionDomain pd, int access);

  /** Describes the GPU that holds a registered buffer. It is null for host memory. */
  default @Nullable GpuMemory gpu() {
    return null;
  }
}
