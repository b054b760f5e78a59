package io.rdmabench.runner.engine;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.control.ControlChannel;
import io.rdmabench.runner.engine.check.MessageChecks;
import io.rdmabench.runner.engine.loop.WorkerPool;
import io.rdmabench.runner.engine.setup.ConnectedQp;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.setup.Payload;
import io.rdmabench.runner.engine.setup.QpConnector;
import io.rdmabench.runner.engine.setup.RingPosition;
import io.rdmabench.runner.engine.setup.VerbsConnection;
import io.rdmabench.runner.engine.setup.VerbsResources;
import io.rdmabench.runner.engine.stats.CounterSampler;
import io.rdmabench.runner.engine.stats.EndpointResult;
import io.rdmabench.runner.engine.stats.MeasurementBuilder;
import io.rdmabench.runner.engine.stats.RouteSampler;
import io.rdmabench.runner.ffm.NativeScope;
import java.util.List;

/**
 * Runs one endpoint of a measurement between two runners. Both run this same sequence, and
 * synchronize on the control channel between its stages.
 */
public final class MeasurementSession {
  private final EndpointTask task;
  private final ControlChannel channel;
  private final FlowBarrier barrier;
  private final CounterSampler sampler;

  record Ready() {}

  @JsonTypeName("Sent")
  record SentCounts(@JsonProperty("byLane") List<Long> byWorker, List<Long> byQueuePair) {}

  private MeasurementSession(EndpointTask task, ControlChannel channel, FlowBarrier barrier) {
    this.task = task;
    this.channel = channel;
    this.barrier = barrier;
    sampler = new CounterSampler(task);
  }

  /** Runs the measurement. Both ends return the same result, or fail for the same reason. */
  public static Measurement measure(
      EndpointTask task, ControlChannel channel, FlowBarrier barrier) {
    channel.setTimeLimit(task.workload().timeLimit().plus(RouteSampler.timeLimitOf(task)));
    try (var thread = new SessionThread()) {
      return thread.call(scope -> new MeasurementSession(task, channel, barrier).run(scope));
    }
  }

  private Measurement run(NativeScope scope) {
    VerbsConnection connection = null;
    try {
      sampler.route.probeRouters();
      connection = new QpConnector(VerbsResources.create(scope, task), task).toRunner(channel);
      sampler.route.followSwitches(connection.remoteLid());
      EndpointResult ours;
      try (var workers = newWorkers(connection)) {
        ours = runPasses(connection, workers);
      }
      EndpointResult theirs = channel.exchange(ours, EndpointResult.class);
      return task.client()
          ? MeasurementBuilder.build(task, ours, theirs)
          : MeasurementBuilder.build(task.forPeer(), theirs, ours);
    } catch (RuntimeException e) {
      MeasurementException failure = MeasurementException.from(e);
      if (connection != null && failure.kind() != Problem.Cause.PayloadCorrupt) {
        failure = connection.rootCause(failure, task.self());
      }
      MeasurementException agreed =
          channel.exchangeFailure(
              failure.seenOn(task.self().label()).withObservations(sampler.observations(), null));
      if (!channel.reachesReport()) {
        sampler.keepFlapsForNext();
      }
      throw agreed;
    }
  }

  private WorkerPool newWorkers(VerbsConnection connection) {
    MessageChecks checks =
        task.settings().verifyEveryMessage()
            ? new MessageChecks(
                connection, task, ours -> channel.exchange(ours, MessageChecks.CountsAddress.class))
            : null;
    return new WorkerPool(
        task, connection, channel::check, channel::failLocally, channel::endsEarly, checks);
  }

  private EndpointResult runPasses(VerbsConnection connection, WorkerPool workers) {
    List<ConnectedQp> qps = connection.qps();
    var payload = new Payload(connection, task);
    boolean checksLastMessages = task.settings().verify() && !task.settings().verifyEveryMessage();
    if (!task.settings().verifyEveryMessage()) {
      payload.fillSources();
    }

    startPass(workers);
    finishPass(workers, qps, workers.warmUp());

    if (checksLastMessages) {
      payload.clearSinks();
    }
    for (ConnectedQp qp : qps) {
      qp.sent = 0;
      qp.received = 0;
    }
    barrier.ring().ifPresent(workers::joinRing);
    barrier.awaitStart(sampler::beforeTimedPass);
    startPass(workers);
    channel.beginTimedPass();
    SentCounts peerSent = finishPass(workers, qps, workers.runTimedPass());
    sampler.afterTimedPass();
    // After a stop no warm-up follows, and another flow's client may be slow to hear of it.
    if (channel.endsEarly()) {
      barrier.ring().ifPresent(RingPosition::markStopped);
    } else {
      barrier.awaitEnd();
    }

    if (checksLastMessages && task.hasSink()) {
      for (int slot = 0; slot < task.workload().slots(); slot++) {
        payload.verify(slot, messagesDeliveredTo(qps.get(slot % qps.size()), peerSent));
      }
    }
    return workers.result(sampler);
  }

  private void startPass(WorkerPool workers) {
    workers.startResponders();
    channel.exchange(new Ready(), Ready.class);
  }

  private SentCounts finishPass(WorkerPool workers, List<ConnectedQp> qps, List<Long> byWorker) {
    var ours = new SentCounts(byWorker, qps.stream().map(qp -> qp.sent).toList());
    SentCounts theirs = channel.exchange(ours, SentCounts.class);
    workers.finishResponders(theirs.byWorker());
    return theirs;
  }

  /** Returns how many messages reached a queue pair's sink, as counted by the end that can tell. */
  private long messagesDeliveredTo(ConnectedQp qp, SentCounts peerSent) {
    Settings settings = task.settings();
    if (settings.operation() == Operation.Send
        || (task.postsReceives() && !settings.transport().reliable())) {
      return qp.received;
    }
    return settings.operation() == Operation.Read || settings.pingPongs()
        ? qp.sent
        : peerSent.byQueuePair().get(qp.slot);
  }
}
