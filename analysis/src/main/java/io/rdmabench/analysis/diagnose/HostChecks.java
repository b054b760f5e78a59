package io.rdmabench.analysis.diagnose;

import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;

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

/** The checks of a whole host: its modules, CPUs, limits and kernel log. */
record HostChecks(Host host, List<HostIssue> issues) {
  /** C1E, which servers keep on even when tuned for latency, wakes within this time. */
  private static final long MAX_WAKE_MICROS = 10;

  private static final long MIN_LOCKABLE_BYTES = 256 * Sizes.MIB;
  private static final double NEAR_LIMIT_SHARE = 0.8;

  /** Runs in benchmarks and inspections. The busy cores are those that the tests would poll on. */
  void run(int busyCores) {
    issues.addAll(KernelLogChecks.beforeRun(host));
    requireNonNullElse(host.resourceUsage(), List.<ResourceUsage>of())
        .forEach(this::resourcesNearLimit);
    Platform platform = host.platform();
    if (platform != null) {
      platform.idleAdapters().forEach(this::adapterWithoutDevice);
    }
    if (platform != null && !host.ports().isEmpty()) {
      missingModules(platform);
      deepIdleStates(platform);
      cpuGovernor(platform);
      virtualMachine(platform);
      cpuLimit(platform, busyCores);
    }
  }

  /** Runs only in inspections. A benchmark checks these against what its tests need. */
  void runInInspection() {
    lockedMemory();
    if (host.storage() != null) {
      StorageServiceFindings.of(host.node(), host.storage())
          .forEach(finding -> issues.add(HostIssue.of(finding)));
    }
  }

  private void resourcesNearLimit(ResourceUsage usage) {
    for (ResourceUsage.Kind kind : ResourceUsage.Kind.values()) {
      long limit = usage.limits() == null ? 0 : usage.limits().count(kind);
      long inUse = usage.inUse().count(kind);
      if (limit > 0 && inUse >= NEAR_LIMIT_SHARE * limit) {
        String what =
            "has %d of its %s in use%s. Once they run out, programs cannot connect."
                .formatted(
                    inUse, Figures.count(limit, kind.noun()), usage.largestOwnerClause(kind));
        Subject card = Subject.card(host.node(), usage.device());
        issues.add(new HostIssue(Reason.ResourcesNearLimit, card, what));
      }
    }
  }

  private void adapterWithoutDevice(Platform.Adapter adapter) {
    String driver = adapter.driver();
    String module = Platform.rdmaModuleOf(driver).orElse(null);
    String what =
        "has an adapter at PCI %s (%s, %s) with no RDMA device, so it carries no RDMA."
            .formatted(
                adapter.address(), adapter.id(), driver == null ? "no driver" : "driver " + driver);
    String remedy =
        module == null
            ? Reason.AdapterWithoutDevice.remedy()
            : "Run modprobe %s on the host. If that is loaded, read the kernel log, and check that the card's firmware has RDMA on."
                .formatted(module);
    issues.add(issue(Reason.AdapterWithoutDevice, what).withRemedy(remedy));
  }

  private void missingModules(Platform platform) {
    for (Map.Entry<String, Boolean> loaded : platform.modules().entrySet()) {
      if (!loaded.getValue()) {
        String module = loaded.getKey();
        String effect =
            module.equals("ib_uverbs")
                ? "no program can open its RDMA devices"
                : "programs cannot connect through librdmacm";
        String what = "has not loaded the module %s, so %s.".formatted(module, effect);
        String remedy =
            "Run modprobe %s on the host, and list it in /etc/modules-load.d.".formatted(module);
        issues.add(issue(Reason.ModuleMissing, what).withRemedy(remedy));
      }
    }
  }

  private void deepIdleStates(Platform platform) {
    Platform.IdleState state = platform.deepestIdleState();
    if (state != null && state.wakeMicros() > MAX_WAKE_MICROS) {
      String what =
          "may let its CPUs sleep in %s, which takes %d µs to leave. That adds to latency, and an idle host serves its card's reads and writes more slowly."
              .formatted(state.name(), state.wakeMicros());
      issues.add(issue(Reason.DeepIdleStates, what));
    }
  }

  private void cpuGovernor(Platform platform) {
    List<String> others = platform.governors().stream().filter(not("performance"::equals)).toList();
    if (!others.isEmpty()) {
      String what =
          "has the CPU governor %s, which may hold the clock low. That costs latency and message rate."
              .formatted(Words.list(others));
      issues.add(issue(Reason.CpuGovernor, what));
    }
  }

  private void virtualMachine(Platform platform) {
    if (platform.hypervisor() != null) {
      String what =
          "is a virtual machine (%s). Its CPUs may be shared, and its host's PCIe links, IOMMU and power settings cannot be seen."
              .formatted(platform.hypervisor());
      issues.add(issue(Reason.VirtualMachine, what));
    }
  }

  private void cpuLimit(Platform platform, int busyCores) {
    Double limit = platform.cpuLimitCores();
    if (limit != null && limit <= busyCores) {
      String what =
          "limits this process to %s CPUs, and polling alone needs %d. It will be paused, and figures will read low."
              .formatted(Figures.number(limit), busyCores);
      issues.add(issue(Reason.CpuLimited, what));
    }
  }

  private void lockedMemory() {
    Long bytes = host.lockableBytes();
    if (bytes != null && bytes < MIN_LOCKABLE_BYTES && !host.ports().isEmpty()) {
      String what =
          "lets this process lock only %s of memory, so larger buffers cannot be registered."
              .formatted(Sizes.format(bytes));
      issues.add(issue(Reason.LockedMemoryLimited, what));
    }
  }

  private HostIssue issue(Reason reason, String what) {
    return new HostIssue(reason, Subject.node(host.node()), what);
  }
}
