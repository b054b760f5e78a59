package io.rdmabench.runner.engine.loop;

import org.HdrHistogram.Histogram;

/**
 * The base of the latency and batch loops. Each sample starts an operation, polls until it has
 * finished, and records how long it took.
 */
abstract class LatencyLoop extends Loop {
  private final Histogram latencies = newHistogram();
  private final int samplesPerIteration;
  private final int messagesPerSample;
  private final int pollsPerStep;
  private long remainingSamples;
  private long startNanos;
  private boolean waiting;

  /**
   * The least time seen between two readings of the clock with nothing between them. Each sample
   * holds that much too. To take off the usual time would let some samples read too low.
   */
  private long clockNanos = Long.MAX_VALUE;

  LatencyLoop(int samplesPerIteration, int messagesPerSample, boolean usesEvents) {
    this.samplesPerIteration = samplesPerIteration;
    this.messagesPerSample = messagesPerSample;
    // The runner reads the clock between steps, which would lengthen a sample that ends just then.
    // So a step polls many times.
    pollsPerStep = usesEvents ? 1 : 4096;
  }

  abstract void start();

  abstract boolean hasFinished();

  /** Does the bookkeeping after a sample, which is not timed. */
  void afterSample() {}

  @Override
  void begin(long iterations) {
    latencies.reset();
    remainingSamples = iterations * samplesPerIteration;
  }

  @Override
  final void step() {
    if (!waiting && remainingSamples > 0) {
      remainingSamples--;
      waiting = true;
      long beforeNanos = System.nanoTime();
      startNanos = System.nanoTime();
      clockNanos = Math.min(clockNanos, startNanos - beforeNanos);
      start();
    }
    for (int poll = 0; waiting && poll < pollsPerStep; poll++) {
      if (hasFinished()) {
        latencies.recordValue(Math.max(0, System.nanoTime() - startNanos - clockNanos));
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
  final Histogram latencies() {
    return latencies;
  }
}
