package io.rdmabench.runner.engine;

/** Synchronizes the timed pass of a flow with the other flows to the same server port. */
public interface FlowBarrier {
  /** The barrier of a flow that has its server's port to itself. */
  FlowBarrier NONE = new FlowBarrier() {};

  /**
   * Runs the preparation once all flows have warmed up, and returns once all have run theirs. It
   * throws if they cannot all start.
   */
  default void awaitStart(Runnable preparation) {
    preparation.run();
  }

  /** Waits for the other flows' timed passes, which this flow's next warm-up would slow. */
  default void awaitEnd() {}
}
