package io.rdmabench.runner.storage.block;

import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.CommandRunner.CommandResult;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import io.rdmabench.runner.storage.common.StorageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/**
 * A rule that makes the node's udev ignore the disks of the test's connection. They may hold
 * another host's volumes, which udev would activate or assemble here, and whose labels would
 * replace the node's own in /dev/disk. The rule is in /run, so a reboot removes it along with the
 * connection.
 *
 * @param name the name of the cleanup record, by which a later cleanup finds the rule
 */
record UdevIgnoreRule(String name, StorageEnvironment environment, CommandRunner commands) {
  private static final String SETTLE_SECONDS = "10";

  /** Installs or replaces the rule, for the disks that match this udev condition. */
  void install(String condition) {
    if (!isUdevRunning()) {
      return;
    }
    try {
      Files.createDirectories(rule().getParent());
      // udev reads only files that end in .rules, so it never sees a partial rule.
      Files.writeString(temporaryFile(), ruleFor(condition));
      Files.move(temporaryFile(), rule(), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw refusal("Its rule could not be written: %s.".formatted(e));
    }
    CommandResult reloaded = udevadm(commands, "control", "--reload");
    if (reloaded.failed()) {
      throw refusal("It did not take the rule: " + reloaded.summary());
    }
  }

  /** Waits for udev to close the disks. It is no error if udev is still busy after the timeout. */
  void settle() {
    if (isUdevRunning()) {
      udevadm(
          commands.uncancellable().withTimeout(commands.timeout().plusSeconds(10)),
          "settle",
          "--timeout=" + SETTLE_SECONDS);
    }
  }

  /** The rule's path on the node, if the rule exists. */
  Optional<String> pathOnNode() {
    return Optional.of(rule())
        .filter(Files::exists)
        .map(rule -> "/" + environment.nodeRoot().relativize(rule));
  }

  /** Removes the rule. Call it only after the connection has ended. */
  void remove() {
    try {
      Files.deleteIfExists(temporaryFile());
      // If this fails, udev still finds the change by itself, within seconds.
      if (Files.deleteIfExists(rule()) && isUdevRunning()) {
        udevadm(commands.uncancellable(), "control", "--reload");
      }
    } catch (IOException e) {
      throw StorageException.cleanup("Our udev rule could not be removed: %s.".formatted(e));
    }
  }

  /**
   * The first flag stops blkid, on whose results the other rules depend. LVM and bcache also honour
   * the second flag, and mdadm, btrfs and systemd mounts the third.
   */
  private static String ruleFor(String condition) {
    return """
    SUBSYSTEM=="block", %s, ENV{UDEV_DISABLE_PERSISTENT_STORAGE_RULES_FLAG}="1", \
    ENV{DM_UDEV_DISABLE_OTHER_RULES_FLAG}="1", ENV{SYSTEMD_READY}="0", ENV{UDISKS_IGNORE}="1", \
    OPTIONS:="nowatch"
    """
        .formatted(condition);
  }

  private boolean isUdevRunning() {
    return Files.exists(environment.nodeRoot().resolve("run/udev/control"));
  }

  private Path rule() {
    return environment.nodeRoot().resolve("run/udev/rules.d/00-%s.rules".formatted(name));
  }

  private Path temporaryFile() {
    return rule().resolveSibling(name + ".draft");
  }

  /** Without SYSTEMD_IGNORE_CHROOT, udevadm does nothing in a chroot and reports success. */
  private CommandResult udevadm(CommandRunner runner, String command, String option) {
    return runner.run(
        "udevadm " + command,
        environment.onNode("env", "SYSTEMD_IGNORE_CHROOT=1", "udevadm", command, option));
  }

  private static StorageException refusal(String reason) {
    return StorageException.setup(
        "This host's udev could activate volumes on the target's disks, and cannot be kept from"
            + " them. "
            + reason,
        "Run as root, and check that udevadm control --reload works on this host. Or connect it"
            + " yourself, and the connection is measured as it is.");
  }
}
