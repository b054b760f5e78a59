package io.rdmabench.runner.storage.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.rdmabench.model.host.StorageServices;
import io.rdmabench.model.host.StorageServices.NetworkMount;
import io.rdmabench.model.host.StorageServices.NfsServer;
import io.rdmabench.model.host.StorageServices.SmbServer;
import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.host.StorageTransport.TransportType;
import io.rdmabench.runner.host.system.SystemFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MountTransportsTest {
  private static final String SMB_DEBUG_DATA =
      """
      Features: DFS,SMB_DIRECT,STATS2
      Servers:\s
      1) ConnectionId: 0x4 Hostname: a\s
      SMBDirect (in hex) protocol version: 100 transport status: 2
      \t1) Address: 192.0.2.1 Uses: 1
      \t1) \\\\a\\fast Mounts: 1 DevInfo: 0x20
      \t2) \\\\a\\both Mounts: 1 DevInfo: 0x20
      2) ConnectionId: 0x5 Hostname: a\s
      \t1) \\\\a\\fast2 Mounts: 1 DevInfo: 0x20
      \t2) \\\\a\\both Mounts: 1 DevInfo: 0x20
      \t\tCapabilities: rdma\s
      3) ConnectionId: 0x6 Hostname: b\s
      SMBDirect protocol version: 0x100 transport status: CONNECTED (12)
      \t1) \\\\b\\new Mounts: 1 DevInfo: 0x20
      """;

  @TempDir Path root;

  @Test
  void anNfsMountWithEightRdmaTransportsIsOnRdmaThoughItWasMountedOverTcp() throws Exception {
    List<NetworkMount> mounts =
        new MountTransports(capture("pcp-nfs-rdma"), "self").networkMounts();

    assertThat(mounts).map(NetworkMount::path).hasSize(7).contains("/storage/home");
    assertThat(mounts)
        .map(NetworkMount::carrier)
        .containsOnly(
            new StorageTransport(
                "nfs", TransportType.Rdma, "Its mountstats list 8 transports of rdma."));
  }

  @Test
  void anNfsMountOverTcpIsNot() throws Exception {
    assertThat(
            new MountTransports(capture("procfs-hfi1-mlx4-mlx5"), "self")
                .ofDirectory("/mnt/nfs/test/sub", 0)
                .transport())
        .isEqualTo(TransportType.Tcp);
  }

  @Test
  void aHostWithLustreOverO2ibAndNfsOverUdp() throws Exception {
    assertThat(new MountTransports(capture("hwloc-mlx4-fdr"), "self").networkMounts())
        .map(mount -> mount.path() + " " + mount.carrier().transport())
        .containsExactly("/admin Tcp", "/home1 Rdma", "/work Rdma", "/scratch Rdma");
  }

  @ParameterizedTest
  @CsvSource({
    "/data, Rdma",
    "/data/a, Rdma",
    "/data/with space/a, Tcp",
    "/database, Local",
    "/shared, Tcp",
    "/pnfs, Unknown",
    "/pnfs-rdma, Unknown",
    "/gpfs/a, Unknown"
  })
  void goesByTheNearestMountAndItsLiveTransports(String path, TransportType expected)
      throws IOException {
    write(
        "proc/self/mountstats",
        """
        device tmpfs mounted on / with fstype tmpfs
        device systemd-1 mounted on /data with fstype autofs
        device a:/x mounted on /data with fstype nfs4 statvers=1.1
        \txprt:\trdma 0 0
        device a:/y mounted on /data/with\\040space with fstype nfs4 statvers=1.1
        \txprt:\ttcp 0 0
        device a:/z mounted on /shared with fstype nfs4 statvers=1.1
        \topts:\trw,proto=rdma
        \txprt:\trdma 0 0
        \txprt:\ttcp 0 0
        device a:/p mounted on /pnfs with fstype nfs4 statvers=1.1
        \tnfsv4:\tsessions,pnfs=LAYOUT_FLEX_FILES
        \txprt:\ttcp 0 0
        device a:/q mounted on /pnfs-rdma with fstype nfs4 statvers=1.1
        \tnfsv4:\tsessions,pnfs=LAYOUT_FLEX_FILES
        \txprt:\trdma 0 0
        device fs mounted on /gpfs with fstype gpfs
        """);

    assertThat(new MountTransports(new SystemFiles(root), "self").ofDirectory(path, 0).transport())
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "//a/fast/folder, Rdma",
    "//a/fast2, Tcp",
    "//a/both, Unknown",
    "//b/new, Rdma",
    "//a/other, Unknown"
  })
  void findsAnSmbSharesOwnConnection(String source, TransportType expected) {
    assertThat(SmbConnections.transportOf("cifs", source, SMB_DEBUG_DATA).transport())
        .isEqualTo(expected);
  }

  /** The layout is that of lprocfs_import_seq_show, in Lustre's source. */
  @ParameterizedTest
  @CsvSource({
    "192.0.2.8@o2ib1, false, Rdma",
    "192.0.2.8@tcp, false, Tcp",
    "192.0.2.8@tcp, true, Unknown",
    "<none>, false, Rdma"
  })
  void lustresDataServersCountForMoreThanItsMountSource(
      String identifier, boolean hasRdmaDriver, TransportType expected) throws IOException {
    String layout =
        "import:\n"
            + "    name: x\n"
            + "    connection:\n"
            + "       failover_nids: [ 192.0.2.9@tcp ]\n"
            + "       current_connection: %s\n";
    write("proc/fs/lustre/osc/work-OST0000-osc-ffff/import", layout.formatted("192.0.2.7@o2ib"));
    write("proc/fs/lustre/osc/work-OST0001-osc-ffff/import", layout.formatted(identifier));
    write("proc/fs/lustre/osc/home-OST0000-osc-ffff/import", layout.formatted("192.0.2.7@tcp"));
    write("sys/module/%s/initstate".formatted(hasRdmaDriver ? "ko2iblnd" : "ksocklnd"), "live");

    assertThat(
            new LustreNetworks(new SystemFiles(root))
                .transportOf("192.0.2.1@tcp:/work/sub")
                .transport())
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "nvme0n1, Rdma",
    "nvme0n1p1, Rdma",
    "nvme1n1, Tcp",
    "sda, Rdma",
    "sdb, Tcp",
    "dm-0, Tcp",
    "vda, Local",
    "nbd0, Unknown"
  })
  void followsADiskDownToAllItsPaths(String device, TransportType expected) throws IOException {
    disk("virtual/nvme-subsystem/s0/nvme0n1", "device/nvme0/transport", "rdma");
    disk("virtual/nvme-subsystem/s0/nvme0n1/nvme0n1p1", "partition", "1");
    disk("virtual/nvme-subsystem/s1/nvme1n1", "device/nvme1/transport", "rdma");
    write("sys/devices/virtual/nvme-subsystem/s1/nvme1n1/device/nvme2/transport", "tcp");
    disk("pci0/host2/session1/target2:0:0/2:0:0:0/block/sda", "size", "1");
    write("sys/class/scsi_host/host2/proc_name", "iscsi_iser");
    disk("platform/host3/session2/target3:0:0/3:0:0:0/block/sdb", "size", "1");
    write("sys/class/scsi_host/host3/proc_name", "iscsi_tcp");
    disk("virtual/block/dm-0", "slaves/sda", "");
    write("sys/devices/virtual/block/dm-0/slaves/sdb", "");
    disk("pci0/virtio1/block/vda", "size", "1");
    disk("virtual/block/nbd0", "size", "1");

    assertThat(new DiskTransports(new SystemFiles(root)).of(device).transport())
        .isEqualTo(expected);
  }

  @Test
  void readsWhatAServerOffers() throws IOException {
    assertThat(StorageServicesReader.read(new SystemFiles(root))).isEmpty();
    write("proc/fs/nfsd/portlist", "tcp 2049\ntcp 2049");
    write("sys/class/ksmbd-control/stats", "2 running 445 0");
    write("sys/module/ksmbd/initstate", "live");
    assertThat(StorageServicesReader.read(new SystemFiles(root)))
        .contains(
            new StorageServices(
                new NfsServer(List.of(), false),
                new SmbServer(SmbServer.Program.Ksmbd, true, false),
                List.of()));

    write("proc/fs/nfsd/portlist", "rdma 20049\nrdma 20049\ntcp 2049");
    write("sys/module/rdma_cm/holders/rpcrdma", "");
    write("sys/module/rdma_cm/holders/ksmbd", "");
    assertThat(StorageServicesReader.read(new SystemFiles(root)))
        .contains(
            new StorageServices(
                new NfsServer(List.of(20049), true),
                new SmbServer(SmbServer.Program.Ksmbd, true, true),
                List.of()));
  }

  private void disk(String directory, String file, String text) throws IOException {
    Path device = root.resolve("sys/devices/" + directory);
    write("sys/devices/" + directory + "/" + file, text);
    Files.createSymbolicLink(
        Files.createDirectories(root.resolve("sys/class/block")).resolve(device.getFileName()),
        device);
  }

  private void write(String file, String text) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.writeString(root.resolve(file), text + "\n");
  }

  private SystemFiles capture(String name) throws IOException, InterruptedException {
    String directory = System.getenv("RDMABENCH_TEST_HOSTS");
    assumeTrue(directory != null, "RDMABENCH_TEST_HOSTS names no folder of captured hosts");
    assertThat(
            new ProcessBuilder(
                    "tar", "-xzf", directory + "/" + name + ".tar.gz", "-C", root.toString())
                .start()
                .waitFor())
        .isZero();
    try (Stream<Path> found = Files.find(root, 2, (path, _) -> path.endsWith("proc"))) {
      return new SystemFiles(found.findFirst().orElseThrow().getParent());
    }
  }
}
