package io.rdmabench.acceptance.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.Specs;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.Report;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A client with udev, LVM and mdadm, against disks that hold another host's volumes or are in use.
 */
@Tag("lab")
@Order(StorageServer.LAST)
class StorageSafetyTest {
  private static final String SUBSYSTEM = "nqn.2025-01.io.rdmabench:volumes";
  private static final String TARGET = "iqn.2025-01.io.rdmabench:volumes";
  private static final String CONNECT =
      "modprobe nvme-rdma; nvme connect -t rdma -a 10.77.0.12 -s 4420 -n " + SUBSYSTEM;
  private static final String DISCONNECT = "nvme disconnect -n " + SUBSYSTEM;
  private static final String ISCSIADM =
      "iscsiadm -m node -T %s -p 10.77.0.12:3260,1 -I iser".formatted(TARGET);

  /** The shell function disk prints the device of a namespace, once it is there. */
  private static final String DISK =
      """
      disk() {
        timeout 120 sh -c "until grep -qs 8000-00000000001$1 /sys/block/nvme?n?/wwid; do sleep 0.5; done"
        echo "/dev/$(grep -ls "8000-00000000001$1" /sys/block/nvme?n?/wwid | cut -d/ -f4)"
      }
      """;

  private Lab.Change udev;
  private String traces;

  @BeforeEach
  void startServerAndUdev() {
    Lab.sh("node2", "lab-volumes");
    udev = Lab.change("node1", "lab-udev start", "lab-udev stop");
    traces = StorageServer.tracesOn("node1");
  }

  @AfterEach
  void nothingIsLeft() {
    try (var _ = udev) {
      assertThat(StorageServer.tracesOn("node1")).isEqualTo(traces);
    }
  }

  @Test
  void udevActivatesAnotherHostsVolumesWhenTheyAreConnectedByHandAndNotWhenByUs() {
    String contents = StorageServer.contents();

    Report report = run("[{nvme: {$NVME}, $READ}, {iser: {$ISER}, $READ}]").run().report();

    assertThat(report.phase()).as(report.message()).isEqualTo(Phase.Passed);
    assertThat(whatUdevFound()).isEmpty();
    assertThat(StorageServer.contents()).isEqualTo(contents);
    try (var _ =
        Lab.change(
            "node1",
            "%s; %2$s -o new; %2$s --login".formatted(CONNECT, ISCSIADM),
            "vgchange -an; mdadm --stop --scan; udevadm settle; %s; %2$s --logout; %2$s -o delete"
                .formatted(DISCONNECT, ISCSIADM))) {
      Lab.sh(
          "node1",
          DISK
              + "disk 6; timeout 120 sh -c 'until ls /dev/sd?; do sleep 0.5; done'; udevadm"
              + " settle");
      assertThat(whatUdevFound())
          .contains("over_nvme-data", "over_iser-data", "md127", "pvs_online");
    }
  }

  @Test
  void writesToNoDiskThatIsInUseOrWasFormattedSinceItWasProbed() {
    String use =
        """
        losetup /dev/loop7 "$(disk 3)"
        setsid sleep inf <"$(disk 4)" >/dev/null 2>&1 & echo $! >/tmp/users.pid
        # As ZFS does: exclusively, with no holder in sysfs and no open file in /dev.
        cp -a "$(disk 5)" /tmp/pool
        setsid perl -MFcntl -e 'sysopen(F, "/tmp/pool", O_EXCL) or die; $| = 1; print 1; sleep' >/tmp/pool.held 2>&1 </dev/null &
        echo $! >>/tmp/users.pid
        until [ -s /tmp/pool.held ]; do sleep 0.2; done
        """;
    String unused = "cd /srv/lab/volumes; cksum nvme[345].img";
    String before = Lab.sh("node2", unused);
    try (var _ =
            Lab.change(
                "node1",
                DISK
                    + CONNECT
                    + "; disk 6; udevadm settle; vgchange -an; mdadm --stop --scan\n"
                    + use,
                "losetup -d /dev/loop7; kill $(cat /tmp/users.pid); rm /tmp/pool*; " + DISCONNECT);
        Command.Running running =
            run("[%s, %s, %s, %s]"
                    .formatted(
                        overwrite("loop", 3, "1s"),
                        overwrite("raw", 4, "1s"),
                        overwrite("pool", 5, "1s"),
                        overwrite("formatted", 6, "9s")))
                .start();
        var _ = (Lab.Change) () -> Lab.sh("node2", "wipefs -aq /srv/lab/volumes/nvme6.img")) {
      String formatted;
      try (var _ = pauseFio(9)) {
        assertThat(Lab.sh("node1", DISK + "! mke2fs -q \"$(disk 6)\" 2>&1"))
            .contains("in use by the system");
        formatted =
            Lab.sh(
                "node2", "cd /srv/lab/volumes; mke2fs -qF -E nodiscard nvme6.img; cksum nvme6.img");
      }

      assertThat(running.finish(Lab.TIMEOUT).report().findings())
          .filteredOn(finding -> finding.reason().equals("OverwriteRefused"))
          .map(Finding::message)
          .satisfiesExactly(
              loop -> assertThat(loop).contains("lies under loop7"),
              raw -> assertThat(raw).contains("is open in sleep"),
              pool -> assertThat(pool).contains("is open exclusively"),
              late -> assertThat(late).contains("TYPE=\"ext2\""));
      assertThat(Lab.sh("node2", unused)).isEqualTo(before);
      assertThat(Lab.sh("node2", "cd /srv/lab/volumes; cksum nvme6.img")).isEqualTo(formatted);
    }
  }

