package io.rdmabench.cli.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rdmabench.cli.input.ListedHost;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.protocol.ExcludedNode.Kind;
import io.rdmabench.runner.stdio.StdioRunner;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Connects to hosts, a bounded number at a time, and leads the script start-runner on each. */
public final class Bootstrap {
  private static final int TIMEOUTS_PER_START = 5;

  /** By default, sshd drops connections at random while more than ten have yet to log in. */
  private static final int MAX_ATTEMPTS = 12;

  private static final long BACK_OFF_MILLIS = 250;

  private final Launcher launcher;
  private final Release release;
  private final Duration peerTimeout;
  private final Semaphore connecting;
  private final Semaphore copying;
  private final String script;

  /** For each architecture, it opens when the first copy has ended. */
  private final Map<String, CountDownLatch> firstCopies = new ConcurrentHashMap<>();

  /** The caller's view of one start. */
  public interface Observer {
    /** The caller must close each process that it is told of. */
    void launched(HostProcess process);

    void loginPrinted();

    void copying();
  }

  /** The variables are set on each host. They travel in the script, and so on no command line. */
  public Bootstrap(
      Launcher launcher,
      Release release,
      int fanout,
      Duration peerTimeout,
      Map<String, String> variables) {
    this.launcher = launcher;
    this.release = release;
    this.peerTimeout = peerTimeout;
    connecting = new Semaphore(fanout, /* fair= */ true);
    copying = new Semaphore(fanout, /* fair= */ true);
    script = script(variables);
  }

  private record Connection(HostProcess process, String architecture) {}

  /** Returns the process of a runner whose Java is starting. An interrupt cancels it. */
  public HostProcess start(ListedHost host, Observer observer)
      throws HostFailure, InterruptedException {
    Connection connection;
    connecting.acquire();
    try {
      connection = connect(host, observer);
    } finally {
      connecting.release();
    }
    provide(buildFor(connection.architecture()), connection.process(), observer);
    return connection.process();
  }

  private Connection connect(ListedHost host, Observer observer)
      throws HostFailure, InterruptedException {
    try {
      return connect(launcher, host, observer);
    } catch (HostFailure failure) {
      if (launcher instanceof SshLauncher && LocalShell.reaches(host)) {
        return connect(new LocalShell(), host, observer);
      }
      throw failure;
    }
  }

  private Connection connect(Launcher way, ListedHost host, Observer observer)
      throws HostFailure, InterruptedException {
    for (int attempt = 1; ; attempt++) {
      HostProcess process = launch(way, host);
      observer.launched(process);
      process.send(script);
      Optional<String> greeting = process.receive(peerTimeout, () -> {});
      if (greeting.isPresent()) {
        if (process.printedOtherLines()) {
          observer.loginPrinted();
        }
        return new Connection(process, greeting.get().replaceFirst("^connected ", ""));
      }
      HostFailure failure = failure(process, Kind.Unreachable, peerTimeout);
      process.close();
      if (attempt == MAX_ATTEMPTS
          || !FailureCause.of(process.logText()).equals(Optional.of(FailureCause.DROPPED))) {
        throw failure;
      }
      Thread.sleep(ThreadLocalRandom.current().nextLong(attempt * BACK_OFF_MILLIS));
    }
  }

  /** Explains why a process ended before its runner was ready, or was silent for this long. */
  public HostFailure failure(HostProcess process, Kind kind, Duration silence)
      throws InterruptedException {
    String general =
        "Check that %s runs a command there, with no question and no delay."
            .formatted(launcher.program());
    if (!process.hasEnded()) {
      return new HostFailure(
          kind,
          "It gave no answer for %s.%s".formatted(Times.format(silence), process.quote(_ -> true)),
          general
              + " A file system that hangs is a common cause. If it is only slow, raise"
              + " --peer-timeout.");
    }
    String exit = process.describeExit();
    String output = process.logText();
    return FailureCause.of(output)
        .map(
            known ->
                new HostFailure(
                    kind,
                    known.cause + process.quote(known.lineIn(output).orElseThrow().strip()::equals),
                    known.remedy))
        .orElseGet(() -> new HostFailure(kind, exit + process.quote(_ -> true), general));
  }

