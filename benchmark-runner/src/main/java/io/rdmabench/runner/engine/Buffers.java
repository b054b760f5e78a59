package io.rdmabench.runner.engine;

import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.run.Workload;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.Buffer;
import io.rdmabench.runner.ffm.GpuBuffer;
import io.rdmabench.runner.ffm.GpuDriver;
import io.rdmabench.runner.ffm.HostBuffer;
import io.rdmabench.runner.ffm.Scope;
import io.rdmabench.runner.host.GpuTopology;
import io.rdmabench.runner.host.ProcessLimits;
import io.rdmabench.runner.host.SystemFiles;

/** Gets the memory of one end. */
final class Buffers {
  private Buffers() {}

  static Buffer allocate(Scope scope, Duty duty) {
    MemorySpec memory = duty.settings().memory();
    if (!memory.usesGpu()) {
      return onHost(scope, duty.workload());
    }
    GpuDriver driver = GpuDriver.of(requireNonNull(memory.type()));
    return new GpuBuffer(
        scope,
        driver,
        new GpuTopology(SystemFiles.LIVE)
            .chooseGpu(duty.self().device(), driver.gpus(), memory.gpu()),
        duty.workload().bufferBytes(),
        memory.registration());
  }

  private static Buffer onHost(Scope scope, Workload workload) {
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
