package io.rdmabench.runner.storage.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.CommandRunner.CommandResult;
import io.rdmabench.runner.storage.common.StorageException;
import io.rdmabench.runner.storage.transport.MountTransports;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * A mount in its own mount namespace, which a shell keeps alive until its standard input closes. No
 * other process sees the mount, and the kernel unmounts it however this process ends.
 */
record PrivateMount(Process holder, Path mountPoint, CommandRunner commands)
    implements AutoCloseable {
  private static final String MOUNTED = "mounted";

  /**
   * The shell ignores Ctrl-C, because the test's directory must still be removed through the mount.
   */
  private static final String HOLDER =
      """
      trap '' INT TERM HUP
      printf %s "$LOGIN" | env -u LOGIN "$@" || exit
      echo mounted
      read -r _
      """;

  /** Runs a mount helper, with the credentials on its standard input. */
  static PrivateMount of(
      String helper,
      String source,
      Path mountPoint,
      String options,
      String login,
      CommandRunner commands,
      Function<CommandResult, StorageException> describeFailure) {
    var command = new ArrayList<>(List.of("unshare", "--mount", "--propagation", "slave"));
    Collections.addAll(command, "sh", "-c", HOLDER, "sh");
    Collections.addAll(command, helper, source, mountPoint.toString(), "-o", options);
    Process holder = commands.start(command, Map.of("LOGIN", login));
    Optional<CommandResult> failure =
        commands.await("Mounting " + source, holder, () -> readFailure(holder));
    if (failure.isEmpty()) {
      return new PrivateMount(holder, mountPoint, commands);
    }
    throw failure.get().mentions("unshare failed")
        ? StorageException.setup(
            "Only root may mount %s.".formatted(source),
            "Run as root, or mount it yourself and name it as a directory.")
        : describeFailure.apply(CommandRunner.requireInstalled(failure.get()));
  }

  /** Reads the helper's output until it has mounted or failed. */
  private static Optional<CommandResult> readFailure(Process holder)
      throws IOException, InterruptedException {
    BufferedReader reader = holder.inputReader(UTF_8);
    var output = new StringBuilder();
    for (String line = reader.readLine(); line != null; line = reader.readLine()) {
      if (line.equals(MOUNTED)) {
        return Optional.empty();
      } else if (!line.startsWith("Refer to the ")) {
        output.append(line).append('\n');
      }
    }
    return Optional.of(new CommandResult(holder.waitFor(), output.toString()));
  }

  /** The mount's path from outside its namespace. */
  Path path() {
    return Path.of("/proc/%d/root%s".formatted(holder.pid(), mountPoint));
  }

  StorageTransport transport() {
    return new MountTransports(SystemFiles.LIVE, String.valueOf(holder.pid()))
        .ofDirectory(mountPoint.toString(), 0);
  }

  /**
   * Waits for the unmount, so that the next mount of this server shares no connection with this
   * one.
   */
  @Override
  public void close() {
    holder.destroyForcibly();
    if (!commands.uncancellable().waitUntil(() -> !holder.isAlive())) {
      throw StorageException.cleanup(
          "Our mount is still there, in process %d. The kernel removes it when the server answers."
              .formatted(holder.pid()));
    }
  }
}
