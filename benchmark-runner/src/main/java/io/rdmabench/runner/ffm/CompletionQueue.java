package io.rdmabench.runner.ffm;

import io.rdmabench.crds.spec.Completion;
import io.rdmabench.runner.ffm.VerbsStructs.CompChannel;
import io.rdmabench.runner.ffm.VerbsStructs.Context;
import io.rdmabench.runner.ffm.VerbsStructs.Wc;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A completion queue and the completions last taken from it. One thread uses it at a time, and
 * nothing here allocates.
 */
public final class CompletionQueue {
  private static final int POLL_BATCH = 32;

  private final long pointer;
  private final long wcArray;
  private final MemorySegment ibvPollCq;
  private final @Nullable Events events;

  CompletionQueue(Scope scope, long context, int entries, Completion completion) {
    long channel = completion == Completion.Event ? Events.openChannel(scope, context) : 0;
    pointer =
        scope.create(
            Verbs.LIBRARY, "ibv_destroy_cq", "ibv_create_cq", context, entries, 0, channel, 0);
    wcArray = scope.allocate((long) POLL_BATCH * Wc.BYTES);
    ibvPollCq = MemorySegment.ofAddress(Context.POLL_CQ.get(context));
    events = channel == 0 ? null : new Events(scope, context, channel);
  }

  /** Takes the completions that are ready, and returns how many. */
  public int poll() {
    int count = Downcalls.critical(ibvPollCq, pointer, POLL_BATCH, wcArray);
    if (count < 0) {
      throw CompletionErrors.pollFailed(count);
    }
    return count;
  }

  /** Like {@link #poll}, but where events were asked for, sleeps briefly for one. */
  public int pollOrSleep() {
    int count = poll();
    return count != 0 || events == null ? count : events.sleep();
  }

  public boolean usesEvents() {
    return events != null;
  }

  /** The id of a completion just taken. A failed completion ends the measurement here. */
  public long wrId(int index) {
    long completion = wcArray + (long) index * Wc.BYTES;
    if (Memory.intAt(Wc.STATUS.addressIn(completion)) != Verbs.IBV_WC_SUCCESS) {
      throw CompletionErrors.explain(
          Wc.STATUS.getInt(completion), Wc.VENDOR_ERR.getInt(completion));
    }
    return Memory.pointerAt(Wc.WR_ID.addressIn(completion));
  }

  /** The length of a message just received. */
  public long byteLen(int index) {
    return Integer.toUnsignedLong(
        Memory.intAt(Wc.BYTE_LEN.addressIn(wcArray + (long) index * Wc.BYTES)));
  }

  /** Looks for a failed completion, which says more than the refused post that follows it. */
  public void throwIfFailed() {
    for (int count = poll(); count > 0; count = poll()) {
      for (int i = 0; i < count; i++) {
        var _ = wrId(i);
      }
    }
  }

  long pointer() {
    return pointer;
  }

  /** Sleeping on a completion channel. */
  private final class Events {
    private final MemorySegment ibvGetCqEvent = Verbs.LIBRARY.symbol("ibv_get_cq_event");
    private final MemorySegment ibvAckCqEvents = Verbs.LIBRARY.symbol("ibv_ack_cq_events");
    private final MemorySegment ibvReqNotifyCq;
    private final Libc.Readiness poller;
    private final long channel;
    private final long unusedResults;
    private boolean armed;

    Events(Scope scope, long context, long channel) {
      this.channel = channel;
      ibvReqNotifyCq = MemorySegment.ofAddress(Context.REQ_NOTIFY_CQ.get(context));
      poller = new Libc.Readiness(scope, CompChannel.FD.getInt(channel));
      unusedResults = scope.allocate(2L * Long.BYTES);
    }

    static long openChannel(Scope scope, long context) {
      return scope.create(
          Verbs.LIBRARY, "ibv_destroy_comp_channel", "ibv_create_comp_channel", context);
    }

    int sleep() {
      if (!armed) {
        int error = Downcalls.critical(ibvReqNotifyCq, pointer, 0, 0);
        if (error != 0) {
          throw Errno.failure("ibv_req_notify_cq", error);
        }
        armed = true;
        // What completed before the queue was armed raises no event.
        int count = poll();
        if (count != 0) {
          return count;
        }
      }
      if (poller.awaitReadable()) {
        if ((int)
                Downcalls.withErrno(
                    ibvGetCqEvent, channel, unusedResults, unusedResults + Long.BYTES, 0, 0, 0)
            != 0) {
          throw Errno.failure("ibv_get_cq_event", Downcalls.errno());
        }
        Downcalls.critical(ibvAckCqEvents, pointer, 1, 0);
        armed = false;
      }
      return poll();
    }
  }
}
