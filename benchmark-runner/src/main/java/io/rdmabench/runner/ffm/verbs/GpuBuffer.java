package io.rdmabench.runner.ffm.verbs;

import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.spec.MemorySpec.Registration;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.measurement.GpuMemory;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.gpu.GpuDriver;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A buffer in a GPU's memory. The CPU reaches it only through the driver's copies. */
public final class GpuBuffer implements MessageBuffer {
  public static final String FULL_REMEDY =
      "The GPU's memory is full. Stop what else uses it, or use smaller messages, or fewer queue"
          + " pairs or transfers in a batch.";

  /** Drivers pack smaller allocations into shared pages, and only whole pages can be exported. */
  private static final long GPU_PAGE_BYTES = 2 * Sizes.MIB;

  private static final int STAGING_BYTES = 64 * 1024;

  private final GpuDriver driver;
  private final GpuChoice placement;
  private final GpuDriver.Allocation allocation;
  private final long bytes;
  private final long staging;
  private final List<Registration> candidates;
  private @Nullable Registration registration;

  /** A GPU, and how far it is from the card. */
  public record GpuChoice(GpuDriver.GpuDevice gpu, GpuMemory.Distance distance) {}

  /** With no registration asked for, it takes the first of the driver's that works. */
  public GpuBuffer(
      NativeScope scope,
      GpuDriver driver,
      GpuChoice placement,
      long bytes,
      @Nullable Registration asked) {
    this.driver = driver;
    this.placement = placement;
    this.bytes = bytes;
    allocation = driver.allocate(scope, placement.gpu(), Sizes.roundUp(bytes, GPU_PAGE_BYTES));
    staging = scope.allocate(STAGING_BYTES);
    candidates = asked == null ? driver.registrations() : List.of(asked);
  }

  /** Known once the buffer is registered. */
  public GpuMemory describe() {
    GpuDriver.GpuDevice gpu = placement.gpu();
    return new GpuMemory(
        gpu.index(),
        gpu.name(),
        gpu.pciAddress(),
        placement.distance(),
        requireNonNull(registration));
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

  @Override
  public long register(ProtectionDomain domain, int access) {
    var refusals = new ArrayList<String>();
    for (Registration candidate : candidates) {
      try {
        long region = register(candidate, domain, access);
        registration = candidate;
        return region;
      } catch (MeasurementException e) {
        refusals.add("As %s: %s".formatted(candidate, e.getMessage()));
      }
    }
    throw MeasurementException.setup(
        "The card could not register %s on the GPU %s. %s"
            .formatted(
                Sizes.format(bytes), placement.gpu().pciAddress(), String.join(" ", refusals)),
        driver.registrationRemedy());
  }

  private long register(Registration method, ProtectionDomain domain, int access) {
    return switch (method) {
      case PeerMemory ->
          Verbs.LIBRARY.callForPointer(
              "ibv_reg_mr_iova2", domain.pointer(), address(), bytes, address(), access);
      case DmaBuf -> {
        GpuDriver.DmaBuf exported = allocation.export();
        yield Verbs.LIBRARY.callForPointer(
            "ibv_reg_dmabuf_mr",
            domain.pointer(),
            exported.offsetBytes(),
            bytes,
            address(),
            exported.descriptor(),
            access);
      }
    };
  }
}
