package io.rdmabench.runner.engine.loop;

import io.rdmabench.runner.engine.setup.RingPosition;
import org.jspecify.annotations.Nullable;

/** The receiver of a stream of sends, or of writes with immediate data. */
final class ReceiveLoop extends ResponderLoop {
  private static final int POLLS_PER_STEP = 16;

  private final ReceiveRing receiveRing;

  private @Nullable RingPosition position;

  ReceiveLoop(ReceiveRing receiveRing) {
    this.receiveRing = receiveRing;
  }

  /** From now on it tells the next link of an all-reduce what has arrived. */
  void join(RingPosition place) {
    position = place;
  }

  @Override
  void step() {
    for (int poll = 0; poll < POLLS_PER_STEP; poll++) {
      int arrived = receiveRing.poll();
      receiveRing.repost(arrived);
      completed += arrived;
      if (position != null && arrived > 0) {
        position.setArrivedMessages(completed);
      }
      // Polling again after so few completions would sleep, or find nothing.
      if (arrived < 2) {
        return;
      }
    }
  }
}
