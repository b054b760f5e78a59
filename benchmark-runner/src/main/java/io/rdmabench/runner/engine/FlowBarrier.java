package io.rdmabench.runner.engine;

/** Keeps a flow in step with the others that meet at its server's port. */
public interface FlowBarrier {
  /** For a flow that is alone. */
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
   * Runs the preparation once all flows are warm, and returns once all have run theirs. It throws
   * if they cannot all start.
   */
  void awaitStart(Runnable preparation);

  /** Returns once no other flow is being timed, which this one's next warm-up would slow. */
  void awaitEnd();
}
