package io.rdmabench.runner.engine.setup;

import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.verbs.MemoryRegion;
import io.rdmabench.runner.ffm.verbs.SendWr;

/** Builds the work requests of one end. */
public record WorkRequestBuilder(
    NativeScope scope,
    EndpointTask task,
    MemoryRegion mr,
    long remoteAddress,
    int rkey,
    int inlineBytes,
    long addressHandle) {
  /** An unsignalled request that moves one message between the same slot of the two buffers. */
  public SendWr sendWr(ConnectedQp connected, int slot) {
    Operation operation = task.settings().operation();
    long bytes = task.workload().messageSizeBytes();
    boolean read = operation == Operation.Read;
    SendWr request =
        SendWr.of(
            scope,
            operation,
            mr,
            read ? task.sinkOffset(slot) : task.sourceOffset(slot),
            bytes,
            bytes <= inlineBytes);
    if (task.settings().transport() == Transport.UD) {
      request.setUdDestination(addressHandle, connected.remoteQpNum);
    } else if (operation != Operation.Send) {
      request.setRemote(
          remoteAddress + (read ? task.sourceOffset(slot) : task.sinkOffset(slot)), rkey);
    }
    return request;
  }

  /** One signalled request for each queue pair of a lane, whose id is its position in the lane. */
  public SendWr[] signaledWrPerQp(WorkerQueues queues) {
    SendWr[] builder = new SendWr[queues.qps().size()];
    for (int i = 0; i < builder.length; i++) {
      builder[i] = sendWr(queues.qps().get(i), queues.qps().get(i).slot);
      builder[i].setSignaled();
      builder[i].setWrId(i);
    }
    return builder;
  }
}
