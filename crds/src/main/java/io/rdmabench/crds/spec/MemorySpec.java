package io.rdmabench.crds.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** Where a test's buffers live. */
public record MemorySpec(
    @JsonPropertyDescription(
            "Host: the node's own memory. Cuda or Rocm: that of an NVIDIA or an AMD GPU, on both"
                + " ends, which the card reaches directly (GPUDirect). Default: Host.")
        @Nullable Type type,
    @JsonPropertyDescription(
            "Puts host buffers on 2 MiB huge pages, which the nodes must have reserved. Default:"
                + " false.")
        @Nullable Boolean hugePages,
    @JsonPropertyDescription(
            "One GPU for all the cards of a node. Default: each card takes the GPU nearest to it on"
                + " the PCI bus.")
        @Nullable Gpu gpu,
    @JsonPropertyDescription(
            "How the card is given the GPU's memory: as a DmaBuf, or through a PeerMemory kernel"
                + " module. Default: whichever works, trying DmaBuf first for Cuda and PeerMemory"
                + " first for Rocm.")
        @Nullable Registration registration) {

  public static final MemorySpec HOST = new MemorySpec(Type.Host, null, null, null);

  /** The kinds of memory. */
  public enum Type {
    Host,
    Cuda,
    Rocm
  }

  /** The ways to register a GPU's memory with a card. */
  public enum Registration {
    DmaBuf,
    PeerMemory
  }

  /** Selects a GPU by its index or by its PCI address. */
  public record Gpu(
      @JsonPropertyDescription(
              "The driver's number for the GPU, from 0, as in perftest's --use_cuda and"
                  + " --use_rocm.")
          @Min(0) @Max(255) @Nullable Integer index,
      @JsonPropertyDescription("The GPU's PCI address, such as 0000:1b:00.0.")
          @Size(min = 1, max = 16) @Nullable String pciAddress) {}

  public boolean usesHugePages() {
    return Boolean.TRUE.equals(hugePages);
  }

  public boolean usesGpu() {
    return type != null && type != Type.Host;
  }
}
