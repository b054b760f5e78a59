package io.rdmabench.runner.engine.loop;

import io.rdmabench.runner.engine.check.CheckedInitiator;
import io.rdmabench.runner.engine.check.CheckingReceiver;
import io.rdmabench.runner.engine.limit.SendWindow;

/** The initiator of a bandwidth test that checks every message. */
final class CheckedLoop extends Loop {
  private final CheckedInitiator initiator;
  private final SendWindow window;

  /** The target of its writes or sends. */
  static final class Target extends ResponderLoop {
    final CheckingReceiver receiver;

    Target(CheckingReceiver receiver) {
      this.receiver = receiver;
    }

    @Override
    void step() {
      completed += receiver.step();
    }
  }

  CheckedLoop(CheckedInitiator initiator, long messageSizeBytes) {
    this.initiator = initiator;
    window = new SendWindow(2, initiator.capacity(), messageSizeBytes);
  }

  @Override
  void begin(long iterations) {
    initiator.limitTo(iterations);
  }

  @Override
  void step() {
    completed += initiator.step(window.messages());
  }

  @Override
  void stopPosting() {
    initiator.limitTo(0);
  }

  @Override
  boolean isDone() {
    return initiator.isDone();
  }

  @Override
  boolean awaitsOtherFlows() {
    return initiator.isAnswered();
  }

  @Override
  SendWindow window() {
    return window;
  }
}
