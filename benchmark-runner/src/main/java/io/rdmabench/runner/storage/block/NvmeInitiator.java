package io.rdmabench.runner.storage.block;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.model.storage.StorageOutcome.Cause;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.storage.common.CleanupRecord;
import io.rdmabench.runner.storage.common.CleanupRecordFile;
import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.CommandRunner.CommandResult;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import io.rdmabench.runner.storage.common.StorageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** Connects to an NVMe-oF subsystem through /dev/nvme-fabrics, as {@code nvme connect} does. */
record NvmeInitiator(
    TargetSpec.Nvme spec,
    SystemFiles files,
    CleanupRecordFile recordFile,
    UdevIgnoreRule udev,
    StorageEnvironment environment,
    CommandRunner commands)
    implements Initiator {
  private static final String CONTROLLERS = "sys/class/nvme/";
  private static final int DEFAULT_PORT = 4420;

  /** The cleanup record's controller if the test has created no connection. */
  private static final String NONE = "none";

  /** The record's controller between the request to connect and the kernel's answer. */
  private static final String PENDING = "asked";

  /** The record's prefix for the fingerprint of a controller whose owner is unknown. */
  private static final String UNKNOWN_OWNER = "doubtful ";

  /**
   * Connects, unless the subsystem has a controller already. A second one would become a path to
   * the same disks, and carry their users' I/O.
   */
  @Override
  public void connect() {
    String address = Initiator.resolve(spec.server());
    List<String> existing = controllers().toList();
    if (existing.stream().anyMatch(controller -> hasAddress(controller, address))) {
      return;
    } else if (!existing.isEmpty()) {
      throw StorageException.setup(
          "This host is connected to %s at another address already, as %s."
              .formatted(spec.subsystem(), existing.getFirst()),
          "Name that address as the server, and the connection is measured as it is.");
    }
    boolean overRdma = recordFile.record().overRdma();
    String packages = "mlnx-nvme-dkms or kmod-mlnx-nvme";
    Initiator.loadModule("nvme-" + transport(), packages, overRdma, environment, commands);
    udev.install(udevMatchSubsystem());
    recordFile.setController(PENDING);
    CommandResult result =
        commands.shell(
            "Connecting to " + spec.label(),
            // dd is not in a pipeline, so that the process we wait for is the one blocked in the
            // kernel.
            "exec dd of=\"$2\" bs=4096 conv=notrunc,nocreat status=none <<END\n$1\nEND",
            "nqn=%s,transport=%s,traddr=%s,trsvcid=%d,ctrl_loss_tmo=%d%s"
                .formatted(
                    spec.subsystem(),
                    transport(),
                    address,
                    port(),
                    commands.timeout().toSeconds(),
                    hostIdentity()),
            environment.nodeRoot().resolve("dev/nvme-fabrics"));
    recordFile.setController(
        result.failed() ? NONE : ownControllers().findFirst().map(this::fingerprint).orElse(NONE));
    if (result.failed()) {
      throw describeFailure(result);
    }
    ownControllers().findFirst().ifPresent(this::narrowRuleTo);
  }

  /**
   * Limits the udev rule to this controller. If the test is killed and the controller is removed by
   * hand, the rule must not apply to a later one.
   */
  private void narrowRuleTo(String controller) {
    udev.install(udevMatchSubsystem() + ", " + udevMatchWhileItExists(controller));
  }

  private String udevMatchSubsystem() {
    return "ATTRS{subsysnqn}==\"%s\"".formatted(spec.subsystem());
  }

  /** A udev match that fails only once the controller is known to be gone or replaced. */
  private String udevMatchWhileItExists(String controller) {
    return "PROGRAM==\"/bin/sh -c 'test -d %1$s && ! ls -diH %1$s | grep -qvw %2$s'\""
        .formatted("/" + CONTROLLERS + controller, fingerprint(controller).replaceFirst(".*#", ""));
  }

  @Override
  public Optional<String> disk() {
    double wanted = requireNonNullElse(spec.namespaceId(), 1);
    String address = Initiator.resolve(spec.server());
    return controllers()
        .filter(controller -> hasAddress(controller, address))
        .flatMap(this::disksOf)
        .filter(disk -> files.number("sys/block/" + disk + "/nsid").equals(Optional.of(wanted)))
        .findFirst();
  }

  @Override
  public List<String> ownDisks() {
    return ownControllers().flatMap(this::disksOf).toList();
  }

  @Override
  public void disconnect() {
    Optional<String> ambiguous = ambiguous();
    if (ambiguous.isPresent()) {
      throw keepAndReport(ambiguous.get());
    }
    for (String controller : ownControllers().toList()) {
      Path delete = files.path(CONTROLLERS + controller + "/delete_controller");
      CommandResult result =
          commands.uncancellable().shell("Disconnecting " + controller, "echo 1 >\"$1\"", delete);
      if (result.failed()) {
        throw StorageException.cleanup(
            "%s could not be disconnected: %s".formatted(controller, result.summary()));
      }
    }
    udev.remove();
    recordFile.delete();
  }

  /** A controller that matches the request of a test that died while connecting. */
  private Optional<String> ambiguous() {
    return Stream.concat(
            matchingPendingRequest().filter(_ -> !isRecordOfThisRun()), recordedAs(UNKNOWN_OWNER))
        .findFirst();
  }

  /**
   * Leaves the controller connected. Its udev rule stays too, or the next udevadm trigger would
   * activate the volumes on its disks.
   */
  private StorageException keepAndReport(String ambiguous) {
    recordFile.setController(UNKNOWN_OWNER + fingerprint(ambiguous));
    narrowRuleTo(ambiguous);
    return StorageException.cleanup(
        "An earlier test died while it was connecting, so %1$s may be its connection, or someone else's. To keep it, delete the record %2$s%3$s. If nobody needs it: nvme disconnect --device %1$s"
            .formatted(
                ambiguous,
                recordFile.record().name(),
                udev.pathOnNode()
                    .map(" and the rule %s, which keeps udev from its disks"::formatted)
                    .orElse("")));
  }

  /**
   * The controllers that the test created. It connects only where there is none, so within the same
   * run any that matches a pending request is its own. By a later run, someone may have connected
   * by hand.
   */
  private Stream<String> ownControllers() {
    return Stream.concat(matchingPendingRequest().filter(_ -> isRecordOfThisRun()), recordedAs(""));
  }

  private boolean isRecordOfThisRun() {
    return recordFile.record().owner().equals(environment.owner());
  }

  private Stream<String> recordedAs(String prefix) {
    CleanupRecord record = recordFile.record();
    return controllers()
        .filter(
            controller ->
                record.isOfThisBoot()
                    && (prefix + fingerprint(controller)).equals(record.controller()));
  }

  /** The controllers that match a request to connect whose result was never recorded. */
  private Stream<String> matchingPendingRequest() {
    CleanupRecord record = recordFile.record();
    return controllers()
        .filter(
            controller ->
                record.isOfThisBoot()
                    && PENDING.equals(record.controller())
                    && attribute(controller, "transport").equals(transport())
                    && hasAddress(controller, Initiator.resolve(spec.server())));
  }

  private Stream<String> controllers() {
    return files.list(CONTROLLERS).stream()
        .filter(controller -> attribute(controller, "subsysnqn").equals(spec.subsystem()));
  }

  private String attribute(String controller, String name) {
    return files.text(CONTROLLERS + controller + "/" + name).orElse("");
  }

  private boolean hasAddress(String controller, String address) {
    return (attribute(controller, "address") + ",")
        .startsWith("traddr=%s,trsvcid=%d,".formatted(address, port()));
  }

  /** With multipath, a controller holds the path nvme0c1n2 of the disk nvme0n2. */
  private Stream<String> disksOf(String controller) {
    return files.list(CONTROLLERS + controller).stream()
        .filter(name -> name.matches("nvme\\d+(c\\d+)?n\\d+"))
        .map(name -> name.replaceFirst("c\\d+", ""));
  }

  /** A controller's name with the inode of its sysfs directory, since names alone are reused. */
  private String fingerprint(String controller) {
    try {
      Object inode = Files.getAttribute(files.path(CONTROLLERS + controller), "unix:ino");
      return controller + "#" + inode;
    } catch (IOException gone) {
      return "";
    }
  }

  /** The node's hostnqn and hostid options. The kernel accepts both or neither. */
  private String hostIdentity() {
    SystemFiles node = environment.nodeFiles();
    String nqn = node.text("etc/nvme/hostnqn").orElse("");
    String id = node.text("etc/nvme/hostid").orElse("");
    if (id.isEmpty()) {
      id =
          nqn.contains(":uuid:")
              ? nqn.replaceFirst(".*:uuid:", "")
              : UUID.nameUUIDFromBytes(nqn.getBytes(UTF_8)).toString();
    }
    return nqn.isEmpty() ? "" : ",hostnqn=%s,hostid=%s".formatted(nqn, id);
  }

  private String transport() {
    return recordFile.record().overRdma() ? "rdma" : "tcp";
  }

  private int port() {
    return requireNonNullElse(spec.port(), DEFAULT_PORT);
  }

  private StorageException describeFailure(CommandResult failure) {
    String reason = failure.summary().replaceFirst(".*: ", "");
    if (failure.mentions(
        "reset by peer", "refused", "timed out", "No route", "unreachable", "No such device")) {
      return new StorageException(
          Cause.StorageUnreachable,
          "%s does not answer NVMe over %s on port %d: %s"
              .formatted(spec.server(), transport().toUpperCase(Locale.ROOT), port(), reason),
          "Check that this is its address on the RDMA network, and that it has a port of that"
              + " transport.");
    } else if (failure.mentions("Input/output error", "Key was rejected", "key not available")) {
      return new StorageException(
          Cause.StorageAccessDenied,
          "%s refused the connection to %s.".formatted(spec.server(), spec.subsystem()),
          "Check the subsystem's NQN, and that it allows this node's /etc/nvme/hostnqn. The"
              + " kernel's log says which.");
    }
    return StorageException.setup(
        "%s could not be connected: %s".formatted(spec.label(), reason),
        "Run as root, and read the kernel's log on this host.");
  }
}
