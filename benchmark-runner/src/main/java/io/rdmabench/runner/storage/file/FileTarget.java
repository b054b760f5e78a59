package io.rdmabench.runner.storage.file;

import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.storage.common.CleanupRecord;
import io.rdmabench.runner.storage.common.CleanupRecordFile;
import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.Fio;
import io.rdmabench.runner.storage.common.FioFile;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import io.rdmabench.runner.storage.common.StorageException;
import io.rdmabench.runner.storage.common.StorageTarget;
import io.rdmabench.runner.storage.transport.MountTransports;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A file system. We write one file, in a new directory of our own, and never remove anything else.
 */
public final class FileTarget implements StorageTarget {
  private static final String FILE = "data";

  private final CleanupRecordFile record;
  private final CleanupRecord intent;
  private final StorageWork work;
  private final StorageEnvironment surroundings;
  private final CommandRunner programs;
  private @Nullable PrivateMount mount;
  private @Nullable Path ours;

  public FileTarget(
      CleanupRecordFile record, StorageEnvironment surroundings, CommandRunner programs) {
    this.record = record;
    this.surroundings = surroundings;
    this.programs = programs;
    intent = record.intent();
    work = intent.work();
  }

  @Override
  public FioFile attach(int clientsAtOnce) {
    Path base = reach(programs);
    CommandRunner.CommandResult looked =
        programs.shell(
            "Looking at " + work.target().label(),
            "cd \"$1/\" && stat -c %d . && stat -f -c '%a %S' . && { [ -n \"$2\" ] || pwd -P; }",
            base,
            mount == null ? "" : "mounted");
    if (looked.failed()) {
      throw StorageException.setup(
          "%s cannot be entered: %s".formatted(work.target().label(), looked.said()),
          "Name a directory that exists, and that this user may write to.");
    }
    List<String> facts = looked.output().lines().toList();
    checkRoom(facts.get(1), work.target() instanceof TargetSpec.StorageClass ? 1 : clientsAtOnce);

    Path folder = base.resolve(intent.name());
    ours = folder;
    CommandRunner.CommandResult made =
        programs.shell(
            "Making a directory in " + work.target().label(),
            "mkdir -m 700 \"$1\" && truncate -s \"$2\" \"$1/$3\"",
            folder,
            work.sizeBytes(),
            FILE);
    if (made.failed()) {
      throw new StorageException(
          made.mentions("No space", "quota")
              ? StorageOutcome.Cause.StorageFull
              : StorageOutcome.Cause.StorageAccessDenied,
          "No file can be made in %s: %s"
              .formatted(work.target().label(), made.said().replaceFirst(".*: ", "")),
          "Name a directory that this user may write to. An NFS server takes root for nobody,"
              + " unless it exports with no_root_squash.");
    }
    PrivateMount mounted = mount;
    var site =
        new FioFile(
            folder,
            FILE,
            work.sizeBytes(),
            null,
            mounted != null
                ? mounted::transport
                : () ->
                    new MountTransports(SystemFiles.LIVE, "self")
                        .ofDirectory(facts.get(2), Long.parseLong(facts.getFirst())));
    new Fio(programs, work, site).fill();
    return site;
  }

  @Override
  public void detach() {
    try (var _ = mount) {
      if (ours != null) {
        remove(ours);
      }
      record.delete();
    }
  }

  @Override
  public void cleanUpFromRecord() {
    // Such a volume is deleted with the pod that it was made for.
    if (!(work.target() instanceof TargetSpec.StorageClass)) {
      ours = reach(programs.uncancellable()).resolve(intent.name());
    }
    detach();
  }

  private Path reach(CommandRunner using) {
    if (work.target() instanceof TargetSpec.Remote) {
      mount = NetworkMounts.mount(intent, surroundings, using);
      return mount.path();
    }
    return work.target() instanceof TargetSpec.Directory directory
        ? Path.of(directory.path())
        : Path.of(StorageWork.VOLUMES, work.test());
  }

  /** Clients that write at once all see the same room, so each counts the others' files too. */
  private void checkRoom(String blocksAndSize, int clients) {
    long freeBytes =
        Stream.of(blocksAndSize.split(" ")).mapToLong(Long::parseLong).reduce(1, (a, b) -> a * b);
    long neededBytes = clients * work.requiredFreeBytes();
    if (freeBytes < neededBytes) {
      throw new StorageException(
          StorageOutcome.Cause.StorageFull,
          "%s has %s free, and the test needs %s: its size for each client, and some to spare."
              .formatted(
                  work.target().label(),
                  Sizes.formatRounded(freeBytes),
                  Sizes.formatRounded(neededBytes)),
          "Lower size, or make room.");
    }
  }

  /** NFS keeps a removed file under another name until its last close has reached the server. */
  private void remove(Path folder) {
    CommandRunner.CommandResult removed =
        programs
            .uncancellable()
            .shell(
                "Removing our directory " + intent.name(),
                """
                cd "${1%/*}/" || exit
                [ -d "$1" ] && [ ! -L "$1" ] || { ls -d . >/dev/null; exit; }
                rm -f "$1/$2" "$1"/.nfs* 2>/dev/null
                rmdir "$1" 2>/dev/null || { sleep 2; rm -f "$1/$2"; rmdir "$1"; }
                """,
                folder,
                FILE);
    if (removed.failed()) {
      throw StorageException.setup(
          "Our directory %s could not be removed: %s".formatted(intent.name(), removed.said()), "");
    }
  }
}
