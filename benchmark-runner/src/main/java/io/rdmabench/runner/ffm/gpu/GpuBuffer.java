package io.rdmabench.runner.ffm.gpu;

import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.spec.MemorySpec.Registration;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.measurement.GpuMemory;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.verbs.MessageBuffer;
import io.rdmabench.runner.ffm.verbs.ProtectionDomain;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A buffer in a GPU's memory. The CPU reaches it only through the driver's copies. */
public final class GpuBuffer implements MessageBuffer {
  static final String FULL_REMEDY =
      "The GPU's memory is full. Stop what else uses it, or use smaller messages, or fewer queue"
          + " pairs or transfers in a batch.";

  /**
   * Allocations are rounded up to this: drivers pack smaller ones into shared pages, and only whole
   * pages can be exported.
   */
  private static final long GPU_PAGE_BYTES = 2 * Sizes.MIB;

  private static final int STAGING_BYTES = 64 * 1024;

  private final GpuDriver driver;
  private final GpuChoice choice;
  private final GpuDriver.Allocation allocation;
  private final long bytes;
  private final long staging;
  private final List<Registration> candidates;
  private @Nullable Registration registration;

  /** The GPU to use, and its PCI distance from the card. */
  public record GpuChoice(GpuDriver.GpuDevice gpu, GpuMemory.Distance distance) {}

  /** Allocates the buffer. Without a requested registration, the first that works is used. */
  public GpuBuffer(
      NativeScope scope,
      GpuDriver driver,
      GpuChoice choice,
      long bytes,
      @Nullable Registration requested) {
    this.driver = driver;
    this.choice = choice;
    this.bytes = bytes;
    allocation = driver.allocate(scope, choice.gpu(), Sizes.roundUp(bytes, GPU_PAGE_BYTES));
    staging = scope.allocate(STAGING_BYTES);
    candidates = requested == null ? driver.registrations() : List.of(requested);
  }

  @Override
  public GpuMemory gpu() {
    GpuDriver.GpuDevice gpu = choice.gpu();
    return new GpuMemory(
        gpu.index(), gpu.name(), gpu.pciAddress(), choice.distance(), requireNonNull(registration));
  }

  @Override
  public long address() {
    return allocation.address();
  }

  @Override
  public void write(long offset, byte[] from, int length) {
    long to = address() + Objects.checkFromIndexSize(offset, length, bytes);
    for (int done = 0; done < length; done += STAGING_BYTES) {
      int count = Math.min(STAGING_BYTES, length - done);
      MemorySegment.copy(MemorySegment.ofArray(from), done, NativeMemory.ALL, staging, count);
      allocation.copy(to + done, staging, count, /* toGpu= */ true);
    }
  }

  @Override
  public void read(long offset, byte[] into, int length) {
    long from = address() + Objects.checkFromIndexSize(offset, length, bytes);
    for (int done = 0; done < length; done += STAGING_BYTES) {
      int count = Math.min(STAGING_BYTES, length - done);
      allocation.copy(staging, from + done, count, /* toGpu= */ false);
      MemorySegment.copy(NativeMemory.ALL, staging, MemorySegment.ofArray(into), done, count);
    }
  }

  /** Copies to native host memory. Any thread may call it, and it allocates nothing. */
  public void copyToHost(long offset, long hostAddress, long length) {
    long from = address() + Objects.checkFromIndexSize(offset, length, bytes);
    allocation.copy(hostAddress, from, length, /* toGpu= */ false);
  }

  @Override
  public long register(ProtectionDomain pd, int access) {
    var failures = new ArrayList<String>();
    for (Registration candidate : candidates) {
      try {
        long mr = register(candidate, pd, access);
        registration = candidate;
        return mr;
      } catch (MeasurementException e) {
        failures.add("As %s: %s".formatted(candidate, e.getMessage()));
      }
    }
    throw MeasurementException.setup(
        "The card could not register %s on the GPU %s. %s"
            .formatted(Sizes.format(bytes), choice.gpu().pciAddress(), String.join(" ", failures)),
        driver.registrationRemedy());
  }

  private long register(Registration method, ProtectionDomain pd, int access) {
    return switch (method) {
      case PeerMemory -> pd.regMrAt(address(), bytes, access);
      case DmaBuf -> {
        GpuDriver.DmaBuf dmaBuf = allocation.export();
        yield pd.regDmabufMr(dmaBuf.offsetBytes(), bytes, address(), dmaBuf.descriptor(), access);
      }
    };
  }
}
