package io.rdmabench.runner.ffm.gpu;

import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.NativeLibrary;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * AMD's HSA runtime, which lies under HIP. Unlike HIP it keeps its soname from release to release,
 * and needs no compiler library. Constants are from hsa.h and hsa_ext_amd.h. A handle is a struct
 * of one 64-bit word, and is passed as that word.
 */
final class Rocm implements GpuDriver {
  static final Rocm DRIVER = new Rocm();

  static final int HSA_STATUS_SUCCESS = 0;
  static final int HSA_STATUS_ERROR_OUT_OF_RESOURCES = 0x1008;
  static final int HSA_AGENT_INFO_DEVICE = 17;
  static final int HSA_DEVICE_TYPE_GPU = 1;
  static final int HSA_AMD_AGENT_INFO_BDFID = 0xa006;
  static final int HSA_AMD_AGENT_INFO_PRODUCT_NAME = 0xa009;
  static final int HSA_AMD_AGENT_INFO_DOMAIN = 0xa00f;
  static final int HSA_AMD_MEMORY_POOL_INFO_SEGMENT = 0;
  static final int HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS = 1;
  static final int HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED = 5;
  static final int HSA_AMD_SEGMENT_GLOBAL = 0;
  static final int HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED = 4;

  private static final NativeLibrary LIBRARY =
      new NativeLibrary(
          "libhsa-runtime64.so.1",
          "It comes with ROCm. Put its folder, such as /opt/rocm/lib, in LD_LIBRARY_PATH, or for a"
              + " pod in the chart's runner.gpus.Rocm.libraryFolder.");
  private static final int NAME_BYTES = 64;

  /** The GPU agents. They are kept, since hsa_init takes longer than most measurements. */
  private @Nullable List<Long> agents;

  private Rocm() {}

  @Override
  public List<GpuDevice> gpus() {
    List<Long> all = agents();
    return IntStream.range(0, all.size()).mapToObj(index -> gpu(index, all.get(index))).toList();
  }

  @Override
  public Allocation allocate(NativeScope scope, GpuDevice gpu, long bytes) {
    long pool =
        handles("hsa_amd_agent_iterate_memory_pools", agents().get(gpu.index())).stream()
            .filter(Rocm::isDeviceMemory)
            .findFirst()
            .orElseThrow(
                () ->
                    MeasurementException.setup(
                        "The GPU %s offers no memory of its own.".formatted(gpu.pciAddress()),
                        "Check its pools in rocminfo."));
    long out = scope.allocate(Long.BYTES);
    run("hsa_amd_memory_pool_allocate", pool, bytes, 0, out);
    long address = NativeMemory.pointerAt(out);
    scope.onClose(() -> LIBRARY.call("hsa_amd_memory_pool_free", address));
    return new RocmAllocation(scope, address, bytes);
  }

  /** Tries peer memory first, because amdgpu may move a dma-buf to host memory. */
  @Override
  public List<MemorySpec.Registration> registrations() {
    return List.of(MemorySpec.Registration.PeerMemory, MemorySpec.Registration.DmaBuf);
  }

  @Override
  public String registrationRemedy() {
    return "PeerMemory needs AMD's own amdgpu module and an RDMA driver with peer-memory support."
        + " DmaBuf needs a kernel with CONFIG_PCI_P2PDMA and CONFIG_DMABUF_MOVE_NOTIFY, and"
        + " a card that offers it.";
  }

  private record RocmAllocation(NativeScope scope, long address, long bytes) implements Allocation {
    private static final DriverCall COPY = new DriverCall(LIBRARY, "hsa_memory_copy", Rocm::check);

    @Override
    public void copy(long toAddress, long fromAddress, long count, boolean toGpu) {
      COPY.run(toAddress, fromAddress, count);
    }

    @Override
    public DmaBuf export() {
      if (!kernelHasPeerToPeer(Path.of("/proc/kallsyms"))) {
        throw MeasurementException.setup(
            "The kernel shows no peer-to-peer DMA, without which amdgpu may move the buffer to host"
                + " memory.",
            DRIVER.registrationRemedy());
      }
      long out = scope.allocate(Integer.BYTES);
      long offset = scope.allocate(Long.BYTES);
      run("hsa_amd_portable_export_dmabuf", address, bytes, out, offset);
      int descriptor = NativeMemory.intAt(out);
      scope.onClose(() -> LIBRARY.call("hsa_amd_portable_close_dmabuf", descriptor));
      return new DmaBuf(descriptor, NativeMemory.pointerAt(offset));
    }
  }

