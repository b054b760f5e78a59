package io.rdmabench.runner.agent;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.control.ControlConfig;
import io.rdmabench.runner.control.ControlDialer;
import io.rdmabench.runner.control.StopSignal;
import io.rdmabench.runner.engine.FlowBarrier;
import io.rdmabench.runner.engine.MeasurementSession;
import io.rdmabench.runner.engine.setup.EndpointTask;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Carries out steps by calling the other end, with a fresh connection for each workload. */
public final class PeerClient {
  /** After one of these, the pair's other workloads would only wait out the same deadline. */
  private static final Set<Cause> FATAL_FOR_PAIR =
      Set.of(Cause.Unreachable, Cause.Stalled, Cause.PortDown, Cause.PeerLost);

  private final ControlConfig credentials;
  private final StopSignal stop = new StopSignal();

  public PeerClient(ControlConfig credentials) {
    this.credentials = credentials;
  }

  /** Asks a peer for its ports. */
  public Host fetchHost(ControlAddress address) {
    try (ControlChannel channel = ControlDialer.dial(address.host(), address, credentials, stop)) {
      channel.setTimeLimit(Duration.ZERO);
      channel.send(new PeerRequest(null));
      return channel.receive(Host.class);
    }
  }

  /**
   * Runs a step's workloads in turn, as its client or as its server, against the other end at this
   * address.
   */
  public void run(
      Step step,
      List<Workload> workloads,
      boolean asClient,
      ControlAddress other,
      Consumer<Outcome> outcomes) {
    for (Workload workload : workloads) {
      EndpointTask ofClient = EndpointTask.forClient(step, workload);
      Outcome outcome;
      try {
        outcome = measure(asClient ? ofClient : ofClient.forPeer(), other);
      } catch (MeasurementException e) {
        if (stop.isRaised()) {
          return;
        }
        outcome = Outcomes.problem(step, workload, e, asClient);
      }
      outcomes.accept(outcome);
      if (stop.isRaised()
          || (outcome instanceof Problem problem && FATAL_FOR_PAIR.contains(problem.cause()))) {
        return;
      }
    }
  }

  /** Has a storage server measure its own disk. */
  void measureDisk(StorageStep step, ControlAddress server, Consumer<StorageOutcome> outcomes) {
    try (ControlChannel channel = ControlDialer.dial(server.host(), server, credentials, stop)) {
      channel.send(new PeerRequest(null, step));
      Stream.generate(
              () -> Optional.ofNullable(channel.receive(PeerRequest.DiskResponse.class).outcome()))
          .takeWhile(Optional::isPresent)
          .flatMap(Optional::stream)
          .forEach(outcomes);
    } catch (MeasurementException e) {
      if (!stop.isRaised()) {
        outcomes.accept(
            new StorageOutcome.Failure(
                step.work().test(),
                step.node(),
                step.layer(),
                StorageOutcome.Cause.StorageSetupFailed,
                e.getMessage(),
                e.remedy(),
                List.of()));
      }
    }
  }

  /** Ends what is running, and all later steps, from any thread. */
  public void stop() {
    stop.raise();
  }

  private Measurement measure(EndpointTask duty, ControlAddress other) {
    try (ControlChannel channel =
        ControlDialer.dial(duty.peer().node(), other, credentials, stop)) {
      channel.send(new PeerRequest(duty.forPeer()));
      return MeasurementSession.measure(duty, channel, FlowBarrier.NONE);
    }
  }
}
