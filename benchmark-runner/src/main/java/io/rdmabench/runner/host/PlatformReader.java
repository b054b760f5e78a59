package io.rdmabench.runner.host;

import static io.rdmabench.runner.host.port.DeviceReader.VERBS_MODULE;

import io.rdmabench.model.host.Platform;
import io.rdmabench.runner.host.system.Numa;
import io.rdmabench.runner.host.system.PciBus;
import io.rdmabench.runner.host.system.PciInventory;
import io.rdmabench.runner.host.system.ProcessLimits;
import io.rdmabench.runner.host.system.SystemFiles;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the host's kernel, hypervisor, CPU power settings, NUMA nodes and modules. */
record PlatformReader(SystemFiles files) {
  private static final String CPUS = "sys/devices/system/cpu/";

  private static final int FIRST_CPU_INFO_BYTES = 4096;

  /** These keep the runner's state small, since the operator watches it. */
  private static final int MAX_MODULE_OPTIONS = 64;

  private static final int MAX_OPTION_BYTES = 32;

  /** Options that name a host's own devices or only change the log, and so may differ. */
  private static final Pattern IGNORED_OPTION =
      Pattern.compile(".*(guid|debug|num_vfs|probe_vf).*");

  Platform read(@Nullable Boolean inPod) {
    var numa = new Numa(files);
    var inventory = new PciInventory(files);
    List<String> cpus =
        files.list(CPUS).stream()
            .filter(name -> name.matches("cpu[0-9]+"))
            .map(name -> CPUS + name)
            .toList();
    return new Platform(
        files.head("proc/sys/kernel/osrelease", 256).orElse(null),
        hypervisor().orElse(null),
        numa.nodes(),
        numa.usableNodes().orElse(null),
        new ProcessLimits(files).cpuLimitCores().orElse(null),
        new ProcessLimits(files).confinedToCpus().orElse(null),
        cpus.stream()
            .flatMap(cpu -> files.head(cpu + "/cpufreq/scaling_governor", 64).stream())
            .distinct()
            .sorted()
            .toList(),
        deepestIdleState(cpus).orElse(null),
        modules(),
        inventory.adaptersWithoutDevice(),
        inventory.hasGpus(),
        moduleOptions(),
        inPod);
  }

  private SortedMap<String, String> moduleOptions() {
    var bus = new PciBus(files);
    List<String> modules =
        files.list(SystemFiles.RDMA_DEVICES).stream()
            .flatMap(device -> Platform.modulesOf(bus.driverOf(device).orElse(null)).stream())
            .distinct()
            .toList();
    var options = new TreeMap<String, String>();
    for (String module : modules) {
      String folder = "sys/module/" + module + "/parameters/";
      for (String name : files.list(folder)) {
        if (options.size() < MAX_MODULE_OPTIONS && !IGNORED_OPTION.matcher(name).matches()) {
          files
              .head(folder + name, MAX_OPTION_BYTES)
              .ifPresent(value -> options.put(module + "." + name, value));
        }
      }
    }
    return options;
  }

  private Optional<String> hypervisor() {
    Optional<String> vendor =
        files.head("sys/class/dmi/id/sys_vendor", 64).filter(name -> !name.isEmpty());
    // Only x86 has the flag.
    boolean flagged =
        files.head("proc/cpuinfo", FIRST_CPU_INFO_BYTES).orElse("").contains(" hypervisor");
    String product = files.head("sys/class/dmi/id/product_name", 64).orElse("");
    return flagged || product.matches("Virtual Machine|KVM.*|OpenStack.*|Google Compute Engine")
        ? vendor.or(() -> Optional.of("unknown"))
        : vendor.filter(name -> name.matches("QEMU|VMware.*|Xen|KubeVirt"));
  }

  private Optional<Platform.IdleState> deepestIdleState(List<String> cpus) {
    // A program such as tuned may hold the CPUs awake, while all their states still read as
    // enabled.
    long allowedMicros =
        files
            .bytes("dev/cpu_dma_latency", Integer.BYTES)
            .filter(bytes -> bytes.length == Integer.BYTES)
            .map(bytes -> (long) ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).getInt())
            .orElse(Long.MAX_VALUE);
    Platform.IdleState deepest = null;
    long deepestMicros = -1;
    for (String cpu : cpus) {
      for (String name : files.list(cpu + "/cpuidle")) {
        String state = cpu + "/cpuidle/" + name;
        long micros = files.count(state + "/latency").orElse(-1L);
        boolean enabled = files.count(state + "/disable").orElse(0L) == 0;
        if (enabled && micros > deepestMicros && micros <= allowedMicros) {
          deepestMicros = micros;
          deepest =
              new Platform.IdleState(files.head(state + "/name", 64).orElse("unnamed"), micros);
        }
      }
    }
    return Optional.ofNullable(deepest);
  }

  /**
   * Returns which modules are present. Without /proc/modules it is unknown, since a recorded host
   * may just lack the sysfs paths.
   */
  private SortedMap<String, Boolean> modules() {
    var modules = new TreeMap<String, Boolean>();
    if (files.text("proc/modules").isPresent()) {
      modules.put(VERBS_MODULE, hasModule(VERBS_MODULE, "sys/class/infiniband_verbs"));
      modules.put("rdma_ucm", hasModule("rdma_ucm", "sys/class/misc/rdma_cm"));
    }
    return modules;
  }

  /** Whether a module is loaded. The path that it creates reveals one built into the kernel. */
  private boolean hasModule(String name, String sysfsPath) {
    return files.field("proc/modules", name + " ").isPresent() || files.exists(sysfsPath);
  }
}
