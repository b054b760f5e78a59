package io.rdmabench.runner.engine;

import io.rdmabench.runner.engine.setup.RingPosition;
import java.util.Optional;

/** Synchronizes the timed pass of a flow with the other flows of its port. */
public interface FlowBarrier {
  /** The barrier of a flow that has its port to itself. */
  FlowBarrier NONE = new FlowBarrier() {};

  /**
   * Runs the preparation once all flows have warmed up, and returns once all have run theirs. It
   * throws if the others have started without this one.
   */
  default void awaitStart(Runnable preparation) {
    preparation.run();
  }

  /** Waits for the other flows' timed passes, which this flow's next warm-up would slow. */
  default void awaitEnd() {}

  /** Present if the flow is a link of an all-reduce, and its port has the other one too. */
  default Optional<RingPosition> ring() {
    return Optional.empty();
  }
}
