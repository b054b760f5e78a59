package io.rdmabench.runner.engine;

/** The client of a ping-pong: times each message until the server's answer arrives. */
final class PingLoop extends TimedTurnLoop {
  private final Rally rally;

  PingLoop(Lane lane, Rally rally) {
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
