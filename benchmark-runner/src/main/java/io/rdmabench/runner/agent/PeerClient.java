package io.rdmabench.runner.agent;

import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.storage.StorageStep;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.control.ControlConfig;
import io.rdmabench.runner.control.ControlDialer;
import io.rdmabench.runner.control.StopSignal;
import io.rdmabench.runner.engine.FlowBarrier;
import io.rdmabench.runner.engine.setup.EndpointTask;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Executes steps against a {@link PeerServer}, with a new connection for each workload. */
public final class PeerClient {
  /** Failures that skip the pair's remaining workloads, which would only hit the same timeout. */
  private static final Set<Cause> FATAL_FOR_PAIR =
      Set.of(Cause.Unreachable, Cause.Stalled, Cause.PortDown, Cause.PeerLost);

  /** Failures that are reported even during a stop, which cannot have caused them. */
  private static final Set<Cause> NEVER_FROM_A_STOP = Set.of(Cause.PayloadCorrupt, Cause.PortDown);

  private final ControlConfig config;
  private final StopSignal stop = new StopSignal();

  private final PortBarriers barriers;

  public PeerClient(ControlConfig config) {
    this(config, new PortBarriers());
  }

  PeerClient(ControlConfig config, PortBarriers barriers) {
    this.config = config;
    this.barriers = barriers;
  }

  /** Asks a peer for its ports and other host facts. */
  public Host fetchHost(ControlAddress address) {
    try (ControlChannel channel = ControlDialer.dial(address.host(), address, config, stop)) {
      channel.setTimeLimit(Duration.ZERO);
      channel.send(new PeerRequest(null, null, null));
      return channel.receive(Host.class);
    }
  }

  /** Runs a step's workloads in order against a peer, as the RDMA client or the RDMA server. */
  public void run(
      Step step,
      List<Workload> workloads,
      boolean asClient,
      ControlAddress peer,
      Consumer<Outcome> outcomes) {
    boolean skipsTcp = false;
    for (Workload workload : workloads) {
      boolean isTcp = !workload.settings().transport().isRdma();
      if (isTcp && skipsTcp) {
        continue;
      }
      EndpointTask ofClient = EndpointTask.forClient(step, workload);
      Outcome outcome;
      try {
        outcome = measure(asClient ? ofClient : ofClient.forPeer(), peer, step.load());
      } catch (MeasurementException e) {
        if (stop.isRaised() && !NEVER_FROM_A_STOP.contains(e.kind())) {
          return;
        }
        outcome = Outcomes.problem(step, workload, e, asClient);
      }
      outcomes.accept(outcome);
      Cause cause = outcome instanceof Problem problem ? problem.cause() : null;
      if (isTcp && cause == Cause.Unreachable && !stop.isRaised()) {
        // A firewall that stops TCP leaves RDMA alone.
        skipsTcp = true;
      } else if (stop.isRaised() || (cause != null && FATAL_FOR_PAIR.contains(cause))) {
        return;
      }
    }
  }

  /** Asks a storage server to measure its own disk. */
  void measureDisk(StorageStep step, ControlAddress server, Consumer<StorageOutcome> outcomes) {
    try (ControlChannel channel = ControlDialer.dial(server.host(), server, config, stop)) {
      channel.send(new PeerRequest(null, step, null));
      StorageOutcome outcome;
      while ((outcome = channel.receive(PeerRequest.DiskResponse.class).outcome()) != null) {
        outcomes.accept(outcome);
      }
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

  /** Cancels the current measurement and all later ones. Any thread may call it. */
  public void stop() {
    stop.raise();
  }

  /** Like {@link #stop}, but a timed pass that is well under way ends with a measurement. */
  void stopKeepingResults() {
    stop.raiseKeepingResults();
  }

  private Measurement measure(
      EndpointTask task, ControlAddress peer, Step.@Nullable LoadedPort load) {
    try (var flow = barriers.join(task);
        ControlChannel channel = ControlDialer.dial(task.peer().node(), peer, config, stop)) {
      channel.send(new PeerRequest(task.forPeer(), null, null));
      FlowBarrier barrier =
          task.context().is(Experiment.Kind.UnderLoad)
              ? new LoadWatch(() -> awaitLoad(task, channel, load))
              : flow.over(channel);
      return Sessions.measure(task, channel, barrier);
    }
  }

  private boolean awaitLoad(
      EndpointTask task, ControlChannel ofTask, Step.@Nullable LoadedPort load) {
    int round = task.context().round();
    if (load == null) {
      return LoadWatch.awaitLoad(
          barriers, new LoadWatch.LoadQuery(round, task.self().id()), ofTask);
    }
    try (ControlChannel channel =
        ControlDialer.dial(load.port().node(), load.address(), config, stop)) {
      channel.send(new PeerRequest(null, null, new LoadWatch.LoadQuery(round, load.port().id())));
      return channel.receive(LoadWatch.LoadState.class).running();
    } catch (MeasurementException lost) {
      // That runner is no end of this pair, and its own flows report what became of it.
      return false;
    }
  }
}
