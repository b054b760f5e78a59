package io.rdmabench.model.measurement;

import io.rdmabench.model.workload.StepContext;
import org.jspecify.annotations.Nullable;

/**
 * An all-reduce as one link of its ring saw it. The bandwidths are those of nccl-tests, in 10^9
 * bits a second.
 *
 * @param linkMessageBytes the size of the messages that the link carried
 * @param micros how long one all-reduce took. It and what follows are absent in a retest, whose
 *     link ran by itself.
 * @param algorithmBandwidthGbps the buffer's size over that time
 * @param busBandwidthGbps that times 2 (nodes - 1) / nodes, which is what each link carried
 * @param waitedPercent how much of the time the link was idle, until the data of the step before
 *     had come
 */
public record AllReduce(
    int nodes,
    long linkMessageBytes,
    @Nullable Double micros,
    @Nullable Double algorithmBandwidthGbps,
    @Nullable Double busBandwidthGbps,
    @Nullable Double waitedPercent) {

  /** The mean times of one step: from its post to the next one's, and to its last completion. */
  public record StepTimes(double stepMicros, double sendMicros) {}

  public static AllReduce of(
      StepContext.Ring ring, long linkMessageBytes, @Nullable StepTimes times) {
    if (times == null) {
      return new AllReduce(ring.nodes(), linkMessageBytes, null, null, null, null);
    }
    double micros = ring.steps() * times.stepMicros();
    double algorithmGbps = ring.bytes() * 8e-3 / micros;
    return new AllReduce(
        ring.nodes(),
        linkMessageBytes,
        micros,
        algorithmGbps,
        algorithmGbps * ring.steps() / ring.nodes(),
        100 * (1 - times.sendMicros() / times.stepMicros()));
  }
}
