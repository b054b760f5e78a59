package io.rdmabench.runner.storage.block;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.runner.host.system.FakeSysfs;
import io.rdmabench.runner.host.system.SystemFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiskUsersTest {
  @TempDir Path root;

  @ParameterizedTest
  @CsvSource({
    "proc/1/mountinfo, 30 1 8:17 / /data rw, sdb1 is mounted",
    "proc/1/mountinfo, 30 1 8:1 / / rw, ",
    "sys/fs/xfs/sdb/stats, 0, sdb is mounted",
    "sys/fs/btrfs/0a1b/devices/sdb1, 0, sdb1 is mounted",
    "sys/fs/ext4/sdba/stats, 0, ",
    "proc/swaps, /dev/sdb1    partition 100 0 -2, sdb1 is swap space",
    "proc/swaps, /dev/sdba    partition 100 0 -2, ",
    "sys/class/block/sdb/holders/dm-3, 0, sdb is part of dm-3"
  })
  void findsEachKindOfUseAndNoOtherDisks(String file, String text, String use) throws IOException {
    tree().with(file, text);

    assertThat(useOfSdb(0)).isEqualTo(use);
  }

  @ParameterizedTest
  @CsvSource({"0x810, sdb lies under loop3", "0x811, sdb1 lies under loop3", "0x820, ", "0, "})
  void findsALoopDeviceByWhatLiesUnderIt(long deviceNumber, String use) throws IOException {
    tree().with("sys/block/loop3/loop/backing_file", "/var/lib/kubelet/plugins/volume");

    assertThat(useOfSdb(deviceNumber)).isEqualTo(use);
  }

  @ParameterizedTest
  @CsvSource({
    "qemu, 0x811, 'sdb1 is open in qemu, process 9999999'",
    "qemu, 0x820, ",
    "(udev-worker), 0x810, "
  })
  void findsAProgramThatHasItOpen(String program, long deviceNumber, String use)
      throws IOException {
    tree().with("proc/9999999/comm", program);
    Files.createSymbolicLink(
        Files.createDirectories(root.resolve("proc/9999999/fd")).resolve("3"),
        root.resolve("dev/xvda"));

    assertThat(useOfSdb(deviceNumber)).isEqualTo(use);
  }

  private FakeSysfs tree() throws IOException {
    return new FakeSysfs(root)
        .with("sys/block/sdb/sdb1/partition", "1")
        .with("sys/class/block/sdb/dev", "8:16")
        .with("sys/class/block/sdb1/dev", "8:17");
  }

  /** Every loop device and every open file leads to the device of this number. */
  private String useOfSdb(long deviceNumber) {
    var files = new SystemFiles(root);
    return new DiskUsers(
            files, files, _ -> Optional.of(deviceNumber), _ -> Optional.of(deviceNumber))
        .of("sdb")
        .orElse(null);
  }
}
