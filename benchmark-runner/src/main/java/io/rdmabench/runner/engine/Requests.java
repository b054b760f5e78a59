package io.rdmabench.runner.engine;

import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.runner.ffm.Region;
import io.rdmabench.runner.ffm.Scope;
import io.rdmabench.runner.ffm.SendRequest;

/** Builds the work requests of one end. */
record Requests(
    Scope scope,
    Duty duty,
    Region local,
    long remoteAddress,
    int remoteKey,
    int inlineBytes,
    long addressHandle) {
  /** An unsignalled request that moves one message between the same slot of the two buffers. */
  SendRequest send(Queue queue, int slot) {
    Operation operation = duty.settings().operation();
    long bytes = duty.workload().messageSizeBytes();
    boolean read = operation == Operation.Read;
    SendRequest request =
        SendRequest.of(
            scope,
            operation,
            local,
            read ? duty.sinkOffset(slot) : duty.sourceOffset(slot),
            bytes,
            bytes <= inlineBytes);
    if (duty.settings().transport() == Transport.UD) {
      request.addressTo(addressHandle, queue.remoteNumber);
    } else if (operation != Operation.Send) {
      request.aimAt(
          remoteAddress + (read ? duty.sourceOffset(slot) : duty.sinkOffset(slot)), remoteKey);
    }
    return request;
  }

  /** One signalled request for each queue pair of a lane, whose id is its position in the lane. */
  SendRequest[] signalled(Lane lane) {
    SendRequest[] requests = new SendRequest[lane.queues().size()];
    for (int i = 0; i < requests.length; i++) {
      requests[i] = send(lane.queues().get(i), lane.queues().get(i).slot);
      requests[i].signal();
      requests[i].setId(i);
    }
    return requests;
  }
}
