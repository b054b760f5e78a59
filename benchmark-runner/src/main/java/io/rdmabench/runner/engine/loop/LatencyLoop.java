package io.rdmabench.runner.engine.loop;

import org.HdrHistogram.Histogram;

/**
 * Starts something, waits for it to finish and records how long that took: the latency and batch
 * tests.
 */
abstract class LatencyLoop extends Loop {
  private final Histogram times = newHistogram();
  private final int samplesPerIteration;
  private final int messagesPerSample;
  private final int pollsPerStep;
  private long remainingSamples;
  private long startNanos;
  private boolean waiting;

  LatencyLoop(int turnsPerIteration, int messagesPerTurn, boolean sleeps) {
    this.samplesPerIteration = turnsPerIteration;
    this.messagesPerSample = messagesPerTurn;
    // Between steps the driver reads the clock, which would lengthen a turn that ends just then.
    pollsPerStep = sleeps ? 1 : 4096;
  }

  abstract void start();

  abstract boolean hasFinished();

  /** Housekeeping after a turn, which is not timed. */
  void afterSample() {}

  @Override
  void begin(long iterations) {
    times.reset();
    remainingSamples = iterations * samplesPerIteration;
  }

  @Override
  final void step() {
    if (!waiting && remainingSamples > 0) {
      remainingSamples--;
      waiting = true;
      startNanos = System.nanoTime();
      start();
    }
    for (int look = 0; waiting && look < pollsPerStep; look++) {
      if (hasFinished()) {
        times.recordValue(System.nanoTime() - startNanos);
        waiting = false;
        completed += messagesPerSample;
        afterSample();
      }
    }
  }

  @Override
  final void stopPosting() {
    remainingSamples = 0;
  }

  @Override
  final boolean isDone() {
    return !waiting && remainingSamples == 0;
  }

  @Override
  public final Histogram latencies() {
    return times;
  }
}
