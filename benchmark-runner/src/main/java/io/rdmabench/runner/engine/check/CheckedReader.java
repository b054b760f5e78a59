package io.rdmabench.runner.engine.check;

import io.rdmabench.model.workload.CheckedLayout;
import io.rdmabench.runner.engine.setup.WorkRequestBuilder;
import io.rdmabench.runner.engine.setup.WorkerQueues;
import io.rdmabench.runner.ffm.verbs.SendWr;

/** Reads into a ring of slots, and checks each message before its slot is used again. */
final class CheckedReader extends CheckedInitiator {
  private final SinkRings rings;
  private final SendWr[][] bySlot;
  private final int[] arrived;
  private final long remoteAddress;
  private final int rkey;

  CheckedReader(WorkerQueues queues, WorkRequestBuilder builder, SinkRings rings) {
    super(queues, builder.task());
    this.rings = rings;
    remoteAddress = builder.connection().remoteAddress();
    rkey = builder.connection().rkey();
    arrived = new int[qps.length];
    bySlot = new SendWr[qps.length][depth];
    for (int i = 0; i < qps.length; i++) {
      for (int slot = 0; slot < depth; slot++) {
        bySlot[i][slot] = builder.sendWrAt(rings.offsetOf(i, slot));
        bySlot[i][slot].setSignaled();
        bySlot[i][slot].setWrId(i);
      }
    }
  }

  @Override
  public int step(long window) {
    boolean waits = false;
    for (int i = 0; i < qps.length; i++) {
      post(i, window);
      waits |= inFlight[i] > 0;
    }
    int count = waits ? sendCq.pollOrSleep() : 0;
    for (int i = 0; i < count; i++) {
      arrived[(int) sendCq.wrId(i)]++;
    }
    for (int i = 0; i < count; i++) {
      int index = (int) sendCq.wrId(i);
      if (arrived[index] > 0) {
        rings.check(index, arrived[index]);
        inFlight[index] -= arrived[index];
        arrived[index] = 0;
        // The card reads on while the other queue pairs are checked.
        post(index, window);
      }
    }
    return count;
  }

  private void post(int index, long window) {
    int room = room(index, rings.checked(index), window);
    for (long message = posted[index]; message < posted[index] + room; message++) {
      SendWr wr = bySlot[index][(int) (message % depth)];
      wr.setRemote(
          remoteAddress + (long) rings.lineOf(index, message) * CheckedLayout.LINE_BYTES, rkey);
      qps[index].qp.postSend(wr);
    }
    countPosted(index, room);
  }
}
