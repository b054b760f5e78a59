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
 * Where a host keeps what storage tests need. A runner pod and the command line differ in it.
 *
 * @param owner names the run in the records
 * @param nodeRoot the root of the node's own files
 * @param smbCredential gives a test's {@code username}, {@code password} or {@code domain}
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
   * Only root attaches anything, and so only root's records need be where a runner pod finds them.
   */
  public static StorageEnvironment ofCommandLine() {
    Path shared = Path.of(StorageWork.STATE_DIRECTORY);
    Path records =
        Optional.ofNullable(System.getenv("RDMABENCH_STATE_DIRECTORY"))
            .map(Path::of)
            .orElse(
                Files.isWritable(requireNonNull(shared.getParent()))
                    ? shared
                    : Path.of(System.getProperty("user.home"), ".local/state/rdmabench"));
    return new StorageEnvironment(
        "command line " + UUID.randomUUID(),
        records.toAbsolutePath(),
        Path.of("/"),
        (_, key) ->
            Optional.ofNullable(System.getenv("RDMABENCH_SMB_" + key.toUpperCase(Locale.ROOT))));
  }

  public SystemFiles nodeFiles() {
    return new SystemFiles(nodeRoot);
  }

  /** A command of the node's own, in the node's own network. */
  public List<String> onNode(Object... words) {
    Stream<String> enter =
        nodeRoot.getParent() == null
            ? Stream.empty()
            : Stream.of("chroot", nodeRoot.toString(), "nsenter", "--net=/proc/1/ns/net");
    return Stream.concat(enter, Stream.of(words).map(String::valueOf)).toList();
  }
}
