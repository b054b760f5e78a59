package io.rdmabench.runner.engine.setup;

import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.verbs.MemoryRegion;
import io.rdmabench.runner.ffm.verbs.SendWr;

/** Builds the work requests of one end. */
public record WorkRequestBuilder(
    NativeScope scope,
    EndpointTask duty,
    MemoryRegion mr,
    long remoteAddress,
    int rkey,
    int inlineBytes,
    long addressHandle) {
  /** An unsignalled request that moves one message between the same slot of the two buffers. */
  public SendWr sendWr(ConnectedQp queue, int slot) {
    Operation operation = duty.settings().operation();
    long bytes = duty.workload().messageSizeBytes();
    boolean read = operation == Operation.Read;
    SendWr request =
        SendWr.of(
            scope,
            operation,
            mr,
            read ? duty.sinkOffset(slot) : duty.sourceOffset(slot),
            bytes,
            bytes <= inlineBytes);
    if (duty.settings().transport() == Transport.UD) {
      request.setUdDestination(addressHandle, queue.remoteQpNum);
    } else if (operation != Operation.Send) {
      request.setRemote(
          remoteAddress + (read ? duty.sourceOffset(slot) : duty.sinkOffset(slot)), rkey);
    }
    return request;
  }

  /** One signalled request for each queue pair of a lane, whose id is its position in the lane. */
  public SendWr[] signaledWrPerQp(WorkerQueues lane) {
    SendWr[] requests = new SendWr[lane.qps().size()];
    for (int i = 0; i < requests.length; i++) {
      requests[i] = sendWr(lane.qps().get(i), lane.qps().get(i).slot);
      requests[i].setSignaled();
      requests[i].setWrId(i);
    }
    return requests;
  }
}
