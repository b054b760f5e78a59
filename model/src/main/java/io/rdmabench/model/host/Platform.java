package io.rdmabench.model.host;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_EMPTY;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;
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
 * @param moduleOptions those of the cards' drivers, under names such as mlx5_core.prof_sel
 * @param inPod whether the runner is in a Kubernetes pod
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
    boolean hasGpus,
    @JsonInclude(NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        SortedMap<String, String> moduleOptions,
    @Nullable Boolean inPod) {
  private static final Map<String, String> RDMA_MODULE_OF_DRIVER =
      Map.of(
          "mlx5_core", "mlx5_ib",
          "mlx4_core", "mlx4_ib",
          "bnxt_en", "bnxt_re",
          "ionic", "ionic_rdma",
          "ice", "irdma");

  /** The module that adds RDMA to a card's PCI driver, where that is a second one. */
  public static Optional<String> rdmaModuleOf(@Nullable String driver) {
    return Optional.ofNullable(driver).map(RDMA_MODULE_OF_DRIVER::get);
  }

  /** The modules that drive a card with this PCI driver. */
  public static List<String> modulesOf(@Nullable String driver) {
    return Stream.concat(Stream.ofNullable(driver), rdmaModuleOf(driver).stream()).toList();
  }

  /** A C-state, and how long a CPU takes to wake from it. */
  public record IdleState(String name, long wakeMicros) {}

  /**
   * A PCI function.
   *
   * @param id its vendor and device numbers, as lspci -n prints them
   */
  public record Adapter(String address, String id, @Nullable String driver) {}
}
