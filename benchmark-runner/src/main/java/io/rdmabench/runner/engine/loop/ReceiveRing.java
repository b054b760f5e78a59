package io.rdmabench.runner.engine.loop;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.model.measurement.Problem.Cause;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.engine.setup.ConnectedQp;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.setup.Payload;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.engine.setup.WorkerQueues;
import io.rdmabench.runner.ffm.verbs.CompletionQueue;
import io.rdmabench.runner.ffm.verbs.ReceiveQueue;
import java.util.Arrays;

/** A lane's receive requests. Each is posted again as soon as a message has used it. */
final class ReceiveRing {
  private final EndpointTask duty;
  private final ConnectedQp[] qps;
  private final ReceiveQueue.RecvWr[] wrs;
  private final CompletionQueue recvCq;
  private final long expectedBytes;

  ReceiveRing(WorkerQueues lane, WorkRequestBuilder builder) {
    duty = builder.duty();
    qps = lane.qps().toArray(ConnectedQp[]::new);
    wrs = new ReceiveQueue.RecvWr[qps.length];
    recvCq = lane.initAttr().recvCq();
    expectedBytes = duty.workload().messageSizeBytes() + duty.workload().headerBytes();
    for (int i = 0; i < qps.length; i++) {
      ReceiveQueue target = requireNonNullElse(lane.initAttr().srq(), qps[i].qp.receiveQueue());
      wrs[i] = target.newRecvWr(i, builder.mr(), duty.sinkOffset(qps[i].slot), expectedBytes);
    }
    for (int depth = 0; depth < lane.initAttr().rxDepth(); depth++) {
      Arrays.stream(wrs).forEach(ReceiveQueue.RecvWr::postRecv);
    }
  }

  /**
   * Returns how many messages have arrived. Call {@link #repost} with that before looking again.
   */
  int poll() {
    return recvCq.pollOrSleep();
  }

  void repost(int arrived) {
    for (int i = 0; i < arrived; i++) {
      int position = (int) recvCq.wrId(i);
      if (recvCq.byteLen(i) != expectedBytes) {
        throw wrongLength(recvCq.byteLen(i));
      }
      qps[position].received++;
      wrs[position].postRecv();
    }
  }

  private MeasurementException wrongLength(long bytes) {
    return new MeasurementException(
        Cause.PayloadCorrupt,
        "A message of %d bytes arrived where %d were due.".formatted(bytes, expectedBytes),
        Payload.corruptionRemedy(duty));
  }
}
