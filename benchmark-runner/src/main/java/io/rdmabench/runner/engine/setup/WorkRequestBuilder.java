package io.rdmabench.runner.engine.setup;

import io.rdmabench.crds.spec.Operation;
import io.rdmabench.runner.ffm.verbs.SendWr;

/** Builds the work requests of one endpoint for one message size. */
public record WorkRequestBuilder(VerbsConnection connection, EndpointTask task) {
  /** Builds an unsignaled request that moves one message between this slot of the two buffers. */
  public SendWr sendWr(ConnectedQp qp, int slot) {
    Operation operation = task.settings().operation();
    boolean read = operation == Operation.Read;
    long remoteOffset = read ? task.sourceOffset(slot) : task.sinkOffset(slot);
    SendWr wr = sendWrAt(read ? task.sinkOffset(slot) : task.sourceOffset(slot));
    if (!task.settings().transport().connected()) {
      wr.setUdDestination(connection.ah(), qp.remoteQpNum);
    } else if (operation != Operation.Send) {
      wr.setRemote(connection.remoteAddress() + remoteOffset, connection.rkey());
    }
    return wr;
  }

  /** Builds one signaled request for each of a worker's queue pairs, with its index as wr_id. */
  public SendWr[] signaledWrPerQp(WorkerQueues queues) {
    SendWr[] wrs = new SendWr[queues.qps().size()];
    for (int i = 0; i < wrs.length; i++) {
      wrs[i] = sendWr(queues.qps().get(i), queues.qps().get(i).slot);
      wrs[i].setSignaled();
      wrs[i].setWrId(i);
    }
    return wrs;
  }

  /** Builds an unsignaled request for the message at this local offset, with no remote address. */
  public SendWr sendWrAt(long offset) {
    VerbsResources local = connection.local();
    long bytes = task.workload().messageSizeBytes();
    boolean inline = bytes <= local.inlineBytes();
    return SendWr.of(local.scope(), task.settings().operation(), local.mr(), offset, bytes, inline);
  }
}
