package io.rdmabench.runner.storage.block;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;

import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.storage.common.CleanupRecord;
import io.rdmabench.runner.storage.common.CleanupRecordFile;
import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import io.rdmabench.runner.storage.common.StorageException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** A connection to an NVMe-oF subsystem, made through the kernel's own interface. */
public final class NvmeInitiator implements BlockTarget.Initiator {
  private static final String CONTROLLERS = "sys/class/nvme/";
  private static final int DEFAULT_PORT = 4420;

  /** What the record says while we have made no connection. */
  private static final String NONE = "none";

  /** What it says between our request and the kernel's answer. */
  private static final String ASKED = "asked";

  /** What it says before the fingerprint of a controller that may be ours or someone else's. */
  private static final String DOUBTFUL = "doubtful ";

  private final TargetSpec.Nvme spec;
  private final SystemFiles files;
  private final CleanupRecordFile record;
  private final UdevIgnoreRule udev;
  private final StorageEnvironment surroundings;
  private final CommandRunner programs;
  private final String transport;

  public NvmeInitiator(
      TargetSpec.Nvme spec,
      SystemFiles files,
      CleanupRecordFile record,
      UdevIgnoreRule udev,
      StorageEnvironment surroundings,
      CommandRunner programs) {
    this.spec = spec;
    this.files = files;
    this.record = record;
    this.udev = udev;
    this.surroundings = surroundings;
    this.programs = programs;
    transport = record.intent().overRdma() ? "rdma" : "tcp";
  }

  /**
   * A second controller would become a path of the first one's disks, and carry their users' I/O.
   */
  @Override
  public void connect() {
    String address = BlockTarget.addressOf(spec.server());
    List<String> existing = controllers().toList();
    if (existing.stream().anyMatch(controller -> leadsTo(controller, address))) {
      return;
    } else if (!existing.isEmpty()) {
      throw StorageException.setup(
          "This host is connected to %s at another address already, as %s."
              .formatted(spec.subsystem(), existing.getFirst()),
          "Name that address as the server, and the connection is measured as it is.");
    }
    BlockTarget.load(
        "nvme-" + transport,
        "mlnx-nvme-dkms or kmod-mlnx-nvme",
        record.intent().overRdma(),
        surroundings,
        programs);
    udev.install(ofSubsystem());
    record.update(record.intent().withController(ASKED));
    CommandRunner.CommandResult asked =
        programs.shell(
            "Connecting to " + spec.label(),
            // In no pipeline, so that the process that is waited for is the one in the kernel.
            "exec dd of=\"$2\" bs=4096 conv=notrunc,nocreat status=none <<END\n$1\nEND",
            "nqn=%s,transport=%s,traddr=%s,trsvcid=%d,ctrl_loss_tmo=%d%s"
                .formatted(
                    spec.subsystem(),
                    transport,
                    address,
                    port(),
                    programs.timeout().toSeconds(),
                    identity()),
            surroundings.nodeRoot().resolve("dev/nvme-fabrics"));
    record.update(
        record
            .intent()
            .withController(
                asked.failed() ? NONE : ours().findFirst().map(this::fingerprint).orElse(NONE)));
    if (asked.failed()) {
      throw explain(asked);
    }
    ours().findFirst().ifPresent(this::narrowRuleTo);
  }

  /** If we die, and the controller is removed by hand, the rule must not cover a later one. */
  private void narrowRuleTo(String controller) {
    udev.install(ofSubsystem() + ", " + whileItLasts(controller));
  }

  private String ofSubsystem() {
    return "ATTRS{subsysnqn}==\"%s\"".formatted(spec.subsystem());
  }

  /** A condition of udev's. It fails only once the controller is known to be gone or another. */
  private String whileItLasts(String controller) {
    return "PROGRAM==\"/bin/sh -c 'test -d %1$s && ! ls -diH %1$s | grep -qvw %2$s'\""
        .formatted("/" + CONTROLLERS + controller, fingerprint(controller).replaceFirst(".*#", ""));
  }

  @Override
  public Optional<String> disk() {
    double wanted = requireNonNullElse(spec.namespaceId(), 1);
    String address = BlockTarget.addressOf(spec.server());
    return controllers()
        .filter(controller -> leadsTo(controller, address))
        .flatMap(this::disksOf)
        .filter(disk -> files.number("sys/block/" + disk + "/nsid").equals(Optional.of(wanted)))
        .findFirst();
  }

  @Override
  public List<String> disksOfOurs() {
    return ours().flatMap(this::disksOf).toList();
  }

  @Override
  public void disconnect() {
    Optional<String> doubtful = doubtful();
    if (doubtful.isPresent()) {
      throw leave(doubtful.get());
    }
    for (String controller : ours().toList()) {
      CommandRunner.CommandResult ended =
          programs
              .uncancellable()
              .shell(
                  "Disconnecting " + controller,
                  "echo 1 >\"$1\"",
                  files.path(CONTROLLERS + controller + "/delete_controller"));
      if (ended.failed()) {
        throw StorageException.setup(
            "%s could not be disconnected: %s".formatted(controller, ended.said()), "");
      }
    }
    udev.remove();
    record.delete();
  }

