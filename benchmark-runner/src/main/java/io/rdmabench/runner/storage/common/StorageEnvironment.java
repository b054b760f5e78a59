package io.rdmabench.runner.storage.common;

import static java.util.Objects.requireNonNull;

import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.runner.host.system.SystemFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * The paths and credentials of storage tests, which differ between a runner pod and the command
 * line.
 *
 * @param owner identifies the run in cleanup records
 * @param nodeRoot the node's root file system
 * @param smbCredential looks up a test's {@code username}, {@code password} or {@code domain}
 */
public record StorageEnvironment(
    String owner,
    Path stateDirectory,
    Path nodeRoot,
    BiFunction<StorageWork, String, Optional<String>> smbCredential) {

  public static StorageEnvironment ofPod(String runUid) {
    var volumes = new SystemFiles(Path.of(StorageWork.VOLUMES));
    return new StorageEnvironment(
        runUid,
        Path.of(StorageWork.STATE_DIRECTORY),
        Path.of(StorageWork.NODE_ROOT),
        (work, key) -> volumes.text(work.test() + "/" + key));
  }

  /**
   * Root shares its state directory with runner pods. Other users cannot attach a target, and keep
   * their records in their home directory.
   */
  public static StorageEnvironment ofCommandLine() {
    return outsidePod("command line " + UUID.randomUUID(), "");
  }

  /** For one of many hosts. They may share a home directory, where each has a folder of its own. */
  public static StorageEnvironment ofHost(String runId, String node) {
    return outsidePod(runId + " " + node, node);
  }

  private static StorageEnvironment outsidePod(String owner, String folder) {
    Path shared = Path.of(StorageWork.STATE_DIRECTORY);
    Path home = Path.of(System.getProperty("user.home"), ".local/state/rdmabench", folder);
    Path usual = Files.isWritable(requireNonNull(shared.getParent())) ? shared : home;
    String chosen = System.getenv("RDMABENCH_STATE_DIRECTORY");
    Path records = chosen == null ? usual : Path.of(chosen, folder);
    return new StorageEnvironment(
        owner,
        records.toAbsolutePath(),
        Path.of("/"),
        (_, key) ->
            Optional.ofNullable(System.getenv("RDMABENCH_SMB_" + key.toUpperCase(Locale.ROOT))));
  }

  public SystemFiles nodeFiles() {
    return new SystemFiles(nodeRoot);
  }

  /** Wraps a command so that it runs in the node's root file system and network namespace. */
  public List<String> onNode(Object... arguments) {
    Stream<String> enter =
        nodeRoot.getParent() == null
            ? Stream.empty()
            : Stream.of("chroot", nodeRoot.toString(), "nsenter", "--net=/proc/1/ns/net");
    return Stream.concat(enter, Stream.of(arguments).map(String::valueOf)).toList();
  }
}
