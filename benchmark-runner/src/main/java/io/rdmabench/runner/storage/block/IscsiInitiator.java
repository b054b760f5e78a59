package io.rdmabench.runner.storage.block;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.runner.host.system.SystemFiles;
import io.rdmabench.runner.storage.common.CleanupRecordFile;
import io.rdmabench.runner.storage.common.CommandRunner;
import io.rdmabench.runner.storage.common.StorageEnvironment;
import io.rdmabench.runner.storage.common.StorageException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A login to an iSCSI target, through the node's own iscsiadm and iscsid. It uses an interface of
 * its own, whose name marks the session and its settings as ours.
 */
public record IscsiInitiator(
    TargetSpec.Iser spec,
    CleanupRecordFile record,
    UdevIgnoreRule udev,
    StorageEnvironment surroundings,
    CommandRunner programs)
    implements BlockTarget.Initiator {
  private static final String SESSIONS = "sys/class/iscsi_session/";
  private static final int DEFAULT_PORT = 3260;
  private static final SystemFiles FILES = SystemFiles.LIVE;

  /** Two tries at iscsid's default of 15 s, and some slack. */
  private static final Duration MAX_LOGIN = Duration.ofSeconds(40);

  /** What the record says between our request to log in and iscsid's answer. */
  private static final String ASKED = "asked";

  // The exit codes of iscsiadm.
  private static final Set<Integer> UNREACHABLE = Set.of(4, 8, 11);
  private static final Set<Integer> REFUSED = Set.of(5, 19, 24);
  private static final Set<Integer> NO_DAEMON = Set.of(18, 20);

  @Override
  public void connect() {
    Optional<String> existing = sessions().findFirst();
    if (atOurPortal().findAny().isPresent()) {
      return;
    } else if (existing.isPresent()) {
      throw StorageException.setup(
          "This host is logged in to %s at another portal already: %s, port %s."
              .formatted(
                  spec.target(),
                  portalPart(existing.get(), "address"),
                  portalPart(existing.get(), "port")),
          "Name that server and port, or log in at this one too. The session is then measured as it"
              + " is.");
    }
    boolean overRdma = record.intent().overRdma();
    BlockTarget.load(
        overRdma ? "ib_iser" : "iscsi_tcp",
        "iser-dkms or kmod-iser",
        overRdma,
        surroundings,
        programs);
    String address = BlockTarget.addressOf(spec.server());
    String portal =
        "%s:%d".formatted(address.contains(":") ? "[" + address + "]" : address, port());
    if (admin(programs, "-m", "node").mentions(portal + ",-1 " + spec.target())) {
      throw StorageException.setup(
          "This host has settings for %s in a form that iscsiadm would replace with ours."
              .formatted(spec.label()),
          "Log in yourself, and the session is measured as it is.");
    }
    List<List<String>> steps =
        List.of(
            List.of("-m", "iface", "-o", "new"),
            List.of(
                "-m",
                "iface",
                "-o",
                "update",
                "-n",
                "iface.transport_name",
                "-v",
                overRdma ? "iser" : "tcp"),
            List.of("-m", "node", "-T", spec.target(), "-p", portal + ",1", "-o", "new"),
            List.of(
                "-m",
                "node",
                "-T",
                spec.target(),
                "-o",
                "update",
                "-n",
                "node.startup",
                "-v",
                "manual",
                "-n",
                "node.session.initial_login_retry_max",
                "-v",
                "1"));
    record.update(record.intent().withController(record.intent().name()));
    // $id is the session that the disk lies under.
    udev.install(
        "KERNELS==\"session*\", PROGRAM==\"/bin/sh -c 'read -r name </%s$id/ifacename && test $$name = %s'\""
            .formatted(SESSIONS, record.intent().name()));
    steps.forEach(step -> check(ofOurs(programs, step.toArray(String[]::new))));
    // iscsid goes on without iscsiadm, and its session could appear after our clean-up.
    CommandRunner toTheEnd =
        programs
            .uncancellable()
            .withTimeout(Collections.max(List.of(programs.timeout(), MAX_LOGIN)));
    record.update(record.intent().withController(ASKED));
    CommandRunner.CommandResult login =
        ofOurs(toTheEnd, "-m", "node", "-T", spec.target(), "--login");
    record.update(record.intent().withController(record.intent().name()));
    check(login);
  }

  @Override
  public Optional<String> disk() {
    return Stream.concat(ours(), atOurPortal())
        .flatMap(session -> disksOf(session, ":" + requireNonNullElse(spec.lun(), 0)))
        .findFirst();
  }

  @Override
  public List<String> disksOfOurs() {
    return ours().flatMap(session -> disksOf(session, "")).toList();
  }

  /** Each step fails if its part was never made, so only the outcome is checked. */
  @Override
  public void disconnect() {
    if (record.intent().controller() != null) {
      CommandRunner steady = programs.uncancellable();
      if (ASKED.equals(record.intent().controller()) && record.intent().isOfThisBoot()) {
        // The login of a test that died may still succeed, and must not find the rule gone.
        steady.withTimeout(MAX_LOGIN).waitUntil(() -> ours().findAny().isPresent());
      }
      CommandRunner.CommandResult logout =
          ofOurs(steady, "-m", "node", "-T", spec.target(), "--logout");
      if (!steady.waitUntil(() -> ours().findAny().isEmpty())) {
        throw StorageException.setup("Our session could not be ended: " + logout.said(), "");
      }
      ofOurs(steady, "-m", "node", "-T", spec.target(), "-o", "delete");
      ofOurs(steady, "-m", "iface", "-o", "delete");
    }
    udev.remove();
    record.delete();
  }

  private Stream<String> sessions() {
    return FILES.list(SESSIONS).stream()
        .filter(
            session ->
                FILES.text(SESSIONS + session + "/targetname").equals(Optional.of(spec.target())));
  }

  private Stream<String> atOurPortal() {
    return sessions()
        .filter(
            session ->
                List.of(spec.server(), BlockTarget.addressOf(spec.server()))
                        .contains(portalPart(session, "address"))
                    && portalPart(session, "port").equals(String.valueOf(port())));
  }

  /** Of the portal that was asked for, wherever the target then sent the session. */
  private static String portalPart(String session, String part) {
    return FILES
        .text(
            "sys/class/iscsi_connection/%s:0/persistent_%s"
                .formatted(session.replace("session", "connection"), part))
        .orElse("unknown");
  }

  private int port() {
    return requireNonNullElse(spec.port(), DEFAULT_PORT);
  }

  private Stream<String> ours() {
    return sessions()
        .filter(
            session ->
                FILES
                    .text(SESSIONS + session + "/ifacename")
                    .equals(Optional.of(record.intent().name())));
  }

  /** A unit's folder is named host:bus:target:lun. */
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

  private CommandRunner.CommandResult ofOurs(CommandRunner using, String... arguments) {
    return admin(
        using,
        Stream.concat(Stream.of(arguments), Stream.of("-I", record.intent().name()))
            .toArray(String[]::new));
  }

  private CommandRunner.CommandResult admin(CommandRunner using, String... arguments) {
    return using.run(
        "iscsiadm, for " + spec.label() + ",",
        surroundings.onNode(Stream.concat(Stream.of("iscsiadm"), Stream.of(arguments)).toArray()));
  }

  private void check(CommandRunner.CommandResult result) {
    if (result.failed()) {
      throw explain(result);
    }
  }

  private StorageException explain(CommandRunner.CommandResult failure) {
    String why =
        new CommandRunner.CommandResult(
                failure.exitCode(),
                failure
                    .output()
                    .lines()
                    .filter(line -> line.contains("reported error"))
                    .findFirst()
                    .orElse(failure.output()))
            .said();
    if (UNREACHABLE.contains(failure.exitCode())) {
      return new StorageException(
          StorageOutcome.Cause.StorageUnreachable,
          "%s does not answer %s. %s"
              .formatted(spec.server(), record.intent().overRdma() ? "iSER" : "iSCSI", why),
          "Check that this is its address on the RDMA network, and that iSER is enabled on that"
              + " portal.");
    } else if (REFUSED.contains(failure.exitCode())) {
      return new StorageException(
          StorageOutcome.Cause.StorageAccessDenied,
          "%s refused the login to %s. %s".formatted(spec.server(), spec.target(), why),
          "Check the target's IQN, and that it allows this node's /etc/iscsi/initiatorname.iscsi."
              + " If it asks for CHAP, log in yourself, and the session is measured as it is.");
    }
    return StorageException.setup(
        "%s could not be connected. %s".formatted(spec.label(), why),
        NO_DAEMON.contains(failure.exitCode())
            ? "Start iscsid on this node."
            : "Run as root, and read the logs of the kernel and of iscsid.");
  }
}
