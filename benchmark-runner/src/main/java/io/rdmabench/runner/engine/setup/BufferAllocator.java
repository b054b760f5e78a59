package io.rdmabench.runner.engine.setup;

import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.gpu.GpuBuffer;
import io.rdmabench.runner.ffm.gpu.GpuDriver;
import io.rdmabench.runner.ffm.verbs.HostBuffer;
import io.rdmabench.runner.ffm.verbs.MessageBuffer;
import io.rdmabench.runner.host.system.GpuTopology;
import io.rdmabench.runner.host.system.ProcessLimits;
import io.rdmabench.runner.host.system.SystemFiles;

/** Allocates an endpoint's message buffer, in host or GPU memory. */
public final class BufferAllocator {
  private BufferAllocator() {}

  public static MessageBuffer allocate(NativeScope scope, EndpointTask task) {
    MemorySpec memory = task.settings().memory();
    if (!memory.usesGpu()) {
      return onHost(scope, task.workload());
    }
    GpuDriver driver = GpuDriver.of(requireNonNull(memory.type()));
    return new GpuBuffer(
        scope,
        driver,
        new GpuTopology(SystemFiles.LIVE)
            .chooseGpu(task.self().device(), driver.gpus(), memory.gpu()),
        task.workload().bufferBytes(),
        memory.registration());
  }

  private static MessageBuffer onHost(NativeScope scope, Workload workload) {
    boolean hugePages = workload.settings().memory().usesHugePages();
    long available = new ProcessLimits(SystemFiles.LIVE).availableBytes().orElse(Long.MAX_VALUE);
    if (!hugePages && workload.bufferBytes() > available) {
      throw MeasurementException.setup(
          "The buffers need %d MiB, and only %d MiB of memory is free."
              .formatted(workload.bufferBytes() / Sizes.MIB, available / Sizes.MIB),
          "Use smaller messages, or fewer queue pairs or transfers in a batch, or raise the"
              + " runner's memory limit.");
    }
    return HostBuffer.allocate(scope, workload.bufferBytes(), hugePages);
  }
}
