package io.rdmabench.runner.ffm.verbs;

import io.rdmabench.runner.ffm.Downcalls;
import io.rdmabench.runner.ffm.NativeMemory;
import io.rdmabench.runner.ffm.NativeScope;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvParentDomainInitAttr;
import io.rdmabench.runner.ffm.verbs.VerbsStructs.IbvTdInitAttr;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * An {@code ibv_td}: the promise that one thread at a time posts to a set of queue pairs. The
 * provider then takes no lock for a post, and mlx5 gives them a doorbell register of their own.
 *
 * @param parentDomain the {@code ibv_pd} with which such queue pairs are created
 */
public record ThreadDomain(long parentDomain) {
  /** Returns none if the provider has no thread domains, or the card has no register left. */
  static Optional<ThreadDomain> allocate(NativeScope scope, long context, long pd) {
    long td =
        call(
            context,
            VerbsStructs.ALLOC_TD_BEFORE_CONTEXT_BYTES,
            context,
            scope.allocate(IbvTdInitAttr.BYTES));
    if (td == 0) {
      return Optional.empty();
    }
    scope.onClose(() -> call(context, VerbsStructs.DEALLOC_TD_BEFORE_CONTEXT_BYTES, td, 0));
    long attr = scope.allocate(IbvParentDomainInitAttr.BYTES);
    IbvParentDomainInitAttr.PD.set(attr, pd);
    IbvParentDomainInitAttr.TD.set(attr, td);
    long parent =
        call(context, VerbsStructs.ALLOC_PARENT_DOMAIN_BEFORE_CONTEXT_BYTES, context, attr);
    if (parent == 0) {
      return Optional.empty();
    }
    scope.onClose(() -> Verbs.LIBRARY.call("ibv_dealloc_pd", parent));
    return Optional.of(new ThreadDomain(parent));
  }

  /** Calls a member of {@code verbs_context}, or returns 0 if the provider has none. */
  private static long call(long context, int beforeContextBytes, long first, long second) {
    long function = NativeMemory.pointerAt(context - beforeContextBytes);
    return function == 0
        ? 0
        : Downcalls.withErrno(MemorySegment.ofAddress(function), first, second, 0, 0, 0, 0);
  }
}
