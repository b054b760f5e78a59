package io.rdmabench.runner.ffm.gpu;

import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.model.host.Host;
import io.rdmabench.runner.ffm.NativeScope;
import java.util.List;

/** The calls that we need from a GPU vendor's library. Any thread may make them. */
public sealed interface GpuDriver permits Cuda, Rocm {

  /** A GPU, with its PCI address as sysfs writes it. */
  record GpuDevice(int index, String name, String pciAddress) {}

  /** A dma-buf file descriptor, and the offset of the allocation within it. */
  record DmaBuf(int descriptor, long offsetBytes) {}

  /** An allocation in a GPU's memory. The CPU must not dereference its address. */
  interface Allocation {
    long address();

    /** Copies between host and GPU memory, synchronously. It allocates nothing. */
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

  /** Lists the GPUs in the driver's order. */
  List<GpuDevice> gpus();

  /** Allocates GPU memory. The scope frees it, and closes any dma-buf exported from it. */
  Allocation allocate(NativeScope scope, GpuDevice gpu, long bytes);

  /** Returns the registration methods, in the order to try when a test names none. */
  List<MemorySpec.Registration> registrations();

  /** Says what a host needs for each registration method. */
  String registrationRemedy();
}
