package io.rdmabench.runner.ffm.verbs;

/** Memory that messages are sent from and land in. Offsets are from its start. */
public sealed interface MessageBuffer permits GpuBuffer, HostBuffer {
  long address();

  void write(long offset, byte[] from, int length);

  void read(long offset, byte[] into, int length);

  /** Registers all of it, and returns the {@code ibv_mr}. */
  long register(ProtectionDomain domain, int access);
}
