package io.rdmabench.runner.engine;

/** The server of a ping-pong: answers each message at once. */
final class PongLoop extends AnsweringLoop {
  private final Rally rally;
  private final int pollsPerStep;

  PongLoop(Lane lane, Rally rally) {
    this.rally = rally;
    pollsPerStep = lane.sendCq().usesEvents() ? 1 : 4096;
  }

  @Override
  void step() {
    for (int look = 0; look < pollsPerStep; look++) {
      if (rally.hasArrived()) {
        rally.send();
        rally.advance();
        completed++;
        return;
      }
    }
  }
}
