package io.rdmabench.runner.engine;

/** The server of a ping-pong: answers each message at once. */
final class PongLoop extends AnsweringLoop {
  private final Rally rally;
  private final int looksPerStep;

  PongLoop(Lane lane, Rally rally) {
    this.rally = rally;
    looksPerStep = lane.sends().sleeps() ? 1 : 4096;
  }

  @Override
  void step() {
    for (int look = 0; look < looksPerStep; look++) {
      if (rally.hasArrived()) {
        rally.hit();
        rally.nextTurn();
        completed++;
        return;
      }
    }
  }
}
