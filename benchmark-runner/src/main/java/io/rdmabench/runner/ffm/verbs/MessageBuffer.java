package io.rdmabench.runner.ffm.verbs;

/** The memory that messages are sent from and received into. Offsets are from its start. */
public sealed interface MessageBuffer permits GpuBuffer, HostBuffer {
  long address();

  void write(long offset, byte[] from, int length);

  void read(long offset, byte[] into, int length);

  /** Registers the whole buffer, and returns the {@code ibv_mr}. */
  long register(ProtectionDomain domain, int access);
}
