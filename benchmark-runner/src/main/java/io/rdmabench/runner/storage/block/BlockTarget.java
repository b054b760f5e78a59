package io.rdmabench.runner.storage.block;

import static java.util.function.Predicate.not;

import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageWork;
import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.FioFile;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import io.rdmabench.runner.storage.common.StorageException;
import io.rdmabench.runner.storage.common.StorageTarget;
import io.rdmabench.runner.storage.transport.DiskTransports;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A remote disk. It is written to only if the resource names it, nothing on this host uses it, and
 * it holds nothing that we can recognise.
 */
public record BlockTarget(
    StorageWork work,
    TargetSpec.Block spec,
    Initiator session,
    Disks disks,
    UdevIgnoreRule udev,
    CommandRunner programs,
    Consumer<Duration> sleeper)
    implements StorageTarget {

  /** What blkid ends with when it has found no signature. */
  private static final int NOTHING_FOUND = 2;

  /** Programs such as lvs and smartctl open every disk for a moment. A use outlasts these looks. */
  private static final int LOOKS = 10;

  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(500);

  /**
   * A host's connection to a remote disk. One that was there before is used as it is, and left
   * alone.
   */
  interface Initiator {
    void connect();

    /** The disk's name in /sys/block, once the kernel has found it. */
    Optional<String> disk();

    /** The disks that would go with the connection, if we made it. */
    List<String> disksOfOurs();

    /** Ends the connection if we made it, and removes its udev rule and its record. */
    void disconnect();
  }

  @Override
  public FioFile attach(int clientsAtOnce) {
    session.connect();
    if (!programs.waitUntil(() -> session.disk().filter(this::isReady).isPresent())) {
      throw StorageException.setup(
          "%s shows this host no such disk.".formatted(spec.label()),
          "Check namespaceId or lun, and that the server offers it to this host.");
    }
    holdOurDisks();
    String disk = session.disk().orElseThrow();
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

  /** The server may have added a disk meanwhile. */
  @Override
  public void beforeProfile() {
    holdOurDisks();
  }

  /** Meanwhile another host may have formatted it, or its name may have gone to another disk. */
  @Override
  public void beforeWriting(FioFile site) {
    checkMayOverwrite(site.name());
  }

  /** Someone may have found our connection and built on it, as a CSI driver would. */
  @Override
  public void detach() {
    try (var _ = disks.exclusive()) {
      useOf(session::disksOfOurs, programs.uncancellable())
          .ifPresent(
              use -> {
                throw StorageException.setup(
                    "Our connection was left open, since %s.".formatted(use), "");
              });
      session.disconnect();
    }
  }

  @Override
  public void cleanUpFromRecord() {
    detach();
  }

  private boolean isReady(String disk) {
    return Files.exists(disks.devices().resolve(disk)) && disks.sizeBytes(disk) > 0;
  }

  /**
   * Against what udev does not start, such as multipathd or someone's vgchange. The kernel finds a
   * connection's disks one by one, so this goes on until a look finds no more.
   */
  private void holdOurDisks() {
    int refusals = 0;
    for (List<String> unheld = unheldDisks(); !unheld.isEmpty(); unheld = unheldDisks()) {
      List<String> busy = holdOrFindBusy(unheld);
      if (unheld.stream().anyMatch(disks.exclusive()::holds)) {
        udev.settle();
      } else if (busy.isEmpty()) {
        // Nobody can open the rest.
        return;
      } else if (++refusals == LOOKS) {
        throw StorageException.setup(
            "%s is not measured, since something on this host has taken %s, a disk of our new connection."
                .formatted(spec.label(), busy.getFirst()),
            "Release that disk, and keep programs such as multipathd from it. Or connect the target"
                + " yourself, and the connection is measured as it is.");
      }
      sleeper.accept(BETWEEN_LOOKS);
    }
  }

  private List<String> unheldDisks() {
    return session.disksOfOurs().stream().filter(not(disks.exclusive()::holds)).toList();
  }

  private List<String> holdOrFindBusy(List<String> names) {
    return programs.call(
        "Opening the disks of " + spec.label(),
        () -> names.stream().filter(not(disks.exclusive()::hold)).toList());
  }

  private void checkIsNamed(String disk) {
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
    checkIsNamed(disk);
    useOf(() -> disks.withOtherPaths(disk), programs)
        .or(
            () ->
                disks.exclusive().holds(disk)
                    ? Optional.empty()
                    : Optional.of(disk + " could not be opened"))
        .ifPresent(
            use -> {
              throw refusal(use, "Use a device that nothing else does, or remove overwrite.");
            });
    // Its name may have gone to another disk while we waited for it.
    checkIsNamed(disk);
    checkBlank(disks.devices().resolve(disk));
  }

  /** From here on we hold them, so that no mount or volume comes between the look and the deed. */
  private Optional<String> useOf(Supplier<List<String>> names, CommandRunner using) {
    if (names.get().isEmpty()) {
      return Optional.empty();
    }
    udev.settle();
    for (int look = 1; ; look++) {
      Optional<String> use =
          using.call(
              "Looking for users of " + spec.label(),
              () ->
                  names.get().stream()
                      .flatMap(disk -> disks.holdOrFindUse(disk).stream())
                      .findFirst());
      if (use.isEmpty() || look == LOOKS) {
        return use;
      }
      sleeper.accept(BETWEEN_LOOKS);
    }
  }

  private void checkBlank(Path device) {
    // dd drops what this host has cached of it, which another host's writes do not change. blkid
    // ends the same way on a device that it cannot read as on a blank one.
    CommandRunner.CommandResult probed =
        programs.shell(
            "Looking for data on " + spec.label(),
            "dd if=\"$1\" iflag=nocache count=0 status=none && head -c 1048576 \"$1\" >/dev/null"
                + " && blkid -p \"$1\"",
            device);
    if (probed.exitCode() != NOTHING_FOUND || !probed.output().isBlank()) {
      throw refusal(
          probed.failed()
              ? "it cannot be shown to be blank: " + probed.said().replaceFirst("\\.$", "")
              : "it holds " + probed.output().replaceFirst("^\\S+ ", "").strip(),
          "Remove overwrite to read it only. If its data is truly not needed, erase it yourself"
              + " with wipefs.");
    }
  }

  private StorageException refusal(String why, String remedy) {
    return new StorageException(
        StorageOutcome.Cause.OverwriteRefused,
        "%s is not written to: %s.".formatted(spec.label(), why),
        remedy);
  }

  /** The kernel takes addresses alone. */
  static String addressOf(String server) {
    try {
      return IpAddress.text(InetAddress.getByName(server).getAddress());
    } catch (UnknownHostException e) {
      throw StorageException.setup(
          "The name %s does not resolve.".formatted(server),
          "Check its spelling, or give an IP address.");
    }
  }

  /**
   * Loads the module of a transport. The packages are those of NVIDIA's OFED, which replaces the
   * kernel's own.
   */
  static void load(
      String module,
      String packages,
      boolean overRdma,
      StorageEnvironment surroundings,
      CommandRunner programs) {
    CommandRunner.CommandResult loaded =
        programs.run("Loading " + module, surroundings.onNode("modprobe", module));
    if (loaded.failed()) {
      throw overRdma && !loaded.mentions("not permitted")
          ? new StorageException(
              StorageOutcome.Cause.RdmaModuleMissing,
              "This host's kernel cannot load %s. %s".formatted(module, loaded.said()),
              "With NVIDIA's OFED or DOCA, install %s. Otherwise install the kernel's extra modules, such as linux-modules-extra."
                  .formatted(packages))
          : StorageException.setup(
              "%s cannot be loaded. %s".formatted(module, loaded.said()),
              "Run as root, on a kernel that has it.");
    }
  }
}
