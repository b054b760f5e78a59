package io.rdmabench.runner.storage.block;

import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.storage.StorageOutcome.Cause;
import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.CommandRunner.CommandResult;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import io.rdmabench.runner.storage.common.StorageException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;

/**
 * The host's connection to the target. An existing connection is used as it is, and is never ended.
 */
interface Initiator {
  void connect();

  /** The disk's name in /sys/block, once the kernel has found it. */
  Optional<String> disk();

  /** The disks of the connection if the test created it, and otherwise none. */
  List<String> ownDisks();

  /** Ends the connection if the test created it, and deletes its udev rule and cleanup record. */
  void disconnect();

  /** Resolves a host name, since the kernel accepts only IP addresses. */
  static String resolve(String server) {
    try {
      return IpAddress.text(InetAddress.getByName(server).getAddress());
    } catch (UnknownHostException e) {
      throw StorageException.setup(
          "The name %s does not resolve.".formatted(server),
          "Check its spelling, or give an IP address.");
    }
  }

  /**
   * Loads a transport's kernel module. The packages provide it under NVIDIA's OFED, which replaces
   * the kernel's own.
   */
  static void loadModule(
      String module,
      String packages,
      boolean overRdma,
      StorageEnvironment environment,
      CommandRunner commands) {
    CommandResult loaded =
        commands.run("Loading " + module, environment.onNode("modprobe", module));
    if (loaded.failed()) {
      throw overRdma && !loaded.mentions("not permitted")
          ? new StorageException(
              Cause.RdmaModuleMissing,
              "This host's kernel cannot load %s. %s".formatted(module, loaded.summary()),
              "With NVIDIA's OFED or DOCA, install %s. Otherwise install the kernel's extra modules, such as linux-modules-extra."
                  .formatted(packages))
          : StorageException.setup(
              "%s cannot be loaded. %s".formatted(module, loaded.summary()),
              "Run as root, on a kernel that has it.");
    }
  }
}
