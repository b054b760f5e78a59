package io.rdmabench.analysis.diagnose;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Platform;
import io.rdmabench.model.host.ResourceUsage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** What the machine around the cards says. */
record HostChecks(Host host) {
  /** C1E, which servers keep on when tuned for latency, wakes in this long or less. */
  private static final long SHALLOW_WAKE_MICROS = 10;

  private static final long AMPLE_LOCKABLE_BYTES = 256 * Sizes.MIB;
  private static final double NEAR_LIMIT = 0.8;
  private static final Map<String, String> RDMA_MODULE_OF_DRIVER =
      Map.of(
          "mlx5_core",
          "mlx5_ib",
          "mlx4_core",
          "mlx4_ib",
          "bnxt_en",
          "bnxt_re",
          "ionic",
          "ionic_rdma",
          "ice",
          "irdma");

  /** The cores are those that the work at hand keeps busy. */
  Stream<HostIssue> clues(long busyCores) {
    Stream<HostIssue> ofPlatform =
        Optional.ofNullable(host.platform()).stream()
            .flatMap(
                platform ->
                    Stream.concat(
                        platform.idleAdapters().stream().map(this::idleAdapter),
                        host.ports().isEmpty()
                            ? Stream.empty()
                            : Stream.of(
                                    missingModules(platform),
                                    power(platform),
                                    virtualMachine(platform).stream(),
                                    cpuLimit(platform, busyCores).stream())
                                .flatMap(Function.identity())));
    return Stream.of(ofPlatform, KernelLogChecks.beforeRun(host), nearLimits())
        .flatMap(Function.identity());
  }

  Optional<HostIssue> lockedMemory() {
    return Optional.ofNullable(host.lockableBytes())
        .filter(bytes -> bytes < AMPLE_LOCKABLE_BYTES && !host.ports().isEmpty())
        .map(
            bytes ->
                HostIssue.onNode(
                    Reason.LockedMemoryLimited,
                    host,
                    "lets this process lock only %s of memory, so larger buffers cannot be registered."
                        .formatted(Sizes.format(bytes)),
                    "Raise the limit (ulimit -l unlimited, or IPC_LOCK in a pod)."));
  }

  private Stream<HostIssue> missingModules(Platform platform) {
    return platform.modules().entrySet().stream()
        .filter(module -> !module.getValue())
        .map(Map.Entry::getKey)
        .map(
            module ->
                HostIssue.onNode(
                    Reason.ModuleMissing,
                    host,
                    "has not loaded the module %s, so %s."
                        .formatted(
                            module,
                            module.equals("ib_uverbs")
                                ? "no program can open its RDMA devices"
                                : "programs cannot connect through librdmacm"),
                    "Run modprobe %s, and list it in /etc/modules-load.d.".formatted(module)));
  }

  private HostIssue idleAdapter(Platform.Adapter adapter) {
    String driver = adapter.driver();
    String module = driver == null ? null : RDMA_MODULE_OF_DRIVER.get(driver);
    return HostIssue.onNode(
        Reason.AdapterWithoutDevice,
        host,
        "has an adapter at PCI %s (%s, %s) with no RDMA device, so it carries no RDMA."
            .formatted(
                adapter.address(), adapter.id(), driver == null ? "no driver" : "driver " + driver),
        module != null
            ? "Run modprobe %s. If that is loaded, read the kernel log, and check that the card's firmware has RDMA on."
                .formatted(module)
            : "Unless it is passed to a virtual machine, load its driver, and read the kernel log"
                + " for why that failed.");
  }

  private Stream<HostIssue> power(Platform platform) {
    List<String> thrifty =
        platform.governors().stream().filter(governor -> !governor.equals("performance")).toList();
    return Stream.concat(
        Optional.ofNullable(platform.deepestIdleState()).stream()
            .filter(state -> state.wakeMicros() > SHALLOW_WAKE_MICROS)
            .map(
                state ->
                    HostIssue.onNode(
                        Reason.DeepIdleStates,
                        host,
                        "may let its CPUs sleep in %s, which takes %d µs to leave. That adds to latency, and an idle host serves its card's reads and writes more slowly."
                            .formatted(state.name(), state.wakeMicros()),
                        "Run tuned-adm profile latency-performance, or cpupower idle-set -D %d."
                            .formatted(SHALLOW_WAKE_MICROS + 1))),
        thrifty.isEmpty()
            ? Stream.empty()
            : Stream.of(
                HostIssue.onNode(
                    Reason.CpuGovernor,
                    host,
                    "has the CPU governor %s, which may hold the clock low. That costs latency and message rate."
                        .formatted(Words.list(thrifty)),
                    "Run cpupower frequency-set -g performance.")));
  }

  private Optional<HostIssue> virtualMachine(Platform platform) {
    return Optional.ofNullable(platform.hypervisor())
        .map(
            maker ->
                HostIssue.onNode(
                    Reason.VirtualMachine,
                    host,
                    "is a virtual machine (%s). Its CPUs may be shared, and its host's PCIe links, IOMMU and power settings cannot be seen."
                        .formatted(maker),
                    "If it is slow, inspect its host too."));
  }

  private Optional<HostIssue> cpuLimit(Platform platform, long busyCores) {
    return Optional.ofNullable(platform.cpuLimitCores())
        .filter(cores -> cores <= busyCores)
        .map(
            cores ->
                HostIssue.onNode(
                    Reason.CpuLimited,
                    host,
                    "limits this process to %s CPUs, and polling alone needs %d. It will be paused, and figures will read low."
                        .formatted(Figures.number(cores), busyCores),
                    "Remove the CPU limit, or raise it above a core for each thread of each"
                        + " port."));
  }

  private Stream<HostIssue> nearLimits() {
    return requireNonNullElse(host.census(), List.<ResourceUsage>of()).stream()
        .flatMap(
            census ->
                Optional.ofNullable(census.limits()).stream()
                    .flatMap(
                        limits ->
                            Stream.of(ResourceUsage.Kind.values())
                                .filter(
                                    kind ->
                                        limits.count(kind) > 0
                                            && census.inUse().count(kind)
                                                >= NEAR_LIMIT * limits.count(kind))
                                .map(
                                    kind ->
                                        new HostIssue(
                                            Reason.ResourcesNearLimit,
                                            Subject.card(host.node(), census.device()),
                                            host.node() + "/" + census.device(),
                                            "has %d of its %s in use%s. Once they run out, programs cannot connect."
                                                .formatted(
                                                    census.inUse().count(kind),
                                                    Figures.count(limits.count(kind), kind.noun()),
                                                    census
                                                        .largestOwner(kind)
                                                        .map(owner -> ", most by " + owner.label())
                                                        .orElse("")),
                                            "See who holds them with rdmabench resources."))));
  }
}
