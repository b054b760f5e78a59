package io.rdmabench.runner.storage.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.StorageException;
import io.rdmabench.runner.storage.transport.MountTransports;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * A mount in a namespace of its own, which a shell holds until its input closes. Nobody else sees
 * it, and the kernel unmounts it however this process ends.
 */
final class PrivateMount implements AutoCloseable {
  private static final String MOUNTED = "mounted";

  /** It outlasts a Ctrl-C, after which our directory must still be removed through it. */
  private static final String HOLDER =
      """
      trap '' INT TERM HUP
      printf %s "$LOGIN" | env -u LOGIN "$@" || exit
      echo mounted
      read -r _
      """;

  private final Process holder;
  private final Path mountPoint;
  private final CommandRunner programs;

  private PrivateMount(Process holder, Path mountPoint, CommandRunner programs) {
    this.holder = holder;
    this.mountPoint = mountPoint;
    this.programs = programs;
  }

  /**
   * Runs a mount helper, with the login on its standard input.
   *
   * @param explain puts the helper's failure into words
   */
  static PrivateMount of(
      String helper,
      String source,
      Path mountPoint,
      String options,
      String login,
      CommandRunner programs,
      Function<CommandRunner.CommandResult, StorageException> explain) {
    Process holder =
        programs.start(
            List.of(
                "unshare",
                "--mount",
                "--propagation",
                "slave",
                "sh",
                "-c",
                HOLDER,
                "sh",
                helper,
                source,
                mountPoint.toString(),
                "-o",
                options),
            Map.of("LOGIN", login));
    Optional<CommandRunner.CommandResult> failure =
        programs.await(
            "Mounting " + source,
            holder,
            () -> {
              var said = new StringBuilder();
              for (String line = holder.inputReader(UTF_8).readLine();
                  line != null;
                  line = holder.inputReader(UTF_8).readLine()) {
                if (line.equals(MOUNTED)) {
                  return Optional.empty();
                } else if (!line.startsWith("Refer to the ")) {
                  said.append(line).append('\n');
                }
              }
              return Optional.of(
                  new CommandRunner.CommandResult(holder.waitFor(), said.toString()));
            });
    if (failure.isEmpty()) {
      return new PrivateMount(holder, mountPoint, programs);
    }
    throw failure.get().mentions("unshare failed")
        ? StorageException.setup(
            "Only root may mount %s.".formatted(source),
            "Run as root, or mount it yourself and name it as a directory.")
        : explain.apply(CommandRunner.requireInstalled(failure.get()));
  }

  /** The way into the mount from outside its namespace. */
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
    if (!programs.uncancellable().waitUntil(() -> !holder.isAlive())) {
      throw StorageException.setup(
          "Our mount is still there, in process %d. The kernel removes it when the server answers."
              .formatted(holder.pid()),
          "");
    }
  }
}
