package io.rdmabench.runner.storage.block;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmabench.crds.spec.StorageTestSpec;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.runner.ffm.linux.BlockDevices;
import io.rdmabench.runner.host.system.FakeSysfs;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.FioFile;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rules on a remote disk, with the real blkid. Plain files stand in for the disks. */
class BlockTargetTest {
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  @TempDir Path root;
  private FakeSysfs tree;
  private Disks disks;

  /** The disks that someone else has open exclusively. */
  private final Set<String> busy = new HashSet<>();

  private boolean connectionIsOurs = true;
  private boolean connected;
  private final List<String> found = new ArrayList<>(List.of("sdb", "sdc"));

  /** What happens in each pause between two attempts, in order. */
  private final Queue<Runnable> meanwhile = new ArrayDeque<>();

  /** The disks that lvs has open. */
  private final Set<String> read = new HashSet<>();

  @BeforeEach
  void makeDisks() throws IOException {
    tree = new FakeSysfs(root);
    Path devices = Files.createDirectories(root.resolve("dev"));
    for (String disk : List.of("sdb", "sdc", "sdd")) {
      tree.with("sys/block/%s/size".formatted(disk), "4096")
          .with("sys/block/%s/wwid".formatted(disk), "id." + disk);
      Files.write(devices.resolve(disk), new byte[4096 * 512]);
    }
    tree.with("sys/class/block/sdb/dev", "8:16").with("proc/9999999/comm", "lvs");
    Files.createSymbolicLink(
        Files.createDirectories(root.resolve("proc/9999999/fd")).resolve("3"),
        devices.resolve("sdb"));
    var files = new SystemFiles(root);
    disks =
        new Disks(
            files,
            devices,
            new DiskUsers(
                files,
                files,
                _ -> Optional.empty(),
                _ -> Optional.of(0x810L).filter(_ -> read.contains("sdb"))),
            new ExclusiveDisks(
                devices,
                device ->
                    busy.contains(device.getFileName().toString())
                        ? BlockDevices.OpenFailure.BUSY
                        : BlockDevices.openExclusively(device)));
  }

  @AfterEach
  void closeDisks() {
    disks.exclusive().close();
  }

  @Test
  void holdsEveryDiskOfItsOwnConnectionUntilItHasDisconnected() {
    BlockTarget target = reading();
    target.attach(1);
    assertThat(List.of("sdb", "sdc")).allMatch(disks.exclusive()::holds);

    target.detach();
    assertThat(connected).isFalse();
    assertThat(List.of("sdb", "sdc")).noneMatch(disks.exclusive()::holds);
  }

  @Test
  void readsSomeoneElsesConnectionWithoutKeepingThemFromIt() {
    connectionIsOurs = false;
    reading().attach(1);

    assertThat(disks.exclusive().holds("sdb")).isFalse();
  }

  @Test
  void holdsTheDisksThatTheKernelFindsLater() {
    found.remove("sdc");
    meanwhile.add(() -> found.add("sdc"));
    BlockTarget target = reading();
    target.attach(1);
    assertThat(disks.exclusive().holds("sdc")).isTrue();

    found.add("sdd");
    target.beforeProfile();
    assertThat(disks.exclusive().holds("sdd")).isTrue();
  }

  @Test
  void holdsADiskThatWasTakenForAMomentAndPassesOverOneThatNobodyCanOpen() {
    busy.add("sdc");
    found.add("hidden");
    meanwhile.addAll(List.of(() -> {}, () -> {}, busy::clear));
    reading().attach(1);

    assertThat(disks.exclusive().holds("sdc")).isTrue();
  }

  @Test
  void aBriefReaderStopsNeitherAWriteNorTheDisconnection() {
    BlockTarget target = writing("id.sdb");
    FioFile file = target.attach(1);
    for (Runnable action : List.<Runnable>of(() -> target.beforeWriting(file), target::detach)) {
      read.add("sdb");
      meanwhile.addAll(List.of(() -> {}, read::clear));
      action.run();
      assertThat(meanwhile).isEmpty();
    }

    assertThat(connected).isFalse();
  }

  @Test
  void aReaderThatStaysStopsBoth() {
    BlockTarget target = writing("id.sdb");
    FioFile file = target.attach(1);
    read.add("sdb");

    assertThatThrownBy(() -> target.beforeWriting(file)).hasMessageContaining("is open in lvs");
    assertThatThrownBy(target::detach).hasMessageContaining("is open in lvs");
    assertThat(connected).isTrue();
  }

