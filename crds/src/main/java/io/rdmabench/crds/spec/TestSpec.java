package io.rdmabench.crds.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.rdmabench.crds.units.QuantityDeserializer;
import io.rdmabench.crds.units.Sizes;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One operation, measured at each of its sizes and queue-pair counts. */
@ValidationRule(
    value = "!(has(self.messageSizes) && has(self.sweep))",
    message = "give messageSizes or sweep, not both")
@ValidationRule(
    value = "!(has(self.duration) && has(self.iterations))",
    message = "give duration or iterations, not both")
public record TestSpec(
    @JsonPropertyDescription(
            "Names the test in results: lower-case letters, digits and hyphens. Default: from the"
                + " operation and measure, such as write-bw.")
        @Pattern(StringFormat.SHORT_NAME_PATTERN) @Size(max = StringFormat.MAX_SHORT_NAME_LENGTH) @Nullable String name,
    @JsonPropertyDescription(
            "The verb that the client posts. FetchAdd and CompareSwap work on 8 bytes. Default:"
                + " Write.")
        @Nullable Operation operation,
    @JsonPropertyDescription(
            "Bandwidth keeps the send queues full. Latency times one message at a time: half the"
                + " round trip for writes and sends, all of it for reads and atomics. Batch posts"
                + " batchSize transfers, waits for all and times the whole. Default: Bandwidth.")
        @Nullable Measure measure,
    @JsonPropertyDescription(
            "RC is reliable. UC (writes and sends) and UD (sends up to the MTU) may lose messages,"
                + " so bandwidth is counted where they arrive. TCP uses sockets on the port's IP"
                + " address, one for each of queuePairs. Default: RC.")
        @Nullable Transport transport,
    @JsonPropertyDescription(
            "Direct exchanges queue pair numbers over TCP. RdmaCm connects through librdmacm, and"
                + " needs an IP address on the port. Default: RdmaCm on iWARP, else Direct.")
        @Nullable Connection connection,
    @JsonPropertyDescription("A pattern for this test alone. Default: the benchmark's.")
        @Nullable PatternSpec pattern,
    @JsonPropertyDescription(
            "Message sizes from 1 byte to 1Gi, such as 4096, 64Ki or 4Mi; K, M and G are powers of"
                + " two. Default: 64Ki; 2 for latency, 8 for atomics, 1Ki for UD. In an AllReduce"
                + " it is the size of the whole buffer, and 1Gi.")
        @Size(min = 1, max = 64) @JsonDeserialize(contentUsing = QuantityDeserializer.class)
        @Nullable List<IntOrString> messageSizes,
    @JsonPropertyDescription("Sizes that double, in place of messageSizes.") @Nullable Sweep sweep,
    @JsonPropertyDescription(
            "Counts of queue pairs, each from 1 to 4096. Default: one for each thread; 4 in an"
                + " AllReduce.")
        @Size(min = 1, max = 16) @Nullable List<Integer> queuePairs,
    @JsonPropertyDescription(
            "How long to time each size and queue-pair count, from 10ms to 1h. Default: 2s.")
        @ValidationRule(value = CelRules.HAS_TIME_UNIT, message = CelRules.TIME_UNITS)
        @Nullable IntOrString duration,
    @JsonPropertyDescription(
            "Messages to time on each queue pair (for Batch, batches), in place of duration.")
        @Min(1) @Max(MAX_ITERATIONS) @Nullable Integer iterations,
    @JsonPropertyDescription(
            "Repeats the test's rounds for this long in all, from 10s to 24h, and keeps a timeline"
                + " of each port. With pattern AllToAll no port is idle. Default: each round runs"
                + " once.")
        @ValidationRule(value = CelRules.HAS_TIME_UNIT, message = CelRules.TIME_UNITS)
        @Nullable IntOrString burnIn,
    @JsonPropertyDescription(
            "For measure Latency, the name of a bandwidth test. Each pair is measured again while"
                + " other nodes run that test, and the two tails are compared.")
        @Pattern(StringFormat.SHORT_NAME_PATTERN) @Size(max = StringFormat.MAX_SHORT_NAME_LENGTH) @Nullable String beside,
    @JsonPropertyDescription(
            "Threads that share out the queue pairs; each fills a core while it polls. Default: 1.")
        @Min(1) @Max(MAX_THREADS) @Nullable Integer threads,
    @JsonPropertyDescription(
            "The most messages outstanding on one queue pair. On a slow link fewer are, so that the"
                + " test ends on time. Default: 128.")
        @Min(1) @Max(MAX_DEPTH) @Nullable Integer txDepth,
    @JsonPropertyDescription("Messages posted in one call. Default: 1.") @Min(1) @Max(1024) @Nullable Integer postList,
    @JsonPropertyDescription(
            "Asks for a completion for one message in this many (perftest's --cq-mod); a multiple"
                + " or a divisor of postList. Default: one for each post list, or for each quarter"
                + " of txDepth when single messages of 8Ki or less are posted.")
        @Min(1) @Max(MAX_DEPTH) @Nullable Integer signalEvery,
    @JsonPropertyDescription(
            "Writes and sends of up to this many bytes are copied into the work request. Default:"
                + " 220 for latency where the card allows it, else 0.")
        @Min(0) @Max(4096) @Nullable Integer inlineBytes,
    @JsonPropertyDescription(
            "Reads or atomics that one queue pair may have on the wire. Default: the most that both"
                + " cards allow.")
        @Min(1) @Max(255) @Nullable Integer outstandingReads,
    @JsonPropertyDescription(
            "Transfers in a batch, spread over the queue pairs, each with a buffer of its own."
                + " Default: 128.")
        @Min(1) @Max(MAX_DEPTH) @Nullable Integer batchSize,
    @JsonPropertyDescription(
            "Both ends post at once. The result gives each direction and their sum. Default:"
                + " false.")
        @Nullable Boolean bidirectional,
    @JsonPropertyDescription(
            "The queue pairs of a thread receive through one shared queue. Default: false.")
        @Nullable Boolean sharedReceiveQueue,
    @JsonPropertyDescription(
            "Poll spins on the completion queue. Event sleeps until an interrupt, which costs less"
                + " CPU and more latency. Default: Poll.")
        @Nullable Completion completion,
    @JsonPropertyDescription(
            "Offers this load, such as 100Gb/s or 50k/s (messages), at fixed intervals. Latency is"
                + " then the round trip from the moment when a message should have been posted."
                + " Default: no limit.")
        @Size(max = 32) @Nullable String rateLimit,
    @JsonPropertyDescription(
            "Checks, after the timing, that the last message on each queue pair arrived intact."
                + " Default: true.")
        @Nullable Boolean verify,
    @JsonPropertyDescription(
            "Checks each message as it arrives. The CPU may then be the limit, and not the link."
                + " Default: false.")
        @Nullable Boolean verifyEveryMessage,
    @JsonPropertyDescription("Where the buffers live. Default: host memory.")
        @Nullable MemorySpec memory,
    @JsonPropertyDescription(
            "The NUMA node for threads and host buffers. Default: the card's, if the runner may use"
                + " its CPUs.")
        @Min(0) @Max(1023) @Nullable Integer numaNode,
    @JsonPropertyDescription("Thresholds. An entry that matches no measurement is refused.")
        @Size(max = 64) @Nullable List<ExpectationSpec> expect) {

  public static final int MAX_QUEUE_PAIRS = 4096;
  public static final int MAX_THREADS = 64;
  public static final int MAX_DEPTH = 32768;
  public static final int MAX_ITERATIONS = 1_000_000_000;
  public static final long MAX_MESSAGE_BYTES = Sizes.GIB;
  public static final Duration MAX_DURATION = Duration.ofHours(1);

  /** A burn-in of the largest cluster has few passes, and so needs longer measurements. */
  public static final Duration MAX_BURN_IN_MEASUREMENT = Duration.ofHours(2);

  public static final Duration MAX_BURN_IN = Duration.ofHours(24);

  /** A range of message sizes that double. */
  public record Sweep(
      @JsonPropertyDescription("The first size, such as 2.")
          @Required
          @JsonDeserialize(using = QuantityDeserializer.class)
          IntOrString from,
      @JsonPropertyDescription(
              "The last size, such as 8Mi. It is measured even if doubling would pass it by.")
          @Required
          @JsonDeserialize(using = QuantityDeserializer.class)
          IntOrString to) {}
}
