package io.rdmabench.runner.storage.file;

import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.storage.StorageOutcome.Cause;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.storage.common.CleanupRecord;
import io.rdmabench.runner.storage.common.CleanupRecordFile;
import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.CommandRunner.CommandResult;
import io.rdmabench.runner.storage.common.Fio;
import io.rdmabench.runner.storage.common.FioFile;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import io.rdmabench.runner.storage.common.StorageException;
import io.rdmabench.runner.storage.common.StorageTarget;
import io.rdmabench.runner.storage.transport.MountTransports;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A file system. The test writes one file in a new directory, and never removes anything else. */
public final class FileTarget implements StorageTarget {
  private static final String FILE = "data";

  private final CleanupRecordFile recordFile;
  private final CleanupRecord record;
  private final StorageWork work;
  private final StorageEnvironment environment;
  private final CommandRunner commands;
  private @Nullable PrivateMount mount;
  private @Nullable Path testDirectory;

  public FileTarget(
      CleanupRecordFile recordFile, StorageEnvironment environment, CommandRunner commands) {
    this.recordFile = recordFile;
    this.environment = environment;
    this.commands = commands;
    record = recordFile.record();
    work = record.work();
  }

  @Override
  public FioFile attach(int clientsAtOnce) {
    Path base = baseDirectory(commands);
    CommandResult stat =
        commands.shell(
            "Looking at " + work.target().label(),
            "cd \"$1/\" && stat -c %d . && stat -f -c '%a %S' . && { [ -n \"$2\" ] || pwd -P; }",
            base,
            mount == null ? "" : "mounted");
    if (stat.failed()) {
      throw StorageException.setup(
          "%s cannot be entered: %s".formatted(work.target().label(), stat.summary()),
          "Name a directory that exists, and that this user may write to.");
    }
    List<String> lines = stat.output().lines().toList();
    checkFreeSpace(
        lines.get(1), work.target() instanceof TargetSpec.StorageClass ? 1 : clientsAtOnce);

    Path directory = base.resolve(record.name());
    testDirectory = directory;
    CommandResult created =
        commands.shell(
            "Making a directory in " + work.target().label(),
            "mkdir -m 700 \"$1\" && truncate -s \"$2\" \"$1/$3\"",
            directory,
            work.sizeBytes(),
            FILE);
    if (created.failed()) {
      throw new StorageException(
          created.mentions("No space", "quota") ? Cause.StorageFull : Cause.StorageAccessDenied,
          "No file can be made in %s: %s"
              .formatted(work.target().label(), created.summary().replaceFirst(".*: ", "")),
          "Name a directory that this user may write to. An NFS server maps root to nobody,"
              + " unless it exports with no_root_squash.");
    }
    var ownMounts = new MountTransports(SystemFiles.LIVE, "self");
    Supplier<StorageTransport> transport =
        mount != null
            ? mount::transport
            : () -> ownMounts.ofDirectory(lines.get(2), Long.parseLong(lines.getFirst()));
    var file = new FioFile(directory, FILE, work.sizeBytes(), null, transport);
    new Fio(commands, work, file).fill();
    return file;
  }

  @Override
  public void detach() {
    try (var _ = mount) {
      if (testDirectory != null) {
        remove(testDirectory);
      }
      recordFile.delete();
    }
  }

  @Override
  public void cleanUpFromRecord() {
    // A storage class's volume is deleted with the pod that it was created for.
    if (!(work.target() instanceof TargetSpec.StorageClass)) {
      testDirectory = baseDirectory(commands.uncancellable()).resolve(record.name());
    }
    detach();
  }

  private Path baseDirectory(CommandRunner runner) {
    if (work.target() instanceof TargetSpec.Remote) {
      mount = new NetworkMounts(record, environment, runner).mount();
      return mount.path();
    }
    return work.target() instanceof TargetSpec.Directory directory
        ? Path.of(directory.path())
        : Path.of(StorageWork.VOLUMES, work.test());
  }

  /**
   * Concurrent clients all see the same free space, so each requires enough for all their files.
   */
  private void checkFreeSpace(String blocksAndSize, int clients) {
    long freeBytes =
        Stream.of(blocksAndSize.split(" ")).mapToLong(Long::parseLong).reduce(1, (a, b) -> a * b);
    long neededBytes = clients * work.requiredFreeBytes();
    if (freeBytes < neededBytes) {
      throw new StorageException(
          Cause.StorageFull,
          "%s has %s free, and the test needs %s: its size for each client, and some to spare."
              .formatted(
                  work.target().label(),
                  Sizes.formatRounded(freeBytes),
                  Sizes.formatRounded(neededBytes)),
          "Lower size, or make room.");
    }
  }

  /**
   * Removes the file and its directory. It retries, because NFS keeps a deleted file as .nfsXXXX
   * until its last close has reached the server.
   */
  private void remove(Path directory) {
    CommandResult removed =
        commands
            .uncancellable()
            .shell(
                "Removing our directory " + record.name(),
                """
                cd "${1%/*}/" || exit
                [ -d "$1" ] && [ ! -L "$1" ] || { ls -d . >/dev/null; exit; }
                rm -f "$1/$2" "$1"/.nfs* 2>/dev/null
                rmdir "$1" 2>/dev/null || { sleep 2; rm -f "$1/$2"; rmdir "$1"; }
                """,
                directory,
                FILE);
    if (removed.failed()) {
      throw StorageException.cleanup(
          "Our directory %s could not be removed: %s".formatted(record.name(), removed.summary()));
    }
  }
}