  private static HostProcess launch(Launcher launcher, ListedHost host) throws HostFailure {
    try {
      return new HostProcess(launcher, host);
    } catch (IOException | OutOfMemoryError noProcessOrThread) {
      throw new HostFailure(
          Kind.Unreachable,
          "This machine could not start %s for it: %s."
              .formatted(launcher.program(), noProcessOrThread.getMessage()),
          "Each host takes a process, two threads and three open files here. Raise ulimit -u and"
              + " ulimit -n.");
    }
  }

  private Build buildFor(String architecture) throws HostFailure {
    Build build = release.builds.get(architecture);
    if (build == null) {
      throw new HostFailure(
          Kind.NotStarted,
          "It is %s, and this release has a build only for %s."
              .formatted(architecture, Words.list(release.builds.keySet())),
          "Name the archive for it with --archive, such as %s."
              .formatted(Release.archiveName(architecture)));
    }
    return build;
  }

  /** Hosts often share a home directory, so the others look again after the first has its copy. */
  private void provide(Build build, HostProcess process, Observer observer)
      throws HostFailure, InterruptedException {
    var ownCopy = new CountDownLatch(1);
    boolean mayCopy = false;
    try {
      while (awaitLine(process).equals("missing")) {
        CountDownLatch firstCopy = firstCopies.computeIfAbsent(build.architecture, _ -> ownCopy);
        if (mayCopy || firstCopy.equals(ownCopy)) {
          observer.copying();
          copy(build, process);
          return;
        }
        // The script ends if it hears nothing, so each wait is short.
        mayCopy =
            firstCopy.await(peerTimeout.toMillis(), TimeUnit.MILLISECONDS)
                && copying.tryAcquire(peerTimeout.toMillis(), TimeUnit.MILLISECONDS);
        process.send("look");
      }
    } finally {
      ownCopy.countDown();
      copying.release(mayCopy ? 1 : 0);
    }
  }

  private void copy(Build build, HostProcess process) throws HostFailure, InterruptedException {
    byte[] archive;
    try {
      archive = build.archive();
    } catch (UncheckedIOException e) {
      throw new HostFailure(
          Kind.NotStarted,
          "The release could not be packed for it: %s.".formatted(e.getMessage()),
          "Check that this machine has tar and gzip, and can read all of %s."
              .formatted(release.folder));
    }
    process.send(String.valueOf(archive.length));
    awaitLine(process);
    var moved = new AtomicBoolean();
    process.send(archive, () -> moved.set(true));
    while (process.receive(startTimeout(), () -> {}).isEmpty()) {
      // A slow link may take as long as it needs.
      if (process.hasEnded() || !moved.getAndSet(false)) {
        throw failure(process, Kind.NotStarted, startTimeout());
      }
    }
  }

  private String awaitLine(HostProcess process) throws HostFailure, InterruptedException {
    Optional<String> line = process.receive(startTimeout(), () -> {});
    if (line.isEmpty()) {
      throw failure(process, Kind.NotStarted, startTimeout());
    }
    return line.get();
  }

  /** How long a host may take to check a copy or to start Java. */
  public Duration startTimeout() {
    return peerTimeout.multipliedBy(TIMEOUTS_PER_START);
  }

  private String script(Map<String, String> variables) {
    var text = new StringBuilder();
    variables.forEach((name, value) -> text.append("export ").append(assignment(name, value)));
    String builds =
        release.builds.values().stream()
            .map(build -> build.architecture + "=" + build.digest)
            .collect(joining(" "));
    text.append(assignment("shared", release.folder))
        .append(assignment("shared_owner", release.owner))
        .append(assignment("builds", builds))
        .append(assignment("wait_seconds", startTimeout().toSeconds()))
        .append(assignment("runner_argument", StdioRunner.ARGUMENT));
    try (InputStream file = requireNonNull(Bootstrap.class.getResourceAsStream("start-runner"))) {
      return text.append(new String(file.readAllBytes(), UTF_8).strip()).toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String assignment(String name, Object value) {
    return "%s='%s'\n".formatted(name, value.toString().replace("'", "'\\''"));
  }
}
