package io.rdmabench.runner.engine;

import org.HdrHistogram.Histogram;

/**
 * Starts something, waits for it to finish and records how long that took: the latency and batch
 * tests.
 */
abstract class TimedTurnLoop extends Loop {
  private final Histogram times = newHistogram();
  private final int turnsPerIteration;
  private final int messagesPerTurn;
  private final int looksPerStep;
  private long remainingTurns;
  private long startNanos;
  private boolean waiting;

  TimedTurnLoop(int turnsPerIteration, int messagesPerTurn, boolean sleeps) {
    this.turnsPerIteration = turnsPerIteration;
    this.messagesPerTurn = messagesPerTurn;
    // Between steps the driver reads the clock, which would lengthen a turn that ends just then.
    looksPerStep = sleeps ? 1 : 4096;
  }

  abstract void start();

  abstract boolean hasFinished();

  /** Housekeeping after a turn, which is not timed. */
  void tidy() {}

  @Override
  void begin(long iterations) {
    times.reset();
    remainingTurns = iterations * turnsPerIteration;
  }

  @Override
  final void step() {
    if (!waiting && remainingTurns > 0) {
      remainingTurns--;
      waiting = true;
      startNanos = System.nanoTime();
      start();
    }
    for (int look = 0; waiting && look < looksPerStep; look++) {
      if (hasFinished()) {
        times.recordValue(System.nanoTime() - startNanos);
        waiting = false;
        completed += messagesPerTurn;
        tidy();
      }
    }
  }

  @Override
  final void windDown() {
    remainingTurns = 0;
  }

  @Override
  final boolean isDone() {
    return !waiting && remainingTurns == 0;
  }

  @Override
  final Histogram times() {
    return times;
  }
}
