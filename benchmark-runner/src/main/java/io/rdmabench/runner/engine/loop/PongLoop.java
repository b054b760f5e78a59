package io.rdmabench.runner.engine.loop;

import io.rdmabench.runner.engine.setup.WorkerQueues;

/** The server of a ping-pong: answers each message at once. */
final class PongLoop extends ResponderLoop {
  private final PingPong rally;
  private final int pollsPerStep;

  PongLoop(WorkerQueues lane, PingPong rally) {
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
