package io.rdmabench.runner.storage.block;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.model.storage.StorageOutcome.Cause;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.storage.common.CleanupRecordFile;
import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.CommandRunner.CommandResult;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import io.rdmabench.runner.storage.common.StorageException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Logs in to an iSCSI target through the node's iscsiadm and iscsid. It creates an iface, whose
 * name identifies the session and its node record as the test's own.
 */
record IscsiInitiator(
    TargetSpec.Iser spec,
    CleanupRecordFile recordFile,
    UdevIgnoreRule udev,
    StorageEnvironment environment,
    CommandRunner commands)
    implements Initiator {
  private static final String SESSIONS = "sys/class/iscsi_session/";
  private static final int DEFAULT_PORT = 3260;
  private static final SystemFiles FILES = SystemFiles.LIVE;

  /** Two attempts at iscsid's default of 15 s, with a margin. */
  private static final Duration LOGIN_TIMEOUT = Duration.ofSeconds(40);

  /** The cleanup record's controller between the request to log in and iscsid's answer. */
  private static final String PENDING = "asked";

  /** No login at boot, and only one retry. */
  private static final String NODE_SETTINGS =
      "-o update -n node.startup -v manual -n node.session.initial_login_retry_max -v 1";

  // The exit codes of iscsiadm.
  private static final Set<Integer> UNREACHABLE = Set.of(4, 8, 11);
  private static final Set<Integer> REFUSED = Set.of(5, 19, 24);
  private static final Set<Integer> NO_DAEMON = Set.of(18, 20);

  @Override
  public void connect() {
    Optional<String> existing = sessions().findFirst();
    if (sessionsAtPortal().findAny().isPresent()) {
      return;
    } else if (existing.isPresent()) {
      throw StorageException.setup(
          "This host is logged in to %s at another portal already: %s, port %s."
              .formatted(
                  spec.target(),
                  portalAttribute(existing.get(), "address"),
                  portalAttribute(existing.get(), "port")),
          "Name that server and port, or log in at this one too. The session is then measured as it"
              + " is.");
    }
    boolean overRdma = recordFile.record().overRdma();
    String module = overRdma ? "ib_iser" : "iscsi_tcp";
    Initiator.loadModule(module, "iser-dkms or kmod-iser", overRdma, environment, commands);
    String address = Initiator.resolve(spec.server());
    String portal =
        "%s:%d".formatted(address.contains(":") ? "[" + address + "]" : address, port());
    if (iscsiadm(commands, List.of("-m", "node")).mentions(portal + ",-1 " + spec.target())) {
      throw StorageException.setup(
          "This host has settings for %s in a form that iscsiadm would replace with ours."
              .formatted(spec.label()),
          "Log in yourself, and the session is measured as it is.");
    }

    recordFile.setController(recordFile.record().name());
    // $id is the disk's parent session.
    udev.install(
        "KERNELS==\"session*\", PROGRAM==\"/bin/sh -c 'read -r name </%s$id/ifacename && test $$name = %s'\""
            .formatted(SESSIONS, recordFile.record().name()));
    check(iface(commands, "-o", "new"));
    String transport = overRdma ? "iser" : "tcp";
    check(iface(commands, "-o", "update", "-n", "iface.transport_name", "-v", transport));
    check(node(commands, "-p", portal + ",1", "-o", "new"));
    check(node(commands, NODE_SETTINGS.split(" ")));
    // The login is not cancelled: iscsid would continue without iscsiadm, and its session
    // could appear after the cleanup.
    Duration timeout = Collections.max(List.of(commands.timeout(), LOGIN_TIMEOUT));
    recordFile.setController(PENDING);
    CommandResult login = node(commands.uncancellable().withTimeout(timeout), "--login");
    recordFile.setController(recordFile.record().name());
    check(login);
  }

  @Override
  public Optional<String> disk() {
    return Stream.concat(ownSessions(), sessionsAtPortal())
        .flatMap(session -> disksOf(session, ":" + requireNonNullElse(spec.lun(), 0)))
        .findFirst();
  }

  @Override
  public List<String> ownDisks() {
    return ownSessions().flatMap(session -> disksOf(session, "")).toList();
  }

  /**
   * Logs out. Each command fails if its object was never created, so only the end state is checked.
   */
  @Override
  public void disconnect() {
    if (recordFile.record().controller() != null) {
      CommandRunner cleanup = commands.uncancellable();
      if (PENDING.equals(recordFile.record().controller()) && recordFile.record().isOfThisBoot()) {
        // A killed test's login may still succeed, and the udev rule must exist when it does.
        cleanup.withTimeout(LOGIN_TIMEOUT).waitUntil(() -> ownSessions().findAny().isPresent());
      }
      CommandResult logout = node(cleanup, "--logout");
      if (!cleanup.waitUntil(() -> ownSessions().findAny().isEmpty())) {
        throw StorageException.cleanup("Our session could not be ended: " + logout.summary());
      }
      node(cleanup, "-o", "delete");
      iface(cleanup, "-o", "delete");
    }
    udev.remove();
    recordFile.delete();
  }

  private Stream<String> sessions() {
    return FILES.list(SESSIONS).stream().filter(each -> has(each, "targetname", spec.target()));
  }

  private static boolean has(String session, String attribute, String value) {
    return FILES.text(SESSIONS + session + "/" + attribute).equals(Optional.of(value));
  }

  private Stream<String> sessionsAtPortal() {
    return sessions()
        .filter(
            session ->
                List.of(spec.server(), Initiator.resolve(spec.server()))
                        .contains(portalAttribute(session, "address"))
                    && portalAttribute(session, "port").equals(String.valueOf(port())));
  }

  /** The address or port that was requested, even if the target then redirected the session. */
  private static String portalAttribute(String session, String part) {
    String connection = "sys/class/iscsi_connection/" + session.replace("session", "connection");
    return FILES.text(connection + ":0/persistent_" + part).orElse("unknown");
  }

  private int port() {
    return requireNonNullElse(spec.port(), DEFAULT_PORT);
  }

  private Stream<String> ownSessions() {
    return sessions().filter(each -> has(each, "ifacename", recordFile.record().name()));
  }

  /** The disks of a session. A logical unit's sysfs directory is named host:bus:target:lun. */
  private static Stream<String> disksOf(String session, String unitSuffix) {
    String device = SESSIONS + session + "/device/";
    return FILES.list(device).stream()
        .filter(name -> name.startsWith("target"))
        .flatMap(
            target ->
                FILES.list(device + target).stream()
                    .filter(unit -> unit.endsWith(unitSuffix))
                    .flatMap(unit -> FILES.list(device + target + "/" + unit + "/block").stream()));
  }

  /** Runs iscsiadm on the target's node record for the test's own interface. */
  private CommandResult node(CommandRunner runner, String... arguments) {
    return onOwnInterface(runner, List.of("-m", "node", "-T", spec.target()), arguments);
  }

  /** Runs iscsiadm on the test's own interface. */
  private CommandResult iface(CommandRunner runner, String... arguments) {
    return onOwnInterface(runner, List.of("-m", "iface"), arguments);
  }

  private CommandResult onOwnInterface(CommandRunner runner, List<String> mode, String... more) {
    var arguments = new ArrayList<>(mode);
    Collections.addAll(arguments, more);
    Collections.addAll(arguments, "-I", recordFile.record().name());
    return iscsiadm(runner, arguments);
  }

  private CommandResult iscsiadm(CommandRunner runner, List<String> arguments) {
    return runner.run(
        "iscsiadm, for " + spec.label() + ",",
        environment.onNode(Stream.concat(Stream.of("iscsiadm"), arguments.stream()).toArray()));
  }

  private void check(CommandResult result) {
    if (result.failed()) {
      throw describeFailure(result);
    }
  }

  private StorageException describeFailure(CommandResult failure) {
    Stream<String> errors =
        failure.output().lines().filter(line -> line.contains("reported error"));
    String error = errors.findFirst().orElse(failure.output());
    String reason = new CommandResult(failure.exitCode(), error).summary();
    if (UNREACHABLE.contains(failure.exitCode())) {
      return new StorageException(
          Cause.StorageUnreachable,
          "%s does not answer %s. %s"
              .formatted(spec.server(), recordFile.record().overRdma() ? "iSER" : "iSCSI", reason),
          "Check that this is its address on the RDMA network, and that iSER is enabled on that"
              + " portal.");
    } else if (REFUSED.contains(failure.exitCode())) {
      return new StorageException(
          Cause.StorageAccessDenied,
          "%s refused the login to %s. %s".formatted(spec.server(), spec.target(), reason),
          "Check the target's IQN, and that it allows this node's /etc/iscsi/initiatorname.iscsi."
              + " If it asks for CHAP, log in yourself, and the session is measured as it is.");
    }
    return StorageException.setup(
        "%s could not be connected. %s".formatted(spec.label(), reason),
        NO_DAEMON.contains(failure.exitCode())
            ? "Start iscsid on this node."
            : "Run as root, and read the logs of the kernel and of iscsid.");
  }
}
