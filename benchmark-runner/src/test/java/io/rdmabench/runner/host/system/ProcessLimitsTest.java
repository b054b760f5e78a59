package io.rdmabench.runner.host.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProcessLimitsTest {
  private FakeSysfs tree;
  private ProcessLimits limits;

  @BeforeEach
  void startEmpty(@TempDir Path root) {
    tree = new FakeSysfs(root);
    limits = new ProcessLimits(tree.files());
  }

  @ParameterizedTest
  @CsvSource({
    "65536, 00000000a80425fb, 65536",
    "65536, 0000000000004000,",
    "unlimited, 0000000000000000,"
  })
  void lockedMemoryIsLimitedUnlessTheProcessHasIpcLock(
      String soft, String capabilities, Long lockable) throws IOException {
    tree.with(
            "proc/self/limits",
            "Max open files  1024  4096  files\nMax locked memory  %s  unlimited  bytes"
                .formatted(soft))
        .with("proc/self/status", "CapPrm:\t000001ffffffffff\nCapEff:\t" + capabilities);

    assertThat(limits.lockableBytes()).isEqualTo(Optional.ofNullable(lockable));
  }

  @ParameterizedTest
  @CsvSource({"max, 2048000", "9000000, 2048000", "1000000, 700000"})
  void freeMemoryIsTheLesserOfTheHostsAndTheContainers(String limit, long available)
      throws IOException {
    tree.with("proc/meminfo", "MemFree:  100 kB\nMemAvailable:  2000 kB")
        .with("proc/self/cgroup", "0::/kubepods/pod1")
        .with("sys/fs/cgroup/kubepods/pod1/memory.max", limit)
        .with("sys/fs/cgroup/kubepods/pod1/memory.stat", "anon_thp 5\nanon 300000\nfile 600000");

    assertThat(limits.availableBytes()).contains(available);
  }

  @Test
  void throttlingIsReadFromEitherKindOfCgroup() throws IOException {
    assertThat(limits.throttledMicros()).isEmpty();

    tree.with("sys/fs/cgroup/cpu/cpu.stat", "nr_throttled 2\nthrottled_time 7000000");
    assertThat(limits.throttledMicros()).contains(7000L);

    tree.with("proc/self/cgroup", "0::/pod")
        .with("sys/fs/cgroup/pod/cpu.stat", "throttled_usec 42");
    assertThat(limits.throttledMicros()).contains(42L);
  }

  @ParameterizedTest
  @CsvSource({"3, 0-63, 1", "'0-1,32-33', , 4", "0-63, 0-63,", "0-1, 0-1,", "0-63, 0-3,"})
  void aProcessIsConfinedIfItHasFewerCpusThanTheHostsOthers(String own, String ofInit, Integer cpus)
      throws IOException {
    tree.with("proc/self/status", "Cpus_allowed_list:\t" + own)
        .with("sys/devices/system/cpu/online", "0-63");
    if (ofInit != null) {
      tree.with("proc/1/status", "Cpus_allowed_list:\t" + ofInit);
    }

    assertThat(limits.confinedToCpus()).isEqualTo(Optional.ofNullable(cpus));
  }
}
