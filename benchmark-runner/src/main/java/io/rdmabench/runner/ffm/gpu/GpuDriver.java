package io.rdmabench.runner.ffm.gpu;

import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.model.host.Host;
import io.rdmabench.runner.ffm.NativeScope;
import java.util.List;

/** What we need of a GPU vendor's library. Any thread may call it. */
public sealed interface GpuDriver permits Cuda, Rocm {

  /** A GPU, with its PCI address as sysfs writes it. */
  record GpuDevice(int index, String name, String pciAddress) {}

  /** A file descriptor that stands for a GPU's memory, which starts this far into it. */
  record DmaBuf(int descriptor, long offsetBytes) {}

  /** A GPU's memory. The CPU cannot touch its address. */
  interface Allocation {
    long address();

    /** Returns when the bytes have arrived. */
    void copy(long toAddress, long fromAddress, long bytes, boolean toGpu);

    DmaBuf export();
  }

  static GpuDriver of(MemorySpec.Type type) {
    return switch (type) {
      case Cuda -> Cuda.DRIVER;
      case Rocm -> Rocm.DRIVER;
      case Host -> throw new IllegalArgumentException("Host memory has no driver.");
    };
  }

  /** In the driver's order. */
  List<GpuDevice> gpus();

  /** The scope frees it, and closes what was exported of it. */
  Allocation allocate(NativeScope scope, GpuDevice gpu, long bytes);

  /** The order in which to try them when a test names none. */
  List<MemorySpec.Registration> registrations();

  /** What a host needs for the one registration or the other. */
  String registrationRemedy();
}
