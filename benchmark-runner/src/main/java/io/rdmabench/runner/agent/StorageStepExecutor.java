package io.rdmabench.runner.agent;

import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.spec.StorageTestSpec;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.storage.HostObservations;
import io.rdmabench.model.storage.StorageLayer;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.Step;
import io.rdmabench.runner.control.ControlConfig;
import io.rdmabench.runner.storage.StorageClient;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Executes a host's storage steps, locally or, for the Verbs and ServerDisk layers, with the
 * server.
 */
public final class StorageStepExecutor implements AutoCloseable {
  private final String node;
  private final ControlConfig config;
  private final StorageClient client;
  private volatile Optional<Running> running = Optional.empty();
  private volatile @Nullable Assignment latest;

  private record Running(StorageStep step, PeerClient peer) {}

  public StorageStepExecutor(String node, ControlConfig config, StorageClient client) {
    this.node = node;
    this.config = config;
    this.client = client;
  }

  /**
   * Runs a step. The server is needed only for the ServerDisk layer, which a cluster never runs.
   */
  public void run(
      StorageStep step, @Nullable ControlAddress server, Consumer<StorageOutcome> outcomes) {
    var peer = new PeerClient(config);
    running = Optional.of(new Running(step, peer));
    Assignment newest = latest;
    if (newest != null && newest.forbids(step)) {
      return;
    }
    switch (step.layer()) {
      case Rdma, Retest, Tcp -> client.run(step, outcomes);
      case ServerDisk -> peer.measureDisk(step, requireNonNull(server), outcomes);
      case Verbs -> {
        Step verbs = requireNonNull(step.verbs());
        peer.run(
            verbs,
            step.verbsWorkloads(),
            /* asClient= */ true,
            verbs.serverAddress(),
            outcome -> outcomes.accept(toStorageOutcome(step, outcome)));
      }
    }
  }

  /**
   * Stops the step if the newer assignment cancels it, and waits for the cleanup. Any thread may
   * call it.
   */
  public void applyCancellation(Assignment newer) {
    latest = newer;
    running.filter(now -> newer.forbids(now.step())).ifPresent(now -> now.peer().stop());
    if (newer.stop() || newer.dropped().contains(node)) {
      client.stop();
    }
  }

  @Override
  public void close() {
    client.close();
  }

  private static StorageOutcome toStorageOutcome(StorageStep step, Outcome outcome) {
    return switch (outcome) {
      case Measurement measured ->
          new StorageOutcome.Verbs(
              step.work().test(),
              measured.client(),
              measured.settings().operation().fetches()
                  ? StorageTestSpec.Operation.Read
                  : StorageTestSpec.Operation.Write,
              requireNonNull(measured.bandwidthGbps()).mean(),
              observations(outcome, measured.seconds()));
      case Problem problem ->
          new StorageOutcome.Failure(
              step.work().test(),
              step.node(),
              StorageLayer.Verbs,
              problem.cause() == Problem.Cause.PayloadCorrupt
                  ? StorageOutcome.Cause.PayloadCorrupt
                  : StorageOutcome.Cause.StorageSetupFailed,
              problem.message(),
              problem.remedy(),
              observations(outcome, 0));
    };
  }

  private static List<HostObservations> observations(Outcome outcome, double seconds) {
    return Stream.concat(
            HostObservations.at(outcome.client(), seconds, outcome.clientObservations()),
            HostObservations.at(outcome.server(), seconds, outcome.serverObservations()))
        .toList();
  }
}
