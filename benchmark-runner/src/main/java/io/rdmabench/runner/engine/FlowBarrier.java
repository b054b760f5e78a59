package io.rdmabench.runner.engine;

/** Synchronizes the timed pass of a flow with the other flows to the same server port. */
public interface FlowBarrier {
  /** The barrier of a flow that has its server's port to itself. */
  FlowBarrier NONE =
      new FlowBarrier() {
        @Override
        public void awaitStart(Runnable preparation) {
          preparation.run();
        }

        @Override
        public void awaitEnd() {}
      };

  /**
   * Runs the preparation once all flows have warmed up, and returns once all have run theirs. It
   * throws if they cannot all start.
   */
  void awaitStart(Runnable preparation);

  /** Waits for the other flows' timed passes, which this flow's next warm-up would slow. */
  void awaitEnd();
}
