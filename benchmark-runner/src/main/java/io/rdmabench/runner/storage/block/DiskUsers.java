package io.rdmabench.runner.storage.block;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.storage.transport.DiskTransports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Finds what uses a disk on a node. It may block on other storage, such as a loop device's backing
 * file.
 *
 * @param node the node's root file system, which differs from a pod's
 * @param deviceUnderLoop gives the number of a loop device's backing device
 * @param blockDeviceAt gives the number of the block device at a path
 */
record DiskUsers(
    SystemFiles files,
    SystemFiles node,
    Function<Path, Optional<Long>> deviceUnderLoop,
    Function<Path, Optional<Long>> blockDeviceAt) {
  private static final int FILE_TYPE_BITS = 0xf000;
  private static final int BLOCK_DEVICE_TYPE = 0x6000;

  /** These open every disk to probe it. Anything that they create on one appears in its holders. */
  private static final Set<String> DISK_PROBERS =
      Set.of("systemd-udevd", "(udev-worker)", "multipathd");

  /** Describes one use of the disk or of its partitions, if there is any. */
  Optional<String> of(String disk) {
    List<String> names =
        Stream.concat(
                Stream.of(disk),
                files.list("sys/block/" + disk).stream().filter(part -> part.startsWith(disk)))
            .toList();
    Map<String, String> byNumber = new HashMap<>();
    for (String name : names) {
      files
          .text("sys/class/block/" + name + "/dev")
          .ifPresent(number -> byNumber.put(number, name));
    }
    Set<String> mounted =
        node.text("proc/1/mountinfo")
            .orElse("")
            .lines()
            .map(line -> line.split(" ", 4)[2])
            .collect(toSet());
    return names.stream()
        .flatMap(name -> findUse(name, mounted).stream())
        .findFirst()
        .or(() -> findLoopDevice(byNumber))
        .or(() -> findProcess(byNumber));
  }

  static Optional<Long> numberOfBlockDevice(Path path) {
    try {
      Map<String, Object> facts = Files.readAttributes(path, "unix:mode,rdev");
      return facts.get("mode") instanceof Integer mode
              && (mode & FILE_TYPE_BITS) == BLOCK_DEVICE_TYPE
              && facts.get("rdev") instanceof Long number
          ? Optional.of(number)
          : Optional.empty();
    } catch (IOException closed) {
      return Optional.empty();
    }
  }

  private Optional<String> findUse(String name, Set<String> mounted) {
    String directory = "sys/class/block/" + name;
    if (files.text(directory + "/dev").filter(mounted::contains).isPresent()
        || hasFileSystemOpen(name)) {
      return Optional.of(name + " is mounted");
    } else if (files.field("proc/swaps", "/dev/" + name + " ").isPresent()) {
      return Optional.of(name + " is swap space");
    }
    return files.list(directory + "/holders").stream()
        .findFirst()
        .map(holder -> "%s is part of %s".formatted(name, holder));
  }

  /**
   * Finds a mount in any namespace, and one of btrfs, whose device number in mountinfo is virtual.
   */
  private boolean hasFileSystemOpen(String name) {
    return Stream.concat(
            Stream.of("ext4", "xfs", "f2fs"),
            files.list("sys/fs/btrfs").stream().map(uuid -> "btrfs/" + uuid + "/devices"))
        .anyMatch(directory -> files.list("sys/fs/" + directory).contains(name));
  }

  /**
   * Finds a loop device over the disk, as the kubelet creates for each raw block volume. It is not
   * listed in holders, and does not open the disk exclusively.
   */
  private Optional<String> findLoopDevice(Map<String, String> byNumber) {
    for (String loop : files.list("sys/block")) {
      if (files.exists("sys/block/" + loop + "/loop")) {
        Optional<String> name =
            deviceUnderLoop
                .apply(node.path("dev/" + loop))
                .map(DiskTransports::majorAndMinor)
                .map(byNumber::get);
        if (name.isPresent()) {
          return Optional.of("%s lies under %s".formatted(name.get(), loop));
        }
      }
    }
    return Optional.empty();
  }

  /**
   * Finds another process that has the disk open, such as a database or a virtual machine. The
   * test's own fio is ignored, since it may still be exiting on a hung disk.
   */
  private Optional<String> findProcess(Map<String, String> byNumber) {
    Set<String> ownPids =
        Stream.concat(Stream.of(ProcessHandle.current()), ProcessHandle.current().descendants())
            .map(process -> String.valueOf(process.pid()))
            .collect(toSet());
    return files.list("proc").stream()
        .filter(id -> id.matches("\\d+") && !ownPids.contains(id))
        .flatMap(
            id -> {
              String program = files.text("proc/" + id + "/comm").orElse("a program");
              return openDevices(id)
                  .flatMap(number -> Stream.ofNullable(byNumber.get(number)))
                  .filter(_ -> !DISK_PROBERS.contains(program))
                  .map(name -> "%s is open in %s, process %s".formatted(name, program, id));
            })
        .findFirst();
  }

  private Stream<String> openDevices(String process) {
    String directory = "proc/" + process + "/fd/";
    return files.list(directory).stream()
        .map(descriptor -> files.path(directory + descriptor))
        .filter(DiskUsers::pointsIntoDev)
        .flatMap(link -> blockDeviceAt.apply(link).stream())
        .map(DiskTransports::majorAndMinor);
  }

  /** Reads the link without following it, which would block on any hung file system. */
  private static boolean pointsIntoDev(Path link) {
    try {
      return Files.readSymbolicLink(link).toString().contains("/dev/");
    } catch (IOException closed) {
      return false;
    }
  }
}
