package io.rdmabench.runner.ffm.gpu;

import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.Libc;
import io.rdmabench.runner.ffm.NativeLibrary;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** NVIDIA's driver API. Constants and the versions of functions are those of cuda.h. */
final class Cuda implements GpuDriver {
  static final Cuda DRIVER = new Cuda();

  static final int CUDA_ERROR_OUT_OF_MEMORY = 2;
  static final int CUDA_ERROR_NO_DEVICE = 100;
  static final int CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED = 124;
  static final int CU_POINTER_ATTRIBUTE_SYNC_MEMOPS = 6;
  static final int CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD = 1;

  private static final NativeLibrary LIBRARY =
      new NativeLibrary(
          "libcuda.so.1",
          "It comes with NVIDIA's driver. In a pod, set the chart's"
              + " runner.gpus.Cuda.runtimeClassName or libraryFolder.");
  private static final int TEXT_BYTES = 256;

  /** Each device's primary context, kept since creating it takes longer than most measurements. */
  private final Map<Integer, Long> contexts = new ConcurrentHashMap<>();

  private Cuda() {}

  @Override
  public List<GpuDevice> gpus() {
    run("cuInit", 0);
    try (var scope = new NativeScope()) {
      long out = scope.allocate(TEXT_BYTES);
      run("cuDeviceGetCount", out);
      var gpus = new ArrayList<GpuDevice>();
      for (int index = 0, count = NativeMemory.intAt(out); index < count; index++) {
        int device = device(scope, index);
        run("cuDeviceGetName", out, TEXT_BYTES, device);
        String name = NativeMemory.stringAt(out);
        run("cuDeviceGetPCIBusId", out, TEXT_BYTES, device);
        gpus.add(new GpuDevice(index, name, NativeMemory.stringAt(out).toLowerCase(Locale.ROOT)));
      }
      return gpus;
    }
  }

  @Override
  public Allocation allocate(NativeScope scope, GpuDevice gpu, long bytes) {
    long out = scope.allocate(Long.BYTES);
    int device = device(scope, gpu.index());
    long context =
        contexts.computeIfAbsent(
            device,
            _ -> {
              run("cuDevicePrimaryCtxRetain", out, device);
              return NativeMemory.pointerAt(out);
            });
    run("cuCtxSetCurrent", context);
    run("cuMemAlloc_v2", out, bytes);
    long address = NativeMemory.pointerAt(out);
    scope.onClose(
        () -> {
          LIBRARY.call("cuCtxSetCurrent", context);
          LIBRARY.call("cuMemFree_v2", address);
        });
    // Without SYNC_MEMOPS a copy may return while it is still under way, and race with the card.
    NativeMemory.ALL.set(ValueLayout.JAVA_INT, out, 1);
    run("cuPointerSetAttribute", out, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, address);
    return new CudaAllocation(scope, device, context, address, bytes);
  }

  @Override
  public List<MemorySpec.Registration> registrations() {
    return List.of(MemorySpec.Registration.DmaBuf, MemorySpec.Registration.PeerMemory);
  }

  @Override
  public String registrationRemedy() {
    return "DmaBuf needs NVIDIA's open kernel modules, Linux 5.12 and a card that offers it."
        + " PeerMemory needs the nvidia_peermem module. Both need room in the GPU's BAR1"
        + " (nvidia-smi -q).";
  }

  /** A CUDA allocation. The current context is per thread, so each call sets it first. */
  private record CudaAllocation(
      NativeScope scope, int device, long context, long address, long bytes) implements Allocation {
    private static final DriverCall SET_CONTEXT =
        new DriverCall(LIBRARY, "cuCtxSetCurrent", Cuda::check);
    private static final DriverCall TO_GPU =
        new DriverCall(LIBRARY, "cuMemcpyHtoD_v2", Cuda::check);
    private static final DriverCall TO_HOST =
        new DriverCall(LIBRARY, "cuMemcpyDtoH_v2", Cuda::check);

    @Override
    public void copy(long toAddress, long fromAddress, long count, boolean toGpu) {
      SET_CONTEXT.run(context, 0, 0);
      (toGpu ? TO_GPU : TO_HOST).run(toAddress, fromAddress, count);
    }

    @Override
    public DmaBuf export() {
      long out = scope.allocate(Integer.BYTES);
      run("cuCtxSetCurrent", context);
      run("cuDeviceGetAttribute", out, CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED, device);
      if (NativeMemory.intAt(out) == 0) {
        throw MeasurementException.setup(
            "The GPU's driver does not offer it.", DRIVER.registrationRemedy());
      }
      run(
          "cuMemGetHandleForAddressRange",
          out,
          address,
          bytes,
          CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD,
          0);
      int descriptor = NativeMemory.intAt(out);
      scope.onClose(() -> Libc.LIBRARY.call("close", descriptor));
      return new DmaBuf(descriptor, 0);
    }
  }

  private static int device(NativeScope scope, int index) {
    long out = scope.allocate(Integer.BYTES);
    run("cuDeviceGet", out, index);
    return NativeMemory.intAt(out);
  }

  private static void run(String function, long... arguments) {
    check(function, (int) LIBRARY.call(function, arguments));
  }

  private static void check(String function, int result) {
    if (result != 0) {
      String text = LIBRARY.errorText("cuGetErrorString", result);
      throw MeasurementException.setup(
          "%s failed: %s (CUDA error %d).".formatted(function, text, result),
          switch (result) {
            case CUDA_ERROR_OUT_OF_MEMORY -> GpuBuffer.FULL_REMEDY;
            case CUDA_ERROR_NO_DEVICE ->
                "Check nvidia-smi and CUDA_VISIBLE_DEVICES, and in a pod, that /dev/nvidia0"
                    + " exists.";
            default ->
                "Check nvidia-smi, and the kernel log for Xid errors. With NVSwitch, the fabric"
                    + " manager must be running.";
          });
    }
  }
}
