package io.rdmabench.crds.spec;

/** What a test times. */
public enum Measure {
  Bandwidth,
  Latency,
  Batch
}