  @Test
  void aRunnerPodKeepsUdevAwayAndReportsTheConnectionThatALoopDeviceHoldsAfterACancel() {
    String spec =
        """
        storageTests:
        - {storageClass: {name: over-rdma}, clients: [node1], $READ}
        - {iser: {$ISER}, clients: [node1], $READ}
        - {nvme: {$NVME}, clients: [node1], $ENDLESS}
        """;
    try (var provisioner = new StorageProvisioner();
        Benchmark benchmark = Benchmark.start("safety", fill(spec))) {
      provisioner.provision();
      awaitFio(3600);
      try (var _ =
          Lab.change("node1", DISK + "losetup /dev/loop7 \"$(disk 3)\"", "losetup -d /dev/loop7")) {
        Lab.kubectl(
                "patch",
                "rdmabenchmark",
                "safety",
                "--type=merge",
                "-p",
                "{\"spec\":{\"cancel\":true}}")
            .run()
            .ok();
        benchmark.awaitEnd();

        BenchmarkStatus status = benchmark.status(Phase.Cancelled);
        assertThat(status.findings())
            .as(() -> Json.write(status))
            .filteredOn(finding -> finding.reason().equals("StorageLeftBehind"))
            .anySatisfy(left -> assertThat(left.message()).contains("lies under loop7"));
        assertThat(status.tests())
            .filteredOn(test -> test.phase() == Phase.Passed)
            .map(TestSummary::name)
            .containsExactly("storage-class", "iser");
        assertThat(whatUdevFound()).isEmpty();
        Lab.sh("node1", "head -c 4096 /dev/loop7 >/dev/null");

        Report blocked = run("[{nvme: {$NVME}, $READ}]").run().report();
        assertThat(blocked.phase()).isEqualTo(Phase.Error);
        assertThat(blocked.message()).contains("lies under loop7");
      }
    }
    // The rule that is left covers our controller alone.
    Lab.sh("node1", DISK + DISCONNECT + "; " + CONNECT + "; disk 6; udevadm settle");
    assertThat(whatUdevFound()).contains("over_nvme-data");
    Lab.sh("node1", "vgchange -an; mdadm --stop --scan; udevadm settle; " + DISCONNECT);
    run("[{nvme: {$NVME}, $READ}]").run().ok();
  }

  /** The volumes and arrays that are active, and the disks that LVM was told of. */
  private static String whatUdevFound() {
    return Lab.sh(
        "node1",
        "cat /sys/block/dm-*/dm/name 2>/dev/null || true; grep ^md /proc/mdstat || true; find"
            + " /run/lvm/pvs_online -type f 2>/dev/null || true");
  }

  private static String overwrite(String name, int namespace, String duration) {
    return "{name: %s, nvme: {$NVME, namespaceId: %d, overwrite: {wwid: uuid.00000000-0000-4000-8000-00000000001%2$d}}, size: 1Mi, duration: %s, stallTimeout: 5m, profiles: [{blockSize: 64Ki}]}"
        .formatted(name, namespace, duration);
  }

  private static Command run(String tests) {
    return Lab.runOn("node1", "-f", "-")
        .input(Specs.resource("safety", fill("storageTests: " + tests)));
  }

  private static String fill(String yaml) {
    String read = "size: 1Mi, operations: [Read], profiles: [{blockSize: 64Ki}]";
    return yaml.replace("$NVME", "server: 10.77.0.12, subsystem: '%s'".formatted(SUBSYSTEM))
        .replace("$ISER", "server: 10.77.0.12, target: '%s'".formatted(TARGET))
        .replace("$READ", read + ", duration: 1s")
        .replace("$ENDLESS", read + ", duration: 1h");
  }

  private static String awaitFio(int seconds) {
    return Lab.sh(
        "node1",
        "timeout %d sh -c 'until pgrep -of \"^fio.*runtime=%d000ms\"; do sleep 1; done'"
            .formatted(Lab.TIMEOUT.toSeconds(), seconds));
  }

  /** Holds a test between its first probe and its first write, in the read that comes before. */
  private static Lab.Change pauseFio(int seconds) {
    String fio = awaitFio(seconds);
    return Lab.change("node1", "kill -STOP " + fio, "kill -CONT " + fio);
  }
}
