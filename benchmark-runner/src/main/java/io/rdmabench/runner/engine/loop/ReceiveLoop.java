package io.rdmabench.runner.engine.loop;

/** The receiver of a stream of sends, or of writes with immediate data. */
final class ReceiveLoop extends ResponderLoop {
  private static final int POLLS_PER_STEP = 16;

  private final ReceiveRing receiveRing;

  ReceiveLoop(ReceiveRing receiveRing) {
    this.receiveRing = receiveRing;
  }

  @Override
  void step() {
    for (int poll = 0; poll < POLLS_PER_STEP; poll++) {
      int arrived = receiveRing.poll();
      receiveRing.repost(arrived);
      completed += arrived;
      // Polling again after so few completions would sleep, or find nothing.
      if (arrived < 2) {
        return;
      }
    }
  }
}
