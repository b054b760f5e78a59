package io.rdmabench.model.workload;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.rdmabench.crds.spec.Completion;
import io.rdmabench.crds.spec.Connection;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.Transport;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a workload runs. In an assignment, an absent {@code inlineBytes}, {@code outstandingReads} or
 * {@code connection} is chosen to suit the two cards. A measurement holds the effective values.
 *
 * @param allReduce whether the message size is that of a buffer, which goes round a ring in steps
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
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean verifyEveryMessage,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean allReduce,
    MemorySpec memory,
    @Nullable Integer numaNode) {

  public static final Duration DEFAULT_DURATION = Duration.ofSeconds(2);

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

  /** Whether we set the MTU and the flow labels. Otherwise the kernel does, or UD has one path. */
  public boolean choosesPaths() {
    return connection != Connection.RdmaCm && transport.connected() && transport != Transport.TCP;
  }

  /**
   * For an experiment that needs more memory than its test, for which no huge pages were requested.
   * It runs for a time, since a count of iterations may suit only the test's own size, and it
   * streams freely, so that it can fill the link.
   */
  Settings enlarged(boolean bothWays) {
    return new Settings(
        operation,
        measure,
        transport,
        connection,
        requireNonNullElse(durationMillis, DEFAULT_DURATION.toMillis()),
        null,
        threads,
        txDepth,
        postList,
        signalEvery,
        inlineBytes,
        outstandingReads,
        batchSize,
        bothWays,
        sharedReceiveQueue,
        completion,
        rateLimitPerSecond,
        verify,
        false,
        false,
        new MemorySpec(memory.type(), null, memory.gpu(), memory.registration()),
        numaNode);
  }

  /** For a link of a ring, on which each queue pair sends so many messages in a step. */
  Settings inStepsOf(int messages) {
    return new Settings(
        operation,
        measure,
        transport,
        connection,
        durationMillis,
        iterations,
        threads,
        messages,
        1,
        messages,
        inlineBytes,
        outstandingReads,
        batchSize,
        bidirectional,
        sharedReceiveQueue,
        completion,
        rateLimitPerSecond,
        verify,
        verifyEveryMessage,
        allReduce,
        memory,
        numaNode);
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
        verifyEveryMessage,
        allReduce,
        memory,
        numaNode);
  }

  /**
   * Whether the target of the messages takes each from a receive queue, with threads of its own.
   */
  public boolean targetReceives() {
    return operation.consumesReceive() || (verifyEveryMessage && operation == Operation.Write);
  }
}
