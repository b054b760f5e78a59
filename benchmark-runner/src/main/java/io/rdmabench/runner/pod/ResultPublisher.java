package io.rdmabench.runner.pod;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.RunnerStatus;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.RunnerOptions;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.runner.RunnerClock;
import io.rdmabench.runner.agent.RoundLoop;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * Writes a runner's results to the API server as it goes: the results, then its status entry, then
 * its state. The state comes last, so whatever it announces is already stored.
 */
public final class ResultPublisher implements RoundLoop.ResultSink {
  /** Batches writes, since a sweep produces a result about every second. */
  private static final Duration WRITE_INTERVAL = Duration.ofSeconds(5);

  /** etcd keeps every version of a chunk for some minutes, so a large run writes less often. */
  private static final Duration LARGE_RUN_WRITE_INTERVAL = Duration.ofMinutes(1);

  private final KubernetesClient client;
  private final RunnerOptions options;

  private final ControlAddress address;
  private final RunnerClock clock;
  private final ApiRetries retries;
  private final PatchContext apply;
  private final ResultChunks<Outcome> verbsChunks;
  private final ResultChunks<StorageOutcome> storageChunks;
  private final ResultChunks<SubnetSurvey> surveyChunks;
  private Host host;
  private RunnerStatus entry;
  private int finishedRound;
  private Instant lastWrite = Instant.MIN;
  private Duration measuringTime = Duration.ZERO;

  public ResultPublisher(
      KubernetesClient client,
      RunnerOptions options,
      Host host,
      ControlAddress address,
      RunnerClock clock) {
    this.clock = clock;
    retries = new ApiRetries(clock);
    this.client = client;
    this.options = options;
    this.host = host;
    this.address = address;
    verbsChunks = new ResultChunks<>(options, RunRef.Role.RESULTS, Outcome.class);
    storageChunks = new ResultChunks<>(options, RunRef.Role.STORAGE, StorageOutcome.class);
    surveyChunks = new ResultChunks<>(options, RunRef.Role.SURVEY, SubnetSurvey.class);
    entry = new RunnerStatus(options.node(), 0, null, null);
    apply =
        new PatchContext.Builder()
            .withPatchType(PatchType.SERVER_SIDE_APPLY)
            .withForce(true)
            .withFieldManager(options.run().name(RunRef.Role.RUNNER, options.node()))
            .build();
  }

  ApiRetries retries() {
    return retries;
  }

  /**
   * Sets how long one measurement of the coming round takes. A write would disturb a measurement,
   * so one that would fall due during it is made before it.
   */
  @Override
  public synchronized void expectMeasuringTime(Duration measuringTime) {
    this.measuringTime = measuringTime;
  }

  @Override
  public synchronized void add(Outcome outcome) {
    verbsChunks.add(outcome);
    entry = StatusEntries.with(entry, outcome);
    writeIfDue();
  }

  @Override
  public synchronized void add(StorageOutcome outcome) {
    storageChunks.add(outcome);
    entry =
        new RunnerStatus(
            entry.node(), entry.outcomes() + 1, entry.results(), entry.omittedResults());
    writeIfDue();
  }

  @Override
  public synchronized void add(SubnetSurvey survey) {
    survey.inParts().forEach(surveyChunks::add);
  }

  @Override
  public synchronized void update(Host newer) {
    host = newer;
  }

  private void writeIfDue() {
    Duration interval = options.writesStatus() ? WRITE_INTERVAL : LARGE_RUN_WRITE_INTERVAL;
    if (clock.instant().plus(measuringTime).isAfter(lastWrite.plus(interval))) {
      write(false);
    }
  }

  /** Writes pending results, and tells the operator that this round is finished here. */
  @Override
  public synchronized void finishRound(int round) {
    finishedRound = round;
    write(round == 0);
  }

  /** Writes pending results, if there are any. */
  synchronized void flush() {
    if (verbsChunks.hasUnwritten() || storageChunks.hasUnwritten()) {
      write(false);
    }
  }

  private void write(boolean first) {
    RunRef run = options.run();
    List<ConfigMap> changed =
        Stream.concat(verbsChunks.takeChanged().stream(), storageChunks.takeChanged().stream())
            .toList();
    changed.forEach(this::store);
    surveyChunks.takeChanged().forEach(this::store);
    if (options.writesStatus() && (!changed.isEmpty() || first)) {
      RdmaBenchmark patch = run.statusPatch(BenchmarkStatus.ofRunners(List.of(entry)));
      retries.call(() -> client.resource(patch).subresource("status").patch(apply));
    }
    int chunks = verbsChunks.count();
    var state =
        new RunnerState(
            host, address, finishedRound, entry.outcomes(), chunks, options.requestedUnits());
    String name = run.name(RunRef.Role.STATE, options.node());
    store(Chunk.of(state).toConfigMap(run.metadata(RunRef.Role.STATE, name)));
    lastWrite = clock.instant();
  }

  private void store(ConfigMap configMap) {
    retries.call(() -> client.resource(configMap).patch(apply));
  }
}
