package io.rdmabench.runner.storage.block;

import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import io.rdmabench.runner.storage.common.StorageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/**
 * A rule that has the node's udev pass over the disks of a connection that we make. They may hold
 * another host's volumes, which udev would activate or assemble here, and whose labels would take
 * the place of the node's own in /dev/disk. The rule is in /run, so it ends with the boot as the
 * connection does.
 *
 * @param name that of the test's record, by which a later clean-up finds the rule
 */
public record UdevIgnoreRule(String name, StorageEnvironment surroundings, CommandRunner programs) {
  private static final String SETTLE_SECONDS = "10";

  /** Covers the disks that meet this condition, in udev's syntax, in place of any earlier one. */
  void install(String condition) {
    if (!udevRuns()) {
      return;
    }
    try {
      Files.createDirectories(rule().getParent());
      // udev reads only what ends in .rules, and so never half a rule.
      Files.writeString(draft(), ruleFor(condition));
      Files.move(draft(), rule(), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw refusal("Its rule could not be written: %s.".formatted(e));
    }
    CommandRunner.CommandResult reloaded = udevadm(programs, "control", "--reload");
    if (reloaded.failed()) {
      throw refusal("It did not take the rule: " + reloaded.said());
    }
  }

  /** Lets udev finish with the disks, which it holds open meanwhile. A busy udev is no failure. */
  void settle() {
    if (udevRuns()) {
      udevadm(
          programs.uncancellable().withTimeout(programs.timeout().plusSeconds(10)),
          "settle",
          "--timeout=" + SETTLE_SECONDS);
    }
  }

  /** The rule's path as the node's own users see it, if there is a rule. */
  Optional<String> pathOnNode() {
    return Optional.of(rule())
        .filter(Files::exists)
        .map(rule -> "/" + surroundings.nodeRoot().relativize(rule));
  }

  /** Call it once the connection is gone. */
  void remove() {
    try {
      Files.deleteIfExists(draft());
      // If this fails, udev still finds the change by itself, within seconds.
      if (Files.deleteIfExists(rule()) && udevRuns()) {
        udevadm(programs.uncancellable(), "control", "--reload");
      }
    } catch (IOException e) {
      throw StorageException.setup("Our udev rule could not be removed: %s.".formatted(e), "");
    }
  }

  /**
   * The first flag keeps blkid from the disk, and the other rules go by what it finds. LVM and
   * bcache also heed the second; mdadm, btrfs and systemd's mounts the third.
   */
  private static String ruleFor(String condition) {
    return """
    SUBSYSTEM=="block", %s, ENV{UDEV_DISABLE_PERSISTENT_STORAGE_RULES_FLAG}="1", \
    ENV{DM_UDEV_DISABLE_OTHER_RULES_FLAG}="1", ENV{SYSTEMD_READY}="0", ENV{UDISKS_IGNORE}="1", \
    OPTIONS:="nowatch"
    """
        .formatted(condition);
  }

  private boolean udevRuns() {
    return Files.exists(surroundings.nodeRoot().resolve("run/udev/control"));
  }

  private Path rule() {
    return surroundings.nodeRoot().resolve("run/udev/rules.d/00-%s.rules".formatted(name));
  }

  private Path draft() {
    return rule().resolveSibling(name + ".draft");
  }

  /** In what it takes for a chroot, udevadm does nothing and reports success. */
  private CommandRunner.CommandResult udevadm(CommandRunner using, String command, String option) {
    return using.run(
        "udevadm " + command,
        surroundings.onNode("env", "SYSTEMD_IGNORE_CHROOT=1", "udevadm", command, option));
  }

  private static StorageException refusal(String why) {
    return StorageException.setup(
        "This host's udev could activate volumes on the target's disks, and cannot be kept from"
            + " them. "
            + why,
        "Run as root, and check that udevadm control --reload works on this host. Or connect it"
            + " yourself, and the connection is measured as it is.");
  }
}
