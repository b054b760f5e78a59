package io.rdmabench.model.finding;

import io.rdmabench.crds.spec.Completion;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.model.workload.Settings;

/** A kind of slow or failed measurement, which an issue on a host may cause. */
enum Symptom {
  ANY,
  /** Any symptom, in a test of GPU memory. */
  ANY_ON_GPU,
  FAILED_TRANSFER,
  /** Low bandwidth or high latency. */
  SLOWNESS,
  SLOWNESS_ON_GPU,
  LOW_BANDWIDTH,
  /** A bandwidth below an {@code expect}. It suits a cause that the ceiling already allows for. */
  MISSED_BANDWIDTH_EXPECTATION,
  /** High latency in a test that waits for completion events, and does not poll. */
  HIGH_EVENT_LATENCY;

  /** Whether a finding with this reason, in a test with these settings, shows this symptom. */
  boolean includes(Reason reason, Settings test) {
    boolean slow = reason.impact.reported() == SLOWNESS;
    boolean latency = test.measure() == Measure.Latency;
    return switch (this) {
      case ANY -> true;
      case ANY_ON_GPU -> test.memory().usesGpu();
      case FAILED_TRANSFER, SLOWNESS -> reason.impact.reported() == this;
      case SLOWNESS_ON_GPU -> slow && test.memory().usesGpu();
      case LOW_BANDWIDTH -> slow && !latency;
      case MISSED_BANDWIDTH_EXPECTATION -> reason == Reason.BelowExpectation && !latency;
      case HIGH_EVENT_LATENCY -> slow && latency && test.completion() == Completion.Event;
    };
  }
}
