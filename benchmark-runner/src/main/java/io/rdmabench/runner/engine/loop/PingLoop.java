package io.rdmabench.runner.engine.loop;

import io.rdmabench.runner.engine.setup.WorkerQueues;

/** The client of a ping-pong: times each message until the server's reply arrives. */
final class PingLoop extends LatencyLoop {
  private final PingPong pingPong;

  PingLoop(WorkerQueues queues, PingPong pingPong) {
    super(queues.qps().size(), 1, queues.sendCq().usesEvents());
    this.pingPong = pingPong;
  }

  @Override
  void start() {
    pingPong.send();
  }

  @Override
  boolean hasFinished() {
    return pingPong.hasArrived();
  }

  @Override
  void afterSample() {
    pingPong.advance();
  }
}
