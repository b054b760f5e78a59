package io.rdmabench.runner.pod;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.encoding.Chunk;
import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.report.Outcome;
import io.rdmabench.crds.run.ControlAddress;
import io.rdmabench.crds.run.RunRef;
import io.rdmabench.crds.run.RunnerOptions;
import io.rdmabench.crds.run.RunnerState;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.RunnerStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes a runner's results back as it goes: the results, then its status entry, then its state.
 * The state comes last, so whatever it announces is already stored.
 */
public final class ResultStore {
  /** A sweep gives a result every second or so, and the API server need not hear of each. */
  private static final Duration WRITE_INTERVAL = Duration.ofSeconds(5);

  /** etcd keeps every version of a chunk for some minutes, so a large run writes less often. */
  private static final Duration LARGE_RUN_WRITE_INTERVAL = Duration.ofMinutes(1);

  private final KubernetesClient client;
  private final RunnerOptions options;
  private final Host host;
  private final ControlAddress address;
  private final PatchContext apply;
  private final List<Outcome> unwritten = new ArrayList<>();
  private final List<Outcome> inLastChunk = new ArrayList<>();
  private RunnerStatus entry;
  private int chunks;
  private int finishedRound;
  private Instant lastWrite = Instant.EPOCH;

  public ResultStore(
      KubernetesClient client, RunnerOptions options, Host host, ControlAddress address) {
    this.client = client;
    this.options = options;
    this.host = host;
    this.address = address;
    entry = new RunnerStatus(options.node(), 0, null, null);
    apply =
        new PatchContext.Builder()
            .withPatchType(PatchType.SERVER_SIDE_APPLY)
            .withForce(true)
            .withFieldManager(options.run().name(RunRef.Role.RUNNER, options.node()))
            .build();
  }

  public synchronized void add(Outcome outcome) {
    unwritten.add(outcome);
    entry = StatusEntries.with(entry, outcome);
    Duration interval = options.writesStatus() ? WRITE_INTERVAL : LARGE_RUN_WRITE_INTERVAL;
    if (Instant.now().isAfter(lastWrite.plus(interval))) {
      write(false);
    }
  }

  /** Stores what is left, and tells the operator that this runner is ready for the next round. */
  public synchronized void finishRound(int round) {
    finishedRound = round;
    write(round == 0);
  }

  private void write(boolean first) {
    RunRef run = options.run();
    boolean hasNews = !unwritten.isEmpty();
    if (hasNews) {
      storeResults();
    }
    if (options.writesStatus() && (hasNews || first)) {
      client
          .resource(RdmaBenchmark.statusPatch(run, BenchmarkStatus.ofRunners(List.of(entry))))
          .subresource("status")
          .patch(apply);
    }
    var state = new RunnerState(host, address, finishedRound, entry.outcomes(), chunks);
    store(
        Chunk.of(state)
            .toConfigMap(
                run.metadata(RunRef.Role.STATE, run.name(RunRef.Role.STATE, options.node()))));
    lastWrite = Instant.now();
  }

  /**
   * Packs the last chunk anew, since a few results on their own hardly compress. What is stored
   * never moves to another chunk.
   */
  private void storeResults() {
    inLastChunk.addAll(unwritten);
    List<Chunk> packed = Chunk.append(List.of(), inLastChunk);
    if (chunks > 0 && packed.size() == 1) {
      chunks--;
    } else {
      packed = Chunk.append(List.of(), unwritten);
      inLastChunk.clear();
      inLastChunk.addAll(packed.getLast().read(Outcome.class));
    }
    unwritten.clear();
    for (Chunk chunk : packed) {
      store(
          chunk.toConfigMap(
              options
                  .run()
                  .metadata(
                      RunRef.Role.RESULTS, options.run().resultsName(options.node(), chunks++))));
    }
  }

  private void store(ConfigMap configMap) {
    client.resource(configMap).patch(apply);
  }
}
