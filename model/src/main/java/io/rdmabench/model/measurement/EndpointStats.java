package io.rdmabench.model.measurement;

import org.jspecify.annotations.Nullable;

/**
 * Statistics of one end during the timed run, which show whether its host limited the result.
 *
 * @param cpuPercent CPU time of the measuring threads; 100 is one core
 * @param warmUp absent on an end that only answers or receives
 * @param longestPauseMicros the longest that a polling thread was kept from running
 * @param pausedMicros how long a thread stood still in all, beyond the work that it had queued
 * @param throttledMicros how long the container's CPU limit throttled it, where that can be read
 * @param heapAllocatedBytes what the measuring threads allocated
 * @param numaNode where threads and host buffers were placed; absent if anywhere
 * @param ackTimeoutMicros how long RC waits before it sends again
 * @param gpu absent on host memory
 */
public record EndpointStats(
    double cpuPercent,
    @Nullable WarmUp warmUp,
    @Nullable Double longestPauseMicros,
    @Nullable Long pausedMicros,
    @Nullable Long throttledMicros,
    long heapAllocatedBytes,
    long registeredBytes,
    @Nullable Integer numaNode,
    @Nullable Double ackTimeoutMicros,
    @Nullable GpuMemory gpu,
    @Nullable Observations observations) {

  /**
   * The untimed run before the timed one.
   *
   * @param steady whether the rate had settled
   * @param maxMessagesInFlight the limit that the warm-up chose, over all queue pairs
   */
  public record WarmUp(long messages, double seconds, boolean steady, long maxMessagesInFlight) {}
}
