package io.rdmabench.model.host;

import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * The host's kernel, CPUs and power settings. What could not be read is absent.
 *
 * @param hypervisor its vendor, on a virtual machine
 * @param numaNodes the NUMA nodes that have CPUs
 * @param usableNumaNodes the NUMA nodes whose CPUs and memory this process may use
 * @param cpuLimitCores the container's CPU quota, if it has one
 * @param confinedToCpus how many CPUs this process may use, if a CPU set keeps it from others
 * @param governors the frequency governors in use
 * @param deepestIdleState the deepest C-state that any CPU may enter
 * @param modules whether each module that verbs need is loaded or built in
 * @param idleAdapters the RDMA adapters on the PCI bus that have no RDMA device
 */
public record Platform(
    @Nullable String kernel,
    @Nullable String hypervisor,
    List<Integer> numaNodes,
    @Nullable List<Integer> usableNumaNodes,
    @Nullable Double cpuLimitCores,
    @Nullable Integer confinedToCpus,
    List<String> governors,
    @Nullable IdleState deepestIdleState,
    SortedMap<String, Boolean> modules,
    List<Adapter> idleAdapters,
    boolean hasGpus) {
  /** A C-state, and how long a CPU takes to wake from it. */
  public record IdleState(String name, long wakeMicros) {}

  /**
   * A PCI function.
   *
   * @param id its vendor and device numbers, as lspci -n prints them
   */
  public record Adapter(String address, String id, @Nullable String driver) {}
}
