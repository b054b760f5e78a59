package io.rdmabench.model.results;

import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * The flows into one port in one round. One flow shows only how the port was shared, so their sum
 * is graded. They start together, so the longest sets the duration.
 */
public final class IncastSum {
  private final WorkloadId workload;
  private final Sample firstFlow;
  private final List<PortPair> flows = new ArrayList<>();
  private long messages;
  private double seconds;
  private Sample.Validity validity = Sample.Validity.VALID;

  IncastSum(WorkloadId workload, Sample firstFlow) {
    this.workload = workload;
    this.firstFlow = firstFlow;
  }

  public WorkloadId workload() {
    return workload;
  }

  public List<PortPair> flows() {
    return flows;
  }

  /** The sum, as a sample from the target to itself. It is as valid as its least valid flow. */
  public Sample sample() {
    double perSecond = messages / seconds;
    return new Sample(
        firstFlow.server(),
        firstFlow.server(),
        firstFlow.round(),
        firstFlow.retest(),
        validity,
        Map.of(
            Metric.MessagesPerSecond,
            perSecond,
            Metric.BandwidthGbps,
            perSecond * workload.messageSizeBytes() * 8e-9),
        firstFlow.settings(),
        null);
  }

  public void invalidate() {
    lowerTo(Sample.Validity.INVALID);
  }

  void add(Measurement flow, Sample.Validity ofFlow) {
    flows.add(flow.pair());
    messages += flow.messages();
    seconds = Math.max(seconds, flow.seconds());
    lowerTo(ofFlow);
  }

  private void lowerTo(Sample.Validity other) {
    validity = Collections.max(List.of(validity, other));
  }
}
