package io.rdmabench.analysis.results;

import io.rdmabench.model.measurement.Measurement;

/** The flows of an incast together. They start at once, so the longest sets the time. */
public record FlowSum(long messages, double seconds) {
  public static FlowSum of(Measurement flow) {
    return new FlowSum(flow.messages(), flow.seconds());
  }

  public FlowSum plus(FlowSum more) {
    return new FlowSum(messages + more.messages, Math.max(seconds, more.seconds));
  }

  public double messagesPerSecond() {
    return messages / seconds;
  }

  public double gbps(long messageSizeBytes) {
    return messagesPerSecond() * messageSizeBytes * 8e-9;
  }
}
