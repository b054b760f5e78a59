package io.rdmabench.model.measurement;

/** A distribution of times, in microseconds. */
public record Latency(
    Kind kind, double min, double p50, double mean, double p99, double p999, double max) {
  /** What one sample spans. */
  public enum Kind {
    HalfRoundTrip,
    RoundTrip,
    Batch
  }
}
