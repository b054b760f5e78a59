package io.rdmabench.runner.host.system;

import io.rdmabench.crds.units.Sizes;
import java.util.HexFormat;
import java.util.Optional;
import java.util.stream.Stream;

/** The memory and CPU limits that the kernel and the container put on this process. */
public record ProcessLimits(SystemFiles files) {
  private static final int CAP_IPC_LOCK = 14;
  private static final String V1_CPU = "sys/fs/cgroup/cpu";

  /** Returns how much memory may be pinned, or nothing if there is no limit. */
  public Optional<Long> lockableBytes() {
    boolean exempt =
        files
            .field("proc/self/status", "CapEff:")
            .filter(mask -> mask.matches("\\p{XDigit}{1,16}"))
            .map(mask -> (HexFormat.fromHexDigitsToLong(mask) & (1L << CAP_IPC_LOCK)) != 0)
            .orElse(false);
    return exempt ? Optional.empty() : files.numericField("proc/self/limits", "Max locked memory");
  }

  /** Returns how much memory can be allocated without triggering the OOM killer. */
  public Optional<Long> availableBytes() {
    Optional<Long> host =
        files.numericField("proc/meminfo", "MemAvailable:").map(kibibytes -> kibibytes * Sizes.KIB);
    Optional<Long> container =
        files
            .numericField(cgroup() + "/memory.max", "")
            .map(
                limit -> limit - files.numericField(cgroup() + "/memory.stat", "anon ").orElse(0L));
    return Stream.concat(host.stream(), container.stream()).min(Long::compare);
  }

  /** Returns the container's CPU limit in cores, if it has one. */
  public Optional<Double> cpuLimitCores() {
    // In cgroup v2 the file holds "max 100000" when there is no limit, and in v1 the quota is -1.
    String v2 = files.text(cgroup() + "/cpu.max").orElse("");
    if (v2.matches("[0-9]{1,15} [1-9][0-9]{0,14}")) {
      String[] words = v2.split(" ", 2);
      return Optional.of(Double.parseDouble(words[0]) / Double.parseDouble(words[1]));
    }
    long period = files.count(V1_CPU + "/cpu.cfs_period_us").orElse(0L);
    Optional<Long> quota = files.count(V1_CPU + "/cpu.cfs_quota_us");
    return period == 0 ? Optional.empty() : quota.map(micros -> (double) micros / period);
  }

  /**
   * Returns how many CPUs this process may run on, if they are fewer than process 1 has. Slurm
   * confines a job so, unless it has the whole node.
   */
  public Optional<Integer> confinedToCpus() {
    // With hidepid, only root sees process 1.
    int all =
        allowedCpus("1")
            .or(() -> files.text("sys/devices/system/cpu/online").map(ProcessLimits::count))
            .orElse(0);
    return allowedCpus("self").filter(own -> own > 0 && own < all);
  }

  private Optional<Integer> allowedCpus(String process) {
    return files
        .field("proc/" + process + "/status", "Cpus_allowed_list:")
        .map(ProcessLimits::count);
  }

  private static int count(String cpuList) {
    return Numa.parseList(cpuList).cardinality();
  }

  /** Returns the total time for which the CPU limit has throttled this container. */
  public Optional<Long> throttledMicros() {
    return files
        .numericField(cgroup() + "/cpu.stat", "throttled_usec")
        .or(() -> files.numericField(V1_CPU + "/cpu.stat", "throttled_time").map(ns -> ns / 1000));
  }

  /**
   * Returns this process's cgroup directory. It is not the root for a privileged container, which
   * shares the host's cgroup namespace.
   */
  private String cgroup() {
    return "sys/fs/cgroup" + files.field("proc/self/cgroup", "0::").orElse("");
  }
}