  @Test
  void measuresNothingAndLeavesTheConnectionIfAnyOfItsDisksIsTaken() {
    busy.add("sdc");
    BlockTarget target = reading();

    assertThatThrownBy(() -> target.attach(1)).hasMessageContaining("has taken sdc");
    assertThatThrownBy(target::detach).hasMessageContaining("left open, since sdc is open excl");
    assertThat(connected).isTrue();
    assertThat(disks.exclusive().holds("sdb")).isFalse();
  }

  @Test
  void writesOnlyToTheDeviceThatWasNamed() {
    assertThatThrownBy(() -> writing("id.sdc").attach(1))
        .hasMessageContaining("overwrite names id.sdc, and this device is id.sdb");
  }

  @Test
  void writesToNoDiskThatItCannotHaveAlone() {
    connectionIsOurs = false;
    busy.add("sdb");

    assertThatThrownBy(() -> writing("id.sdb").attach(1))
        .hasMessageContaining("not written to: sdb is open exclusively");
  }

  @Test
  void writesToNoUnitThatIsInUseOnAnotherPath() throws IOException {
    tree.with("sys/block/sdc/wwid", "id.sdb").with("sys/class/block/sdc/holders/dm-3", "");

    assertThatThrownBy(() -> writing("id.sdb").attach(1))
        .hasMessageContaining("not written to: sdc is part of dm-3");
  }

  @Test
  void writesToNoDiskThatHoldsData() throws IOException {
    formatAsSwap();

    assertThatThrownBy(() -> writing("id.sdb").attach(1)).hasMessageContaining("TYPE=\"swap\"");
  }

  @Test
  void looksForDataAgainBeforeEachWrite() throws IOException {
    connectionIsOurs = false;
    BlockTarget target = writing("id.sdb");
    FioFile file = target.attach(1);
    target.beforeWriting(file);
    assertThat(disks.exclusive().holds("sdb")).isTrue();
    formatAsSwap();

    assertThatThrownBy(() -> target.beforeWriting(file)).hasMessageContaining("TYPE=\"swap\"");
  }

  @Test
  void makesNoConnectionWhereUdevRunsAndCannotBeGivenTheRule() throws IOException {
    tree.with("run/udev/control", "").with("run/udev/rules.d", "a file, and no folder");

    assertThatThrownBy(() -> udevRule().install("KERNEL==\"sdb\""))
        .hasMessageContaining("udev could activate volumes");
  }

  /** Version 1 and the last page after the first KiB, and the signature at the first page's end. */
  private void formatAsSwap() throws IOException {
    try (var disk = new RandomAccessFile(root.resolve("dev/sdb").toFile(), "rw")) {
      disk.seek(1024);
      disk.write(new byte[] {1, 0, 0, 0, 100, 0, 0, 0});
      disk.seek(4086);
      disk.write("SWAPSPACE2".getBytes(US_ASCII));
    }
  }

  private BlockTarget reading() {
    return target(StorageTestSpec.Operation.Read, null);
  }

  private BlockTarget writing(String wwid) {
    return target(StorageTestSpec.Operation.Write, new TargetSpec.Overwrite(wwid));
  }

  private UdevIgnoreRule udevRule() {
    return new UdevIgnoreRule(
        "ours",
        new StorageEnvironment("run", root, root, (_, _) -> Optional.empty()),
        new CommandRunner(TIMEOUT, () -> false));
  }

  private BlockTarget target(StorageTestSpec.Operation operation, TargetSpec.Overwrite overwrite) {
    var spec = new TargetSpec.Iser("192.0.2.7", "iqn.x", null, null, overwrite);
    var profile = new FioProfile("p", operation, StorageTestSpec.Access.Sequential, 4096, 1, 1);
    return new BlockTarget(
        new StorageWork("t", spec, List.of(profile), 1 << 20, TIMEOUT, TIMEOUT, null),
        spec,
        new FakeInitiator(),
        disks,
        udevRule(),
        new CommandRunner(TIMEOUT, () -> false),
        _ -> Optional.ofNullable(meanwhile.poll()).ifPresent(Runnable::run));
  }

  private final class FakeInitiator implements Initiator {
    @Override
    public void connect() {
      connected = true;
    }

    @Override
    public Optional<String> disk() {
      return Optional.of("sdb");
    }

    @Override
    public List<String> ownDisks() {
      return connectionIsOurs ? List.copyOf(found) : List.of();
    }

    @Override
    public void disconnect() {
      connected = !connectionIsOurs;
    }
  }
}
