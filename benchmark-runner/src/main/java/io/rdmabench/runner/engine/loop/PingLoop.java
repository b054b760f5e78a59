package io.rdmabench.runner.engine.loop;

import io.rdmabench.runner.engine.setup.WorkerQueues;

/** The client of a ping-pong: times each message until the server's answer arrives. */
final class PingLoop extends LatencyLoop {
  private final PingPong rally;

  PingLoop(WorkerQueues lane, PingPong rally) {
    super(lane.qps().size(), 1, lane.sendCq().usesEvents());
    this.rally = rally;
  }

  @Override
  void start() {
    rally.send();
  }

  @Override
  boolean hasFinished() {
    return rally.hasArrived();
  }

  @Override
  void afterSample() {
    rally.advance();
  }
}
