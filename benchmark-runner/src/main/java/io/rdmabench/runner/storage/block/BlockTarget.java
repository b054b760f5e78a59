package io.rdmabench.runner.storage.block;

import static java.util.function.Predicate.not;

import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.StorageOutcome.Cause;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.storage.common.CleanupRecordFile;
import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.CommandRunner.CommandResult;
import io.rdmabench.runner.storage.common.FioFile;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import io.rdmabench.runner.storage.common.StorageException;
import io.rdmabench.runner.storage.common.StorageTarget;
import io.rdmabench.runner.storage.transport.DiskTransports;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * An NVMe-oF namespace or an iSCSI logical unit. It is written to only if the spec names its WWID,
 * nothing on this host uses it, and blkid finds no signature on it.
 */
public record BlockTarget(
    StorageWork work,
    TargetSpec.Block spec,
    Initiator initiator,
    Disks disks,
    UdevIgnoreRule udev,
    CommandRunner commands,
    Consumer<Duration> sleeper)
    implements StorageTarget {

  /** blkid's exit code when it finds no signature. */
  private static final int BLKID_NOTHING_FOUND = 2;

  /**
   * Programs such as lvs and smartctl open every disk briefly, so a disk counts as in use only if
   * every attempt finds it so.
   */
  private static final int MAX_ATTEMPTS = 10;

  private static final Duration RETRY_INTERVAL = Duration.ofMillis(500);

  public static BlockTarget of(
      TargetSpec.Block spec,
      CleanupRecordFile recordFile,
      StorageEnvironment environment,
      CommandRunner commands) {
    var udev = new UdevIgnoreRule(recordFile.record().name(), environment, commands);
    Initiator initiator =
        switch (spec) {
          case TargetSpec.Nvme nvme ->
              new NvmeInitiator(nvme, SystemFiles.LIVE, recordFile, udev, environment, commands);
          case TargetSpec.Iser iser ->
              new IscsiInitiator(iser, recordFile, udev, environment, commands);
        };
    return new BlockTarget(
        recordFile.record().work(),
        spec,
        initiator,
        Disks.of(environment),
        udev,
        commands,
        time -> LockSupport.parkNanos(time.toNanos()));
  }

  @Override
  public FioFile attach(int clientsAtOnce) {
    initiator.connect();
    if (!commands.waitUntil(() -> initiator.disk().filter(this::isReady).isPresent())) {
      throw StorageException.setup(
          "%s shows this host no such disk.".formatted(spec.label()),
          "Check namespaceId or lun, and that the server offers it to this host.");
    }
    holdOwnDisks();
    String disk = initiator.disk().orElseThrow();
    if (work.profiles().stream().anyMatch(FioProfile::writes)) {
      checkMayOverwrite(disk);
    }
    return new FioFile(
        disks.devices(),
        disk,
        Math.min(work.sizeBytes(), disks.sizeBytes(disk)),
        disks.wwidOf(disk).orElse(null),
        () -> new DiskTransports(disks.files()).of(disk));
  }

  /** Holds any disk that the server has added since the last profile. */
  @Override
  public void beforeProfile() {
    holdOwnDisks();
  }

  /**
   * Checks again, since another host may have formatted the disk, or its name may now be that of
   * another.
   */
  @Override
  public void beforeWriting(FioFile file) {
    checkMayOverwrite(file.name());
  }

  /**
   * Disconnects, unless something such as a CSI driver has started to use a disk of the connection.
   */
  @Override
  public void detach() {
    try (var _ = disks.exclusive()) {
      Optional<String> use = findUse(initiator::ownDisks, commands.uncancellable());
      if (use.isPresent()) {
        throw StorageException.cleanup(
            "Our connection was left open, since %s.".formatted(use.get()));
      }
      initiator.disconnect();
    }
  }

  private boolean isReady(String disk) {
    return Files.exists(disks.devices().resolve(disk)) && disks.sizeBytes(disk) > 0;
  }

  /**
   * Opens the connection's disks with O_EXCL, which keeps out what the udev rule does not, such as
   * multipathd or a manual vgchange. The kernel finds the disks one by one, so this repeats until
   * no new one appears.
   */
  private void holdOwnDisks() {
    int refusals = 0;
    for (List<String> unheld = unheldDisks(); !unheld.isEmpty(); unheld = unheldDisks()) {
      List<String> busy = holdAndListBusy(unheld);
      if (unheld.stream().anyMatch(disks.exclusive()::holds)) {
        udev.settle();
      } else if (busy.isEmpty()) {
        // The remaining disks cannot be opened by anyone.
        return;
      } else if (++refusals == MAX_ATTEMPTS) {
        throw StorageException.setup(
            "%s is not measured, since something on this host has taken %s, a disk of our new connection."
                .formatted(spec.label(), busy.getFirst()),
            "Release that disk, and keep programs such as multipathd from it. Or connect the target"
                + " yourself, and the connection is measured as it is.");
      }
      sleeper.accept(RETRY_INTERVAL);
    }
  }

  private List<String> unheldDisks() {
    return initiator.ownDisks().stream().filter(not(disks.exclusive()::holds)).toList();
  }

  private List<String> holdAndListBusy(List<String> names) {
    return commands.call(
        "Opening the disks of " + spec.label(),
        () -> names.stream().filter(not(disks.exclusive()::hold)).toList());
  }

  private void checkWwid(String disk) {
    Optional<String> wwid = disks.wwidOf(disk);
    String named = Optional.ofNullable(spec.overwrite()).map(TargetSpec.Overwrite::wwid).orElse("");
    if (!wwid.equals(Optional.of(named))) {
      throw refusal(
          "overwrite names %s, and this device is %s"
              .formatted(named, wwid.orElse("without an ID")),
          "If it is the device that you mean, give that ID.");
    }
  }

  private void checkMayOverwrite(String disk) {
    checkWwid(disk);
    Optional<String> use = findUse(() -> disks.withOtherPaths(disk), commands);
    if (use.isPresent() || !disks.exclusive().holds(disk)) {
      throw refusal(
          use.orElse(disk + " could not be opened"),
          "Use a device that nothing else uses, or remove overwrite.");
    }
    // The name may have been given to another disk during the wait.
    checkWwid(disk);
    checkBlank(disks.devices().resolve(disk));
  }

  /**
   * Describes a lasting use of any of these disks. It also holds them, so that nothing can mount or
   * claim one between this check and the write or disconnect.
   */
  private Optional<String> findUse(Supplier<List<String>> names, CommandRunner runner) {
    if (names.get().isEmpty()) {
      return Optional.empty();
    }
    udev.settle();
    for (int attempt = 1; ; attempt++) {
      Optional<String> use =
          runner.call(
              "Looking for users of " + spec.label(),
              () ->
                  names.get().stream()
                      .flatMap(disk -> disks.holdAndFindUse(disk).stream())
                      .findFirst());
      if (use.isEmpty() || attempt == MAX_ATTEMPTS) {
        return use;
      }
      sleeper.accept(RETRY_INTERVAL);
    }
  }

  private void checkBlank(Path device) {
    // dd drops this host's page cache, which would hide another host's writes. head checks
    // that the device can be read, because blkid exits alike for an unreadable and a blank
    // one.
    CommandResult probed =
        commands.shell(
            "Looking for data on " + spec.label(),
            "dd if=\"$1\" iflag=nocache count=0 status=none && head -c 1048576 \"$1\" >/dev/null"
                + " && blkid -p \"$1\"",
            device);
    if (probed.exitCode() != BLKID_NOTHING_FOUND || !probed.output().isBlank()) {
      throw refusal(
          probed.failed()
              ? "it cannot be shown to be blank: " + probed.summary().replaceFirst("\\.$", "")
              : "it holds " + probed.output().replaceFirst("^\\S+ ", "").strip(),
          "Remove overwrite to read it only. If its data is truly not needed, erase it yourself"
              + " with wipefs.");
    }
  }

  private StorageException refusal(String reason, String remedy) {
    return new StorageException(
        Cause.OverwriteRefused,
        "%s is not written to: %s.".formatted(spec.label(), reason),
        remedy);
  }
}
