package io.rdmabench.runner.ffm.verbs;

import static java.util.Objects.requireNonNull;

import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvContext;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The data path of the first provider that was used, which on most hosts is the only one. Unless a
 * function is a constant, the JVM checks it before each call.
 */
record FirstProvider(long postSend, long pollCq) {
  private static final AtomicReference<@Nullable FirstProvider> FIRST = new AtomicReference<>();

  /** Use these only for a context that {@link #serves} has accepted. */
  static final class Functions {
    private static final FirstProvider PROVIDER = requireNonNull(FIRST.get());
    static final MemorySegment POST_SEND = MemorySegment.ofAddress(PROVIDER.postSend);
    static final MemorySegment POLL_CQ = MemorySegment.ofAddress(PROVIDER.pollCq);

    private Functions() {}
  }

  static boolean serves(long context) {
    var own = new FirstProvider(IbvContext.POST_SEND.get(context), IbvContext.POLL_CQ.get(context));
    FIRST.compareAndSet(null, own);
    return own.equals(Functions.PROVIDER);
  }
}
