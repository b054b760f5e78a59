package io.rdmabench.acceptance.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.Specs;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.results.Report;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The command line against the kernel's own storage servers, on a link of a known rate. */
@Tag("lab")
@Order(StorageServer.LAST)
class StorageTest {
  /** Storage costs an emulated CPU more than verbs do. */
  private static final int MEGABITS = Lab.SHAPED_MEGABITS / 2;

  private static final String BRIEF =
      "size: 4Mi, duration: 5s, profiles: [{name: p, blockSize: 256Ki, depth: 4}]";

  /**
   * Prints each protocol's name, operation and Gb/s, as fio measures them on what is attached by
   * hand.
   */
  private static final String BY_HAND =
      """
      measure() {
        fio --name=hand --filename=$3 --size=4M --rw=$2 --bs=256k --iodepth=4 --ioengine=libaio --direct=1 --time_based --runtime=5 --minimal |
          awk -F';' -v name="$1 $2" '{print name, ($7 + $48) * 8192 / 1e9}'
      }
      disk() {
        for _ in $(seq 50); do
          name=$(grep -ls "$1" /sys/block/{nvme?n?,sd?/device}/wwid | cut -d/ -f4)
          [ -b "/dev/$name" ] && break || sleep 0.2
        done
        echo "/dev/$name"
      }
      mkdir -p /mnt/hand; modprobe --all nvme-rdma ib_iser
      mount -t nfs -o proto=rdma,port=20049 10.77.0.12:/srv/lab/nfs /mnt/hand
      measure nfs write /mnt/hand/hand; measure nfs read /mnt/hand/hand; rm /mnt/hand/hand; umount /mnt/hand
      PASSWD=lab,secret mount -t cifs -o rdma,vers=3.1.1,user=lab //10.77.0.12/lab /mnt/hand
      measure smb read /mnt/hand/hand; rm /mnt/hand/hand; umount /mnt/hand
      nvme connect -t rdma -a 10.77.0.12 -s 4420 -n nqn.2025-01.io.rdmabench:lab >/dev/null
      measure nvme read "$(disk 8000-000000000001)"; nvme disconnect -n nqn.2025-01.io.rdmabench:lab >/dev/null
      node="iscsiadm -m node -T iqn.2025-01.io.rdmabench:lab -p 10.77.0.12:3260,1 -I iser"
      { $node -o new; $node --login; } >/dev/null
      measure iser read "$(disk naa.600140500000000)"; { $node --logout; $node -o delete; } >/dev/null
      """;

  private static final String SPEC =
      """
      storageTests:
      - {nfs: $NFS, $BRIEF, compare: {tcp: true, serverDirectory: /srv/lab/nfs}}
      - {smb: {$SMB}, $BRIEF, operations: [Read]}
      - {nvme: {$NVME}, $BRIEF}
      - {iser: {$ISER}, $BRIEF}
      - {name: blank, nvme: {$NVME, namespaceId: 2, overwrite: {wwid: $BLANK}}, $BRIEF, operations: [Write]}
      - {name: formatted, iser: {$ISER, lun: 1, overwrite: {wwid: $FORMATTED}}, $BRIEF, operations: [Write]}
      - {name: deaf, nfs: {server: 10.77.0.12, path: /srv/lab/nfs, port: 20050}, operations: [Read]}
      - {name: full, nfs: $NFS, operations: [Read]}
      - {name: hung, nfs: {server: 10.77.0.99, path: /x}, stallTimeout: 2s}
      """
          .replace("$BRIEF", BRIEF);

  @Test
  void eachProtocolMatchesFioByHandAndHarmsNothing() {
    StorageServer.start();
    Lab.serve("node2");
    try (var _ = Lab.shape("node1", MEGABITS);
        var _ = Lab.shape("node2", MEGABITS)) {
      List<String> byHand = Lab.sh("node1", BY_HAND).lines().toList();
      String contents = StorageServer.contents();
      String traces = StorageServer.tracesOn("node1");

      Command.Result result =
          Lab.on(
                  "node1",
                  "env",
                  "RDMABENCH_TOKEN=lab",
                  "RDMABENCH_SMB_USERNAME=lab",
                  "RDMABENCH_SMB_PASSWORD=" + StorageServer.PASSWORD,
                  "rdmabench",
                  "run",
                  "-o",
                  "json",
                  "--peer",
                  "node2",
                  "-f",
                  "-")
              .input(Specs.resource("storage", StorageServer.fill(SPEC)))
              .run();
      Report report = result.report();

      assertThat(StorageServer.contents()).isEqualTo(contents);
      assertThat(StorageServer.tracesOn("node1")).isEqualTo(traces);
      assertThat(result.out() + result.err()).doesNotContain(StorageServer.PASSWORD);
      assertThat(report.tests())
          .filteredOn(test -> test.phase() == Phase.Passed)
          .as(result.err())
          .map(TestSummary::name)
          .containsExactly("nfs", "smb", "nvme", "iser", "blank");
      assertThat(report.storageMeasurements())
          .allSatisfy(
              measured -> {
                assertThat(measured.proof().kernel().transport())
                    .isEqualTo(StorageTransport.TransportType.Rdma);
                assertThat(measured.proof().rdmaBytes())
                    .isGreaterThanOrEqualTo(measured.figures().bytes());
                assertThat(measured.layers().verbsGbps()).isLessThan(MEGABITS / 1e3 * 1.05);
              });
      assertThat(byHand).hasSize(5).allSatisfy(line -> assertMatches(report, line));
      assertThat(report.storageMeasurements().getFirst().layers())
          .satisfies(
              layers -> {
                assertThat(layers.tcp().bandwidthGbps()).isLessThan(MEGABITS / 1e3 * 1.05);
                assertThat(layers.serverDisk().bandwidthGbps())
                    .isGreaterThan(2 * layers.verbsGbps());
              });
      assertThat(report.findings())
          .map(finding -> finding.test() + " " + finding.reason())
          .contains(
              "nfs FabricIsTheLimit",
              "formatted OverwriteRefused",
              "deaf StorageUnreachable",
              "full StorageFull",
              "hung StorageHung");
      assertThat(result.err()).contains("TYPE=\"ext2\"");
    }
  }

  private static void assertMatches(Report report, String byHand) {
    List<String> words = List.of(byHand.split(" "));
    double byHandGbps = Double.parseDouble(words.get(2));
    assertThat(report.storageMeasurements())
        .filteredOn(
            measured ->
                measured.test().equals(words.get(0))
                    && measured.profile().label().endsWith(words.get(1)))
        .singleElement()
        .satisfies(
            measured -> {
              double gbps = measured.figures().bandwidthGbps();
              // For the table in docs/reference/storage.md.
              System.out.printf(
                  "%s %s: %.1f Mb/s, by hand %.1f%n",
                  words.get(0), words.get(1), gbps * 1e3, byHandGbps * 1e3);
              assertThat(gbps).as(byHand).isCloseTo(byHandGbps, withinPercentage(15));
            });
  }
}
