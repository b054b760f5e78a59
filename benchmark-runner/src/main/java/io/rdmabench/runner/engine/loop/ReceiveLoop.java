package io.rdmabench.runner.engine.loop;

/** Takes a stream of sends, or of writes with immediate data. */
final class ReceiveLoop extends ResponderLoop {
  private static final int POLLS_PER_STEP = 16;

  private final ReceiveRing inbox;

  ReceiveLoop(ReceiveRing inbox) {
    this.inbox = inbox;
  }

  @Override
  void step() {
    for (int pass = 0; pass < POLLS_PER_STEP; pass++) {
      int arrived = inbox.poll();
      inbox.repost(arrived);
      completed += arrived;
      // Looking again after a short batch would sleep, or find nothing.
      if (arrived < 2) {
        return;
      }
    }
  }
}
