package io.rdmabench.analysis.results;

import static java.util.Objects.requireNonNull;

import io.rdmabench.crds.spec.Measure;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Workload;
import org.jspecify.annotations.Nullable;

/**
 * The figures that are judged: those of one measurement, or the sum of an incast.
 *
 * @param link for an incast, from the target to itself
 * @param disturbed whether it met traffic that is not ours
 */
record Sample(
    int workload,
    PortPair link,
    boolean retest,
    boolean disturbed,
    @Nullable Double gbps,
    double messagesPerSecond,
    @Nullable Latency latency) {
  /** The one figure by which it is held against its like: bandwidth, or the median latency. */
  double figure(Workload of) {
    return of.settings().measure() == Measure.Latency
        ? requireNonNull(latency).p50()
        : requireNonNull(gbps);
  }
}
