package io.rdmabench.runner.ffm.verbs;

import io.rdmabench.crds.spec.Completion;
import io.rdmabench.runner.ffm.Downcalls;
import io.rdmabench.runner.ffm.Errno;
import io.rdmabench.runner.ffm.Libc;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvCompChannel;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvContext;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvWc;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * An {@code ibv_cq}, with the work completions of the last poll. One thread uses it at a time, and
 * polling allocates nothing.
 */
public final class CompletionQueue {
  private static final int POLL_BATCH = 64;

  private final long pointer;
  private final long wcArray;
  private final MemorySegment ibvPollCq;
  private final boolean isOfFirstProvider;
  private final @Nullable CompletionChannel events;

  CompletionQueue(NativeScope scope, long context, int entries, Completion completion) {
    long channel =
        completion == Completion.Event ? CompletionChannel.openChannel(scope, context) : 0;
    pointer =
        scope.create(
            Verbs.LIBRARY, "ibv_destroy_cq", "ibv_create_cq", context, entries, 0, channel, 0);
    wcArray = scope.allocate((long) POLL_BATCH * IbvWc.BYTES);
    ibvPollCq = MemorySegment.ofAddress(IbvContext.POLL_CQ.get(context));
    isOfFirstProvider = FirstProvider.serves(context);
    events = channel == 0 ? null : new CompletionChannel(scope, context, channel);
  }

  /** Calls {@code ibv_poll_cq}, and returns the number of completions. */
  public int poll() {
    int count =
        isOfFirstProvider
            ? Downcalls.critical(FirstProvider.Functions.POLL_CQ, pointer, POLL_BATCH, wcArray)
            : Downcalls.critical(ibvPollCq, pointer, POLL_BATCH, wcArray);
    if (count < 0) {
      throw CompletionErrors.pollFailed(count);
    }
    return count;
  }

  /** Like {@link #poll}, but with a completion channel it sleeps briefly if the queue is empty. */
  public int pollOrSleep() {
    int count = poll();
    return count != 0 || events == null ? count : events.sleep();
  }

  public boolean usesEvents() {
    return events != null;
  }

  /** Returns the wr_id of a completion of the last poll, or throws if its status is an error. */
  public long wrId(int index) {
    long completion = wcArray + (long) index * IbvWc.BYTES;
    if (NativeMemory.intAt(IbvWc.STATUS.addressIn(completion)) != Verbs.IBV_WC_SUCCESS) {
      throw CompletionErrors.explain(
          IbvWc.STATUS.getInt(completion), IbvWc.VENDOR_ERR.getInt(completion));
    }
    return NativeMemory.pointerAt(IbvWc.WR_ID.addressIn(completion));
  }

  /** Returns the byte_len of a receive completion of the last poll. */
  public long byteLen(int index) {
    return Integer.toUnsignedLong(
        NativeMemory.intAt(IbvWc.BYTE_LEN.addressIn(wcArray + (long) index * IbvWc.BYTES)));
  }

  /** Drains the queue and throws on a failed completion, the real cause of a rejected post. */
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

  /** An {@code ibv_comp_channel}, for sleeping until a completion arrives (perftest's --events). */
  private final class CompletionChannel {
    private final MemorySegment ibvGetCqEvent = Verbs.LIBRARY.symbol("ibv_get_cq_event");
    private final MemorySegment ibvAckCqEvents = Verbs.LIBRARY.symbol("ibv_ack_cq_events");
    private final MemorySegment ibvReqNotifyCq;
    private final Libc.Poller poller;
    private final long channel;
    private final long unusedResults;
    private boolean armed;

    CompletionChannel(NativeScope scope, long context, long channel) {
      this.channel = channel;
      ibvReqNotifyCq = MemorySegment.ofAddress(IbvContext.REQ_NOTIFY_CQ.get(context));
      poller = new Libc.Poller(scope, IbvCompChannel.FD.getInt(channel));
      unusedResults = scope.allocate(2L * Long.BYTES);
    }

    static long openChannel(NativeScope scope, long context) {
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
