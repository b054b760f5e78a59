package io.rdmabench.cli.remote;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.rdmabench.cli.input.ListedHost;
import io.rdmabench.cli.launch.Bootstrap;
import io.rdmabench.cli.launch.HostFailure;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.measurement.MeasurementMapper;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.FromRunner;
import io.rdmabench.model.protocol.RunnerLog;
import io.rdmabench.model.protocol.ToRunner;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.topology.SubnetSurvey;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.SequencedMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The listed hosts, the runners on them, and the results that those have sent. Closing it ends them
 * all.
 */
public final class RemoteHosts implements AutoCloseable {
  private static final Duration EXIT_TIMEOUT = Duration.ofSeconds(20);

  /** News from a thousand runners comes in bursts, which are taken as one. */
  private static final Duration MIN_WAIT = Duration.ofMillis(50);

  final Bootstrap bootstrap;
  final Duration peerTimeout;
  final boolean usesSlurm;
  final List<SubnetSurvey> surveys = new CopyOnWriteArrayList<>();
  private final SequencedMap<String, ListedHost> listed = new LinkedHashMap<>();
  private final String runId = UUID.randomUUID().toString();
  private final ObjectMapper mapper = MeasurementMapper.create();
  private final List<RemoteRunner> started = new ArrayList<>();
  private final Semaphore changes = new Semaphore(0);
  private final Queue<Outcome> outcomes = new ConcurrentLinkedQueue<>();
  private final Queue<StorageOutcome> storageOutcomes = new ConcurrentLinkedQueue<>();

  RemoteHosts(
      List<ListedHost> hosts, Bootstrap bootstrap, Duration peerTimeout, boolean usesSlurm) {
    this.usesSlurm = usesSlurm;
    hosts.forEach(host -> listed.put(host.name(), host));
    this.bootstrap = bootstrap;
    this.peerTimeout = peerTimeout;
  }

  /** The labels of each host, in the order of the list. */
  SequencedMap<String, Map<String, String>> labels() {
    var labels = new LinkedHashMap<String, Map<String, String>>();
    listed.forEach((name, host) -> labels.put(name, host.labels()));
    return labels;
  }

  RemoteRunner start(String node, ToRunner.Task task) {
    var runner =
        new RemoteRunner(
            this,
            requireNonNull(listed.get(node)),
            new ToRunner.Start(node, runId, peerTimeout.toMillis(), task));
    started.add(runner);
    runner.start();
    return runner;
  }

  /**
   * Starts a runner on each of these hosts, and waits until each is ready or has failed, or for a
   * stop.
   */
  List<RemoteRunner> startAll(
      List<String> nodes, ToRunner.Task task, BooleanSupplier stopped, Consumer<String> progress)
      throws InterruptedException {
    List<RemoteRunner> runners = nodes.stream().map(node -> start(node, task)).toList();
    while (runners.stream().anyMatch(RemoteRunner::isStarting) && !stopped.getAsBoolean()) {
      progress.accept(startProgress(runners));
      awaitChange(Duration.ofSeconds(1));
    }
    refuseAliases(runners);
    return runners;
  }

  /** Returns when a runner has news, or after this long. */
  void awaitChange(Duration limit) throws InterruptedException {
    Thread.sleep(MIN_WAIT);
    var _ = changes.tryAcquire(limit.minus(MIN_WAIT).toMillis(), TimeUnit.MILLISECONDS);
    changes.drainPermits();
  }

  void changed() {
    changes.release();
  }

  FromRunner parse(String line) {
    try {
      return mapper.readValue(line, FromRunner.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void add(Outcome outcome) {
    outcomes.add(outcome);
  }

  void add(StorageOutcome outcome) {
    storageOutcomes.add(outcome);
  }

  /** Moves the results that have come since the last call. */
  void takeResults(List<Outcome> verbs, List<StorageOutcome> storage) {
    Stream.generate(outcomes::poll).takeWhile(Objects::nonNull).forEach(verbs::add);
    Stream.generate(storageOutcomes::poll).takeWhile(Objects::nonNull).forEach(storage::add);
  }

  void dismissAll() {
    started.forEach(RemoteRunner::dismiss);
  }

  public List<RunnerLog> logs() {
    return started.stream().flatMap(runner -> runner.log().stream()).toList();
  }

  /**
   * Waits until the runners have exited, so that nothing of the run is left when the command ends.
   */
  @Override
  public void close() {
    try {
      dismissAll();
      awaitEnds();
      started.forEach(RemoteRunner::disconnect);
      awaitEnds();
      started.clear();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void awaitEnds() throws InterruptedException {
    long deadlineNanos = System.nanoTime() + EXIT_TIMEOUT.toNanos();
    for (RemoteRunner runner : started) {
      runner.awaitEnd(Duration.ofNanos(deadlineNanos - System.nanoTime()));
    }
  }

  private static String startProgress(List<RemoteRunner> runners) {
    List<String> late =
        runners.stream().filter(RemoteRunner::isStarting).map(runner -> runner.node).toList();
    long ready = runners.stream().filter(RemoteRunner::isUp).count();
    String doing =
        runners.stream().anyMatch(runner -> runner.copied && runner.isStarting())
            ? "Copying rdmabench, and waiting"
            : "Waiting";
    return "%d of %s ready. %s for %s."
        .formatted(ready, Figures.count(runners.size(), "host"), doing, Words.list(late, 3));
  }

  /** Two runners on one machine would share its ports, and both would read low. */
  private static void refuseAliases(List<RemoteRunner> runners) {
    var firstNames = new HashMap<String, String>();
    for (RemoteRunner runner : runners) {
      FromRunner.Ready ready = runner.ready;
      String other =
          ready == null || ready.machineId() == null
              ? null
              : firstNames.putIfAbsent(ready.machineId(), runner.node);
      if (other != null) {
        runner.fail(
            new HostFailure(
                ExcludedNode.Kind.NotStarted,
                "It is the same machine as %s.".formatted(other),
                "List each machine once. If they should differ, check their names in DNS and in"
                    + " ~/.ssh/config."));
        runner.dismiss();
      }
    }
  }
}
