package io.rdmabench.model.measurement;

import io.rdmabench.crds.spec.MemorySpec;

/**
 * The GPU that held one end's buffers.
 *
 * @param index the driver's number for it
 * @param distance how far it is from the card
 */
public record GpuMemory(
    int index,
    String name,
    String pciAddress,
    Distance distance,
    MemorySpec.Registration registration) {

  /** What a GPU and a card share on the PCI bus, nearest first. */
  public enum Distance {
    SameSwitch,
    SameHostBridge,
    SameNumaNode,
    OtherNumaNode,
    Unknown
  }
}
