package io.rdmabench.analysis.compare;

import io.rdmabench.model.comparison.Change;

/** How much lower a bandwidth may be, and how much higher a latency, as fractions. */
record Tolerance(double bandwidth, double latency) {
  boolean isExceededBy(Change change) {
    return change.speedRatio() < (change.metric().isTime() ? 1 / (1 + latency) : 1 - bandwidth);
  }
}
