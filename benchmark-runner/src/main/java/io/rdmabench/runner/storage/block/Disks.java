package io.rdmabench.runner.storage.block;

import io.rdmabench.runner.ffm.linux.BlockDevices;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A node's block devices, by their names in /sys/block.
 *
 * @param devices the node's /dev
 */
record Disks(SystemFiles files, Path devices, DiskUsers users, ExclusiveDisks exclusive) {
  private static final long SECTOR_BYTES = 512;

  static Disks of(StorageEnvironment environment) {
    Path devices = environment.nodeRoot().resolve("dev");
    return new Disks(
        SystemFiles.LIVE,
        devices,
        new DiskUsers(
            SystemFiles.LIVE,
            environment.nodeFiles(),
            BlockDevices::deviceUnderLoop,
            DiskUsers::numberOfBlockDevice),
        new ExclusiveDisks(devices, BlockDevices::openExclusively));
  }

  /** Opens the disk exclusively if it can, and describes any other use of it. */
  Optional<String> holdAndFindUse(String disk) {
    boolean held = exclusive.hold(disk);
    Optional<String> use = users.of(disk);
    return use.isPresent() || held
        ? use
        : Optional.of(disk + " is open exclusively, as in a ZFS pool");
  }

  /** The disk, and the other paths to the same WWID. */
  List<String> withOtherPaths(String disk) {
    Optional<String> wwid = wwidOf(disk);
    return Stream.concat(
            Stream.of(disk),
            files.list("sys/block").stream()
                .filter(other -> wwid.isPresent() && wwidOf(other).equals(wwid)))
        .distinct()
        .toList();
  }

  Optional<String> wwidOf(String disk) {
    return files
        .text("sys/block/" + disk + "/wwid")
        .or(() -> files.text("sys/block/" + disk + "/device/wwid"))
        .map(id -> id.replaceAll("\\s+", " "));
  }

  long sizeBytes(String disk) {
    return files.count("sys/block/" + disk + "/size").orElse(0L) * SECTOR_BYTES;
  }
}
