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
  private static final int BATCH = 32;

  private final long pointer;
  private final long completions;
  private final MemorySegment pollFunction;
  private final @Nullable Events events;

  CompletionQueue(Scope scope, long context, int entries, Completion completion) {
    long channel = completion == Completion.Event ? Events.openChannel(scope, context) : 0;
    pointer =
        scope.own(
            Verbs.LIBRARY, "ibv_destroy_cq", "ibv_create_cq", context, entries, 0, channel, 0);
    completions = scope.allocate((long) BATCH * Wc.BYTES);
    pollFunction = MemorySegment.ofAddress(Context.POLL_CQ.get(context));
    events = channel == 0 ? null : new Events(scope, context, channel);
  }

  /** Takes the completions that are ready, and returns how many. */
  public int poll() {
    int count = Downcalls.critical(pollFunction, pointer, BATCH, completions);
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

  public boolean sleeps() {
    return events != null;
  }

  /** The id of a completion just taken. A failed completion ends the measurement here. */
  public long idOf(int index) {
    long completion = completions + (long) index * Wc.BYTES;
    if (Memory.intAt(Wc.STATUS.in(completion)) != Verbs.IBV_WC_SUCCESS) {
      throw CompletionErrors.explain(
          Wc.STATUS.getInt(completion), Wc.VENDOR_ERR.getInt(completion));
    }
    return Memory.pointerAt(Wc.WR_ID.in(completion));
  }

  /** The length of a message just received. */
  public long bytesOf(int index) {
    return Integer.toUnsignedLong(
        Memory.intAt(Wc.BYTE_LEN.in(completions + (long) index * Wc.BYTES)));
  }

  /** Looks for a failed completion, which says more than the refused post that follows it. */
  public void throwIfFailed() {
    for (int count = poll(); count > 0; count = poll()) {
      for (int i = 0; i < count; i++) {
        var _ = idOf(i);
      }
    }
  }

  long pointer() {
    return pointer;
  }

  /** Sleeping on a completion channel. */
  private final class Events {
    private final MemorySegment getEvent = Verbs.LIBRARY.symbol("ibv_get_cq_event");
    private final MemorySegment acknowledge = Verbs.LIBRARY.symbol("ibv_ack_cq_events");
    private final MemorySegment arm;
    private final Libc.Readiness readiness;
    private final long channel;
    private final long unusedResults;
    private boolean armed;

    Events(Scope scope, long context, long channel) {
      this.channel = channel;
      arm = MemorySegment.ofAddress(Context.REQ_NOTIFY_CQ.get(context));
      readiness = new Libc.Readiness(scope, CompChannel.FD.getInt(channel));
      unusedResults = scope.allocate(2L * Long.BYTES);
    }

    static long openChannel(Scope scope, long context) {
      return scope.own(
          Verbs.LIBRARY, "ibv_destroy_comp_channel", "ibv_create_comp_channel", context);
    }

    int sleep() {
      if (!armed) {
        int error = Downcalls.critical(arm, pointer, 0, 0);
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
      if (readiness.awaitBriefly()) {
        if ((int)
                Downcalls.ordinary(
                    getEvent, channel, unusedResults, unusedResults + Long.BYTES, 0, 0, 0)
            != 0) {
          throw Errno.failure("ibv_get_cq_event", Downcalls.errno());
        }
        Downcalls.critical(acknowledge, pointer, 1, 0);
        armed = false;
      }
      return poll();
    }
  }
}