  /** A controller that matches the request of a test that died before it had the answer. */
  private Optional<String> doubtful() {
    CleanupRecord intent = record.intent();
    return Stream.concat(
            asAsked().filter(_ -> !intent.owner().equals(surroundings.owner())),
            recordedAs(DOUBTFUL))
        .findFirst();
  }

  /** Its rule stays, or the next udevadm trigger would activate what its disks hold. */
  private StorageException leave(String doubtful) {
    record.update(record.intent().withController(DOUBTFUL + fingerprint(doubtful)));
    narrowRuleTo(doubtful);
    return StorageException.setup(
        "An earlier test died while it was connecting, so %1$s may be its connection, or someone else's. To keep it, delete the record %2$s%3$s. If nobody needs it: nvme disconnect --device %1$s"
            .formatted(
                doubtful,
                record.intent().name(),
                udev.pathOnNode()
                    .map(" and the rule %s, which keeps udev from its disks"::formatted)
                    .orElse("")),
        "");
  }

  /**
   * We ask only where there is no controller, so until the answer is on record, any that matches is
   * ours. By the time of another run, someone may have connected by hand.
   */
  private Stream<String> ours() {
    CleanupRecord intent = record.intent();
    return Stream.concat(
        asAsked().filter(_ -> intent.owner().equals(surroundings.owner())), recordedAs(""));
  }

  private Stream<String> recordedAs(String prefix) {
    CleanupRecord intent = record.intent();
    return controllers()
        .filter(
            controller ->
                intent.isOfThisBoot()
                    && (prefix + fingerprint(controller)).equals(intent.controller()));
  }

  /** Those that match a request whose answer is not on record. */
  private Stream<String> asAsked() {
    CleanupRecord intent = record.intent();
    return controllers()
        .filter(
            controller ->
                intent.isOfThisBoot()
                    && ASKED.equals(intent.controller())
                    && files
                        .text(CONTROLLERS + controller + "/transport")
                        .equals(Optional.of(transport))
                    && leadsTo(controller, BlockTarget.addressOf(spec.server())));
  }

  private Stream<String> controllers() {
    return files.list(CONTROLLERS).stream()
        .filter(
            controller ->
                files
                    .text(CONTROLLERS + controller + "/subsysnqn")
                    .equals(Optional.of(spec.subsystem())));
  }

  private boolean leadsTo(String controller, String address) {
    return (files.text(CONTROLLERS + controller + "/address").orElse("") + ",")
        .startsWith("traddr=%s,trsvcid=%d,".formatted(address, port()));
  }

  /** With multipath, a controller holds the path nvme0c1n2 of the disk nvme0n2. */
  private Stream<String> disksOf(String controller) {
    return files.list(CONTROLLERS + controller).stream()
        .filter(name -> name.matches("nvme\\d+(c\\d+)?n\\d+"))
        .map(name -> name.replaceFirst("c\\d+", ""));
  }

  /** A controller's name is given to the next one, and the number of its folder is not. */
  private String fingerprint(String controller) {
    try {
      return controller
          + "#"
          + Files.getAttribute(files.path(CONTROLLERS + controller), "unix:ino");
    } catch (IOException gone) {
      return "";
    }
  }

  /** The names by which the server knows this node. The kernel takes both or neither. */
  private String identity() {
    SystemFiles node = surroundings.nodeFiles();
    return node.text("etc/nvme/hostnqn")
        .filter(not(String::isEmpty))
        .map(
            name ->
                ",hostnqn=%s,hostid=%s"
                    .formatted(
                        name,
                        node.text("etc/nvme/hostid")
                            .filter(not(String::isEmpty))
                            .orElse(
                                name.contains(":uuid:")
                                    ? name.replaceFirst(".*:uuid:", "")
                                    : UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString())))
        .orElse("");
  }

  private int port() {
    return requireNonNullElse(spec.port(), DEFAULT_PORT);
  }

  private StorageException explain(CommandRunner.CommandResult failure) {
    String why = failure.said().replaceFirst(".*: ", "");
    if (failure.mentions(
        "reset by peer", "refused", "timed out", "No route", "unreachable", "No such device")) {
      return new StorageException(
          StorageOutcome.Cause.StorageUnreachable,
          "%s does not answer NVMe over %s on port %d: %s"
              .formatted(spec.server(), transport.toUpperCase(Locale.ROOT), port(), why),
          "Check that this is its address on the RDMA network, and that it has a port of that"
              + " transport.");
    } else if (failure.mentions("Input/output error", "Key was rejected", "key not available")) {
      return new StorageException(
          StorageOutcome.Cause.StorageAccessDenied,
          "%s refused the connection to %s.".formatted(spec.server(), spec.subsystem()),
          "Check the subsystem's NQN, and that it allows this node's /etc/nvme/hostnqn. The"
              + " kernel's log says which.");
    }
    return StorageException.setup(
        "%s could not be connected: %s".formatted(spec.label(), why),
        "Run as root, and read the kernel's log on this host.");
  }
}
