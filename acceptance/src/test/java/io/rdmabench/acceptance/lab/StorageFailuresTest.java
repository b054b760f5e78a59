package io.rdmabench.acceptance.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.Specs;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.results.Report;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The command line against storage servers that are there already, or stop answering. */
@Tag("lab")
@Order(StorageServer.LAST)
class StorageFailuresTest {
  private static final String KERNEL_LINE = "mlx5_core 0000:1a:00.0: health compromised";
  private static final String FOUR_KIB =
      "size: 1Mi, operations: [Read], profiles: [{blockSize: 4Ki}]";

  @Test
  void leavesAnExistingConnectionAloneAndEndsHungIoAtItsDeadline() {
    StorageServer.start();
    String contents = StorageServer.contents();
    String spec =
        StorageServer.fill(
            """
            storageTests:
            - {name: existing, nvme: {$NVME}, duration: 1s, %1$s}
            - {name: hung, nfs: $NFS, duration: 9s, stallTimeout: 10s, %1$s}
            """
                .formatted(FOUR_KIB));
    String subsystem = " -n nqn.2025-01.io.rdmabench:lab";
    try (var _ =
        Lab.change(
            "node1",
            "modprobe nvme-tcp; nvme connect -t tcp -a 10.77.0.12 -s 4420" + subsystem,
            "nvme disconnect" + subsystem)) {
      String traces = StorageServer.tracesOn("node1");
      Report report;
      try (Command.Running running =
          Lab.runOn("node1", "-f", "-").input(Specs.resource("troubles", spec)).start()) {
        Lab.sh(
            "node1",
            "timeout 300 sh -c 'until pgrep -f \"^fio.*runtime=9000\"; do sleep 0.5; done'");
        Lab.sh("node1", "echo '%s' >/dev/kmsg".formatted(KERNEL_LINE));
        try (var _ = Lab.dropRoce("node2")) {
          report = running.finish(Lab.TIMEOUT).report();
        }
      }
      assertThat(report.findings())
          .map(finding -> finding.test() + " " + finding.reason())
          .contains("existing NotOnRdma", "hung StorageLeftBehind")
          .containsAnyOf("hung StorageHung", "hung StorageIoError");
      assertThat(report.findings())
          .filteredOn(finding -> finding.reason().equals("KernelError"))
          .anySatisfy(logged -> assertThat(logged.message()).contains("node1", KERNEL_LINE));

      String again =
          StorageServer.fill("storageTests: [{nfs: $NFS, duration: 1s, %s}]".formatted(FOUR_KIB));
      Lab.runOn("node1", "-f", "-").input(Specs.resource("again", again)).run().ok();
      assertThat(StorageServer.tracesOn("node1")).isEqualTo(traces).contains("nvme");
      assertThat(StorageServer.contents()).isEqualTo(contents);
    }
  }

  @Test
  void anExistingLoginIsMeasuredOnlyAtItsOwnPortal() {
    StorageServer.start();
    String node = "iscsiadm -m node -T iqn.2025-01.io.rdmabench:lab -p 10.77.0.12:3260,1 -I iser";
    String spec =
        StorageServer.fill(
            """
            storageTests:
            - {name: same, iser: {$ISER}, duration: 1s, %1$s}
            - {name: other, iser: {$ISER, port: 3261}, duration: 1s, %1$s}
            """
                .formatted(FOUR_KIB));
    try (var _ =
        Lab.change(
            "node1",
            "modprobe ib_iser; %1$s -o new; %1$s --login".formatted(node),
            "%1$s --logout; %1$s -o delete".formatted(node))) {
      String traces = StorageServer.tracesOn("node1");
      Report report =
          Lab.runOn("node1", "-f", "-").input(Specs.resource("logins", spec)).run().report();

      assertThat(report.tests()).map(TestSummary::phase).containsExactly(Phase.Passed, Phase.Error);
      assertThat(report.message()).contains("another portal already: 10.77.0.12, port 3260");
      assertThat(StorageServer.tracesOn("node1")).isEqualTo(traces);
    }
  }

  @Test
  void inspectSaysWhatAServerOffers() {
    StorageServer.start();

    assertThat(Lab.on("node2", "rdmabench", "inspect", "-o", "json").run().report().findings())
        .map(Finding::message)
        .contains(
            "node2 offers NFS over RDMA on port 20049.", "node2 offers SMB Direct, through ksmbd.");
  }
}
