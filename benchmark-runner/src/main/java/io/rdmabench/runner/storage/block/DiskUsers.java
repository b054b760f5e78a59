package io.rdmabench.runner.storage.block;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.storage.transport.DiskTransports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Tells who on a node uses a disk. It may wait on other storage, such as that under a loop device.
 *
 * @param node the node's own root, which a pod's is not
 * @param deviceUnderLoop gives the number of the device that a loop device lies over
 * @param blockDeviceAt gives the number of the block device that a path leads to
 */
record DiskUsers(
    SystemFiles files,
    SystemFiles node,
    Function<Path, Optional<Long>> deviceUnderLoop,
    Function<Path, Optional<Long>> blockDeviceAt) {
  private static final int FILE_TYPE_BITS = 0xf000;
  private static final int BLOCK_DEVICE_TYPE = 0x6000;

  /** They open every disk to look at it. What they build on one is among its holders. */
  private static final Set<String> ONLOOKERS =
      Set.of("systemd-udevd", "(udev-worker)", "multipathd");

  /** One use of the disk or of a partition of it, in words. */
  Optional<String> of(String disk) {
    List<String> names =
        Stream.concat(
                Stream.of(disk),
                files.list("sys/block/" + disk).stream().filter(part -> part.startsWith(disk)))
            .toList();
    Map<String, String> byNumber =
        names.stream()
            .flatMap(
                name ->
                    files.text("sys/class/block/" + name + "/dev").stream()
                        .map(number -> Map.entry(number, name)))
            .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    Set<String> mounted =
        node.text("proc/1/mountinfo")
            .orElse("")
            .lines()
            .map(line -> line.split(" ", 4)[2])
            .collect(toSet());
    return names.stream()
        .flatMap(name -> useOf(name, mounted).stream())
        .findFirst()
        .or(() -> loopOver(byNumber))
        .or(() -> programOn(byNumber));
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

  private Optional<String> useOf(String name, Set<String> mounted) {
    String folder = "sys/class/block/" + name;
    if (files.text(folder + "/dev").filter(mounted::contains).isPresent()
        || hasFileSystemOpen(name)) {
      return Optional.of(name + " is mounted");
    } else if (files.field("proc/swaps", "/dev/" + name + " ").isPresent()) {
      return Optional.of(name + " is swap space");
    }
    return files.list(folder + "/holders").stream()
        .findFirst()
        .map(holder -> "%s is part of %s".formatted(name, holder));
  }

  /** In any mount namespace. In mountinfo, btrfs has a number that is no disk's. */
  private boolean hasFileSystemOpen(String name) {
    return Stream.concat(
            Stream.of("ext4", "xfs", "f2fs"),
            files.list("sys/fs/btrfs").stream().map(uuid -> "btrfs/" + uuid + "/devices"))
        .anyMatch(folder -> files.list("sys/fs/" + folder).contains(name));
  }

  /** A loop device is no holder, and claims nothing. The kubelet puts one over each raw volume. */
  private Optional<String> loopOver(Map<String, String> byNumber) {
    return files.list("sys/block").stream()
        .filter(loop -> files.exists("sys/block/" + loop + "/loop"))
        .flatMap(
            loop ->
                deviceUnderLoop
                    .apply(node.path("dev/" + loop))
                    .map(number -> byNumber.get(DiskTransports.majorAndMinor(number)))
                    .map(name -> "%s lies under %s".formatted(name, loop))
                    .stream())
        .findFirst();
  }

  /** Such as a database or a virtual machine. Our own fio may still be dying on a hung disk. */
  private Optional<String> programOn(Map<String, String> byNumber) {
    Set<String> ours =
        Stream.concat(Stream.of(ProcessHandle.current()), ProcessHandle.current().descendants())
            .map(process -> String.valueOf(process.pid()))
            .collect(toSet());
    return files.list("proc").stream()
        .filter(id -> id.matches("\\d+") && !ours.contains(id))
        .flatMap(
            id -> {
              String program = files.text("proc/" + id + "/comm").orElse("a program");
              return openDevices(id)
                  .flatMap(number -> Stream.ofNullable(byNumber.get(number)))
                  .filter(_ -> !ONLOOKERS.contains(program))
                  .map(name -> "%s is open in %s, process %s".formatted(name, program, id));
            })
        .findFirst();
  }

  private Stream<String> openDevices(String process) {
    String folder = "proc/" + process + "/fd/";
    return files.list(folder).stream()
        .map(descriptor -> files.path(folder + descriptor))
        .filter(DiskUsers::leadsIntoDev)
        .flatMap(link -> blockDeviceAt.apply(link).stream())
        .map(DiskTransports::majorAndMinor);
  }

  /** To follow every link would wait on any file system that hangs. */
  private static boolean leadsIntoDev(Path link) {
    try {
      return Files.readSymbolicLink(link).toString().contains("/dev/");
    } catch (IOException closed) {
      return false;
    }
  }
}
