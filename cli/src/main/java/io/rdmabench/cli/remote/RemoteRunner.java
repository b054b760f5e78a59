package io.rdmabench.cli.remote;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import io.rdmabench.cli.input.ListedHost;
import io.rdmabench.cli.launch.Bootstrap;
import io.rdmabench.cli.launch.HostFailure;
import io.rdmabench.cli.launch.HostProcess;
import io.rdmabench.crds.units.Times;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.ExcludedNode.Kind;
import io.rdmabench.model.protocol.FromRunner;
import io.rdmabench.model.protocol.RunnerLog;
import io.rdmabench.model.protocol.ToRunner;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The runner on one host, as the command line sees it. A thread of its own starts it and reads its
 * messages.
 */
final class RemoteRunner implements Bootstrap.Observer {
  /** The runner's own log lines start with the time. They do not say why it ended. */
  private static final Predicate<String> IS_NOT_OUR_LOG =
      not(Pattern.compile("^\\d{4}-\\d\\d-\\d\\dT").asPredicate());

  final String node;
  volatile FromRunner.@Nullable Ready ready;
  volatile @Nullable ExcludedNode failure;
  volatile int finishedRound;
  volatile Map<String, String> jobsByDevice = Map.of();
  volatile @Nullable List<ResourceUsage> resources;
  volatile @Nullable List<String> leftBehind;
  volatile boolean loginPrinted;
  volatile boolean copied;

  private final RemoteHosts group;
  private final ListedHost host;
  private final ToRunner.Start start;
  private final Thread thread;
  private volatile @Nullable HostProcess process;
  private volatile boolean dismissed;
  private long nextHeartbeatNanos = System.nanoTime();

  RemoteRunner(RemoteHosts group, ListedHost host, ToRunner.Start start) {
    this.group = group;
    this.host = host;
    this.start = start;
    node = host.name();
    thread = Thread.ofVirtual().name(node).unstarted(this::live);
  }

  void start() {
    thread.start();
  }

  boolean isStarting() {
    return ready == null && failure == null;
  }

  boolean isUp() {
    return ready != null && failure == null && !dismissed;
  }

  boolean hasEnded() {
    return !thread.isAlive();
  }

  void send(ToRunner message) {
    if (isUp()) {
      requireNonNull(process).send(Json.write(message));
    }
  }

  /** Has the runner clean up and exit. A start that is under way is given up. */
  void dismiss() {
    if (!dismissed) {
      dismissed = true;
      if (ready == null) {
        thread.interrupt();
      } else {
        requireNonNull(process).endInput();
      }
    }
  }

  /** Waits for the end, after {@link #dismiss}. */
  void awaitEnd(Duration limit) throws InterruptedException {
    var _ = thread.join(limit);
  }

  /** Ends its ssh or srun without waiting for the runner. */
  void disconnect() {
    thread.interrupt();
  }

  Optional<RunnerLog> log() {
    return Optional.ofNullable(process).map(known -> known.log(node));
  }

  @Override
  public void launched(HostProcess launched) {
    process = launched;
  }

  @Override
  public void loginPrinted() {
    loginPrinted = true;
  }

  @Override
  public void copying() {
    copied = true;
    group.changed();
  }

  private void live() {
    try {
      HostProcess started = group.bootstrap.start(host, this);
      started.send(Json.write(start));
      follow(started);
    } catch (HostFailure e) {
      fail(e);
    } catch (InterruptedException dismissedOrDisconnected) {
      // Nobody waits for this runner any more.
    } catch (RuntimeException | OutOfMemoryError e) {
      fail(
          new HostFailure(
              stage(),
              "Its messages could not be read: %s."
                  .formatted(StringUtils.substringBefore(e.toString(), '\n')),
              "If Java's heap is full, give it more with RDMABENCH_JAVA_OPTS=-Xmx8g. Otherwise look"
                  + " for a wrapper that changes the output of ssh."));
    } finally {
      Optional.ofNullable(process).ifPresent(HostProcess::close);
      group.changed();
    }
  }

  private void follow(HostProcess started) throws HostFailure, InterruptedException {
    Duration silence = group.bootstrap.startTimeout();
    Runnable heartbeat = () -> sendHeartbeatIfDue(started);
    for (var line = started.receive(silence, heartbeat);
        line.isPresent();
        line = started.receive(silence, heartbeat)) {
      silence = group.peerTimeout;
      accept(group.parse(line.get()), started);
    }
    if (ready == null) {
      throw group.bootstrap.failure(started, Kind.NotStarted, silence);
    }
    String how =
        started.hasEnded()
            ? started.describeExit()
            : "It fell silent for %s.".formatted(Times.format(silence));
    throw new HostFailure(
        Kind.Lost,
        how + started.quote(IS_NOT_OUR_LOG),
        "Check whether that host went down, hung, ran out of memory or lost its network, and run"
            + " again.");
  }

  private void accept(FromRunner message, HostProcess started) {
    switch (message) {
      case FromRunner.VerbsResult result -> group.add(result.outcome());
      case FromRunner.StorageResult result -> group.add(result.outcome());
      case FromRunner.SurveyResult result -> group.surveys.add(result.survey());
      case FromRunner.Ready news -> ready = news;
      case FromRunner.HostChanged(Host newer) -> {
        FromRunner.Ready first = requireNonNull(ready);
        ready = new FromRunner.Ready(newer, first.address(), first.machineId(), first.root());
      }
      case FromRunner.Jobs jobs -> jobsByDevice = jobs.byDevice();
      case FromRunner.RoundFinished finished -> finishedRound = finished.round();
      case FromRunner.Resources usage -> resources = usage.devices();
      case FromRunner.CleanedUp cleanUp -> leftBehind = cleanUp.leftBehind();
      case FromRunner.Failed failed -> {
        fail(new HostFailure(stage(), failed.message(), failed.remedy()));
        started.endInput();
      }
      case FromRunner.Heartbeat _ -> {
        return;
      }
    }
    group.changed();
  }

  private void sendHeartbeatIfDue(HostProcess started) {
    if (System.nanoTime() - nextHeartbeatNanos >= 0) {
      nextHeartbeatNanos =
          System.nanoTime() + group.peerTimeout.toNanos() / ToRunner.HEARTBEATS_PER_TIMEOUT;
      started.send(Json.write(new ToRunner.Heartbeat()));
    }
  }

  private Kind stage() {
    return ready == null ? Kind.NotStarted : Kind.Lost;
  }

  /** The first cause stands. The end of a runner that was dismissed is no failure. */
  void fail(HostFailure cause) {
    if (failure == null && !dismissed) {
      failure = cause.of(node);
    }
  }
}
