package io.rdmabench.runner.engine.loop;

import io.rdmabench.runner.engine.setup.WorkerQueues;

/** The server of a ping-pong: replies to each message at once. */
final class PongLoop extends ResponderLoop {
  private final PingPong pingPong;
  private final int pollsPerStep;

  PongLoop(WorkerQueues queues, PingPong pingPong) {
    this.pingPong = pingPong;
    pollsPerStep = queues.sendCq().usesEvents() ? 1 : 4096;
  }

  @Override
  void step() {
    for (int poll = 0; poll < pollsPerStep; poll++) {
      if (pingPong.hasArrived()) {
        pingPong.send();
        pingPong.advance();
        completed++;
        return;
      }
    }
  }
}
