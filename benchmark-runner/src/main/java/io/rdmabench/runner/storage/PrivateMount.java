package io.rdmabench.runner.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.crds.storage.Carrier;
import io.rdmabench.runner.host.SystemFiles;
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
  private final Programs programs;

  private PrivateMount(Process holder, Path mountPoint, Programs programs) {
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
      Programs programs,
      Function<Programs.Result, StorageException> explain) {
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
    Optional<Programs.Result> failure =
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
              return Optional.of(new Programs.Result(holder.waitFor(), said.toString()));
            });
    if (failure.isEmpty()) {
      return new PrivateMount(holder, mountPoint, programs);
    }
    throw failure.get().mentions("unshare failed")
        ? StorageException.setup(
            "Only root may mount %s.".formatted(source),
            "Run as root, or mount it yourself and name it as a directory.")
        : explain.apply(Programs.requireInstalled(failure.get()));
  }

  /** The way into the mount from outside its namespace. */
  Path path() {
    return Path.of("/proc/%d/root%s".formatted(holder.pid(), mountPoint));
  }

  Carrier transport() {
    return new Carriers(SystemFiles.LIVE, String.valueOf(holder.pid()))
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
