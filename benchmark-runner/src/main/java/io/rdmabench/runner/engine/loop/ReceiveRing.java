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
import io.rdmabench.runner.ffm.verbs.MemoryRegion;
import io.rdmabench.runner.ffm.verbs.ReceiveQueue;
import java.util.Arrays;

/** One worker's receive work requests. Each is reposted as soon as a message consumes it. */
final class ReceiveRing {
  private final EndpointTask task;
  private final ConnectedQp[] qps;
  private final ReceiveQueue.RecvWr[] wrs;
  private final CompletionQueue recvCq;
  private final long expectedBytes;

  ReceiveRing(WorkerQueues queues, WorkRequestBuilder builder) {
    task = builder.task();
    qps = queues.qps().toArray(ConnectedQp[]::new);
    wrs = new ReceiveQueue.RecvWr[qps.length];
    recvCq = queues.initAttr().recvCq();
    expectedBytes = task.workload().messageSizeBytes() + task.workload().headerBytes();
    MemoryRegion mr = builder.connection().local().mr();
    for (int i = 0; i < qps.length; i++) {
      ReceiveQueue target = requireNonNullElse(queues.initAttr().srq(), qps[i].qp.receiveQueue());
      wrs[i] = target.newRecvWr(i, mr, task.sinkOffset(qps[i].slot), expectedBytes);
    }
    for (int depth = 0; depth < queues.initAttr().rxDepth(); depth++) {
      Arrays.stream(wrs).forEach(ReceiveQueue.RecvWr::postRecv);
    }
  }

  /** Returns how many messages arrived. Pass that to {@link #repost} before polling again. */
  int poll() {
    return recvCq.pollOrSleep();
  }

  void repost(int arrived) {
    for (int i = 0; i < arrived; i++) {
      int qpIndex = (int) recvCq.wrId(i);
      if (recvCq.byteLen(i) != expectedBytes) {
        throw wrongLength(recvCq.byteLen(i));
      }
      qps[qpIndex].received++;
      wrs[qpIndex].postRecv();
    }
  }

  private MeasurementException wrongLength(long bytes) {
    return new MeasurementException(
        Cause.PayloadCorrupt,
        "A message of %d bytes arrived where %d were due.".formatted(bytes, expectedBytes),
        Payload.corruptionRemedy(task));
  }
}
