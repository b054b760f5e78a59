package io.rdmabench.model.workload;

import io.rdmabench.crds.spec.Completion;
import io.rdmabench.crds.spec.Connection;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.Transport;
import org.jspecify.annotations.Nullable;

/**
 * How a workload runs. In an assignment, an absent {@code inlineBytes}, {@code outstandingReads} or
 * {@code connection} is chosen to suit the two cards. A measurement holds the effective values.
 *
 * @param iterations messages for each queue pair, or batches; in place of {@code durationMillis}
 */
public record Settings(
    Operation operation,
    Measure measure,
    Transport transport,
    @Nullable Connection connection,
    @Nullable Long durationMillis,
    @Nullable Integer iterations,
    int threads,
    int txDepth,
    int postList,
    int signalEvery,
    @Nullable Integer inlineBytes,
    @Nullable Integer outstandingReads,
    @Nullable Integer batchSize,
    boolean bidirectional,
    boolean sharedReceiveQueue,
    Completion completion,
    @Nullable Double rateLimitPerSecond,
    boolean verify,
    MemorySpec memory,
    @Nullable Integer numaNode) {

  /** Whether the server answers each message with one of its own. */
  public boolean pingPongs() {
    return measure == Measure.Latency && !operation.fetches() && rateLimitPerSecond == null;
  }

  /** How many directions a bandwidth or a message rate is the sum of. */
  public int summedDirections() {
    return bidirectional ? 2 : 1;
  }

  /** Whether payload flows from both ends. */
  public boolean flowsBothWays() {
    return bidirectional || pingPongs();
  }

  public Settings withEffectiveValues(
      Connection connection, int inlineBytes, int outstandingReads) {
    return new Settings(
        operation,
        measure,
        transport,
        connection,
        durationMillis,
        iterations,
        threads,
        txDepth,
        postList,
        signalEvery,
        inlineBytes,
        operation.fetches() ? outstandingReads : null,
        batchSize,
        bidirectional,
        sharedReceiveQueue,
        completion,
        rateLimitPerSecond,
        verify,
        memory,
        numaNode);
  }
}
