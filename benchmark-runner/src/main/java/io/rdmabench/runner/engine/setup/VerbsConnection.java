package io.rdmabench.runner.engine.setup;

import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.ffm.verbs.QueuePair.QpInitAttr;
import java.util.ArrayList;
import java.util.List;

/**
 * One endpoint's resources once its queue pairs are connected, with what the two ends agreed on.
 *
 * @param qps all queue pairs, in the order of their slots
 * @param remoteAddress the start of the peer's buffer
 * @param ah the peer's address handle on UD, and otherwise 0
 */
public record VerbsConnection(
    VerbsResources local,
    List<ConnectedQp> qps,
    int remoteLid,
    long remoteAddress,
    int rkey,
    long ah,
    int outstandingReads,
    int mtuBytes,
    long payloadSeed) {
  /** Divides the queue pairs among the workers, round-robin. */
  public List<WorkerQueues> workerQueues() {
    var workers = new ArrayList<WorkerQueues>();
    int count = local.workerAttrs().size();
    for (QpInitAttr initAttr : local.workerAttrs()) {
      List<ConnectedQp> share =
          qps.stream().filter(qp -> qp.slot % count == workers.size()).toList();
      workers.add(new WorkerQueues(initAttr, share));
    }
    return workers;
  }

  /** Fills in the settings that the test left to the two cards. */
  public Settings effectiveSettings(Settings requested) {
    return requested.withEffectiveValues(local.connection(), local.inlineBytes(), outstandingReads);
  }

  /** Returns a PortDown failure if the port has gone down, since that explains any other. */
  public MeasurementException rootCause(MeasurementException failure, Endpoint self) {
    try {
      VerbsResources.requireActive(local.device(), self);
      return failure;
    } catch (MeasurementException down) {
      return down.kind() == Problem.Cause.PortDown ? down : failure;
    }
  }
}
