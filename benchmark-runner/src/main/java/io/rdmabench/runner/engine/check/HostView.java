package io.rdmabench.runner.engine.check;

import io.rdmabench.runner.engine.setup.VerbsResources;
import io.rdmabench.runner.ffm.gpu.GpuBuffer;
import org.jspecify.annotations.Nullable;

/** Lets one thread read the message buffer: in place, or from a GPU through a copy of its own. */
final class HostView {
  private final long address;
  private final @Nullable GpuBuffer gpu;

  HostView(VerbsResources local, long maxBytes) {
    gpu = local.buffer() instanceof GpuBuffer buffer ? buffer : null;
    address = gpu == null ? local.buffer().address() : local.scope().allocate(maxBytes);
  }

  /** Returns where these bytes can be read, until the next call. */
  long addressOf(long offset, long bytes) {
    if (gpu == null) {
      return address + offset;
    }
    gpu.copyToHost(offset, address, bytes);
    return address;
  }
}