  /**
   * Whether the kernel has CONFIG_PCI_P2PDMA. A pod cannot read the kernel's configuration, so this
   * searches its symbols.
   */
  static boolean kernelHasPeerToPeer(Path symbols) {
    try (Stream<String> lines = Files.lines(symbols)) {
      return lines.anyMatch(line -> line.contains(" pci_p2pdma"));
    } catch (IOException | UncheckedIOException e) {
      return false;
    }
  }

  private synchronized List<Long> agents() {
    if (agents == null) {
      run("hsa_init");
      agents = handles("hsa_iterate_agents").stream().filter(Rocm::isGpu).toList();
    }
    return agents;
  }

  private static boolean isGpu(long agent) {
    return info("hsa_agent_get_info", agent, HSA_AGENT_INFO_DEVICE) == HSA_DEVICE_TYPE_GPU;
  }

  private static GpuDevice gpu(int index, long agent) {
    try (var scope = new NativeScope()) {
      long name = scope.allocate(NAME_BYTES + 1);
      run("hsa_agent_get_info", agent, HSA_AMD_AGENT_INFO_PRODUCT_NAME, name);
      int domain = info("hsa_agent_get_info", agent, HSA_AMD_AGENT_INFO_DOMAIN);
      int location = info("hsa_agent_get_info", agent, HSA_AMD_AGENT_INFO_BDFID);
      // The function's three bits number the partitions of one GPU, which sysfs does not list.
      return new GpuDevice(
          index,
          NativeMemory.stringAt(name),
          "%04x:%02x:%02x.0".formatted(domain, (location >> 8) & 0xff, (location >> 3) & 0x1f));
    }
  }

  /** Whether this is the pool that hipMalloc allocates from. */
  private static boolean isDeviceMemory(long pool) {
    String query = "hsa_amd_memory_pool_get_info";
    return info(query, pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT) == HSA_AMD_SEGMENT_GLOBAL
        && (info(query, pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS)
                & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED)
            != 0
        && info(query, pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED) != 0;
  }

  /** Queries an attribute of up to 32 bits. */
  private static int info(String function, long handle, int attribute) {
    try (var scope = new NativeScope()) {
      long out = scope.allocate(Integer.BYTES);
      run(function, handle, attribute, out);
      return NativeMemory.intAt(out);
    }
  }

  /** Calls an hsa_iterate function with a callback, and returns the handles that it visits. */
  private static List<Long> handles(String function, long... arguments) {
    var found = new ArrayList<Long>();
    var signature =
        FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG);
    try (Arena arena = Arena.ofConfined()) {
      MethodType type = signature.toMethodType().insertParameterTypes(0, List.class);
      MethodHandle visit = MethodHandles.lookup().findStatic(Rocm.class, "visit", type);
      long[] all = Arrays.copyOf(arguments, arguments.length + 1);
      all[arguments.length] =
          Linker.nativeLinker().upcallStub(visit.bindTo(found), signature, arena).address();
      run(function, all);
      return found;
    } catch (ReflectiveOperationException impossible) {
      throw new LinkageError("visit", impossible);
    }
  }

  /** The callback of {@link #handles}. */
  static int visit(List<Long> found, long handle, long unusedData) {
    found.add(handle);
    return HSA_STATUS_SUCCESS;
  }

  private static void run(String function, long... arguments) {
    check(function, (int) LIBRARY.call(function, arguments));
  }

  private static void check(String function, int status) {
    if (status != HSA_STATUS_SUCCESS) {
      // After its first sentence the runtime guesses at causes, which our remedy covers.
      String text = LIBRARY.errorText("hsa_status_string", status).split("\\.", 2)[0];
      throw MeasurementException.setup(
          "%s failed: %s (HSA status 0x%x).".formatted(function, text, status),
          status == HSA_STATUS_ERROR_OUT_OF_RESOURCES
                  && function.equals("hsa_amd_memory_pool_allocate")
              ? GpuBuffer.FULL_REMEDY
              : "Check rocminfo, that the amdgpu module is loaded, and that /dev/kfd and /dev/dri"
                  + " may be opened.");
    }
  }
}
