package io.rdmabench.runner.peer;

import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.report.Measurement;
import io.rdmabench.crds.report.Outcome;
import io.rdmabench.crds.report.Problem;
import io.rdmabench.crds.report.Problem.Cause;
import io.rdmabench.crds.run.ControlAddress;
import io.rdmabench.crds.run.Step;
import io.rdmabench.crds.run.Workload;
import io.rdmabench.crds.storage.StorageOutcome;
import io.rdmabench.crds.storage.StorageStep;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.Channel;
import io.rdmabench.runner.control.Credentials;
import io.rdmabench.runner.control.Dialer;
import io.rdmabench.runner.control.StopSignal;
import io.rdmabench.runner.engine.Duty;
import io.rdmabench.runner.engine.FlowBarrier;
import io.rdmabench.runner.engine.Side;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Carries out steps by calling the other end, with a fresh connection for each workload. */
public final class Caller {
  /** After one of these, the pair's other workloads would only wait out the same deadline. */
  private static final Set<Cause> FATAL_FOR_PAIR =
      Set.of(Cause.Unreachable, Cause.Stalled, Cause.PortDown, Cause.PeerLost);

  private final Credentials credentials;
  private final StopSignal stop = new StopSignal();

  public Caller(Credentials credentials) {
    this.credentials = credentials;
  }

  /** Asks a peer for its ports. */
  public Host fetchHost(ControlAddress address) {
    try (Channel channel = Dialer.dial(address.host(), address, credentials, stop)) {
      channel.setTimeLimit(Duration.ZERO);
      channel.send(new Request(null));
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
      Duty ofClient = Duty.forClient(step, workload);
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
    try (Channel channel = Dialer.dial(server.host(), server, credentials, stop)) {
      channel.send(new Request(null, step));
      Stream.generate(
              () -> Optional.ofNullable(channel.receive(Request.DiskAnswer.class).outcome()))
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

  private Measurement measure(Duty duty, ControlAddress other) {
    try (Channel channel = Dialer.dial(duty.peer().node(), other, credentials, stop)) {
      channel.send(new Request(duty.forPeer()));
      return Side.measure(duty, channel, FlowBarrier.NONE);
    }
  }
}
