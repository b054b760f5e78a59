package io.rdmabench.model.workload;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.Transport;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import java.time.Duration;

/** A test at one message size and queue-pair count. Each measurement is of one workload. */
public record Workload(String test, long messageSizeBytes, int queuePairs, Settings settings) {
  /**
   * The space that a UD receive reserves for the global routing header (GRH), before the payload.
   */
  private static final int DATAGRAM_HEADER_BYTES = 40;

  public static final long HUGE_PAGE_BYTES = 2 * Sizes.MIB;

  /** The warm-up ends after this long even if the rate has not settled. */
  public static final Duration WARM_UP_LIMIT = Duration.ofSeconds(1);

  private static final long LARGE_MESSAGE_BYTES = 64 * Sizes.KIB;

  /** More than 800 Gb/s keeps in flight over a 10 µs round trip. */
  private static final long MIN_BYTES_IN_FLIGHT = Sizes.MIB;

  /** The data of an all-reduce is not summed, so its messages can reuse a buffer of this size. */
  private static final long MAX_RING_MESSAGE_BYTES = Sizes.MIB;

  private static final long MIN_TOTAL_BYTES = 256 * Sizes.MIB;
  private static final long QUEUE_ENTRY_BYTES = 256;
  private static final long CACHE_LINE_BYTES = 64;
  private static final long PAGE_BYTES = 4 * Sizes.KIB;

  // Timeouts allow for a link as slow as this.
  private static final double SLOWEST_BYTES_PER_SECOND = 1e6;
  private static final double SLOWEST_MESSAGES_PER_SECOND = 50;
  private static final Duration MAX_TRANSFER = Duration.ofMinutes(2);
  private static final Duration MAX_TIMING = Duration.ofHours(1);

  /**
   * What a link of an all-reduce sends. A step moves one node's part of the buffer, which the queue
   * pairs share out and cut into messages.
   */
  public Workload onLinkOf(StepContext.Ring ring) {
    long bytesPerQueuePair = Math.ceilDiv(ring.bytes(), (long) ring.nodes() * queuePairs);
    int messages = (int) Math.ceilDiv(bytesPerQueuePair, MAX_RING_MESSAGE_BYTES);
    return new Workload(
        test, Math.ceilDiv(bytesPerQueuePair, messages), queuePairs, settings.inStepsOf(messages));
  }

  /** Whether its settings keep enough in flight, for long enough, to fill any link. */
  public boolean canFillLink() {
    long bytesPerRound = messageSizeBytes * queuePairs;
    int depth =
        Math.min(
            settings.txDepth(), requireNonNullElse(settings.outstandingReads(), Integer.MAX_VALUE));
    return streamsLargeMessages()
        && queuePairs > 1
        && bytesPerRound * depth >= MIN_BYTES_IN_FLIGHT
        && (settings.iterations() == null
            || (double) bytesPerRound * settings.iterations() >= MIN_TOTAL_BYTES);
  }

  /** Whether it sends messages that cost the CPU little, as fast as they go. TCP copies them. */
  public boolean streamsLargeMessages() {
    return settings.transport().isRdma()
        && !settings.verifyEveryMessage()
        && settings.measure() == Measure.Bandwidth
        && !settings.allReduce()
        && settings.rateLimitPerSecond() == null
        && messageSizeBytes >= LARGE_MESSAGE_BYTES;
  }

  /** How many regions the buffer has: one for each queue pair, or for each transfer of a batch. */
  public int slots() {
    return requireNonNullElse(settings.batchSize(), queuePairs);
  }

  public int headerBytes() {
    return settings.transport().connected() ? 0 : DATAGRAM_HEADER_BYTES;
  }

  public long slotBytes() {
    long bytes =
        settings.allReduce()
            ? Math.min(messageSizeBytes, MAX_RING_MESSAGE_BYTES)
            : messageSizeBytes;
    return Sizes.roundUp(bytes + headerBytes(), CACHE_LINE_BYTES);
  }

  /** The memory that each end registers. */
  public long bufferBytes() {
    long bytes =
        settings.verifyEveryMessage()
            ? new CheckedLayout(this).bytes()
            : slots() * slotBytes() * (settings.flowsBothWays() ? 2 : 1);
    return Sizes.roundUp(bytes, settings.memory().usesHugePages() ? HUGE_PAGE_BYTES : PAGE_BYTES);
  }

  /** An estimate of the memory that the queues of each end pin, besides the buffer. */
  public long queueBytes() {
    return QUEUE_ENTRY_BYTES * queuePairs * settings.txDepth();
  }

  /** How long the data in flight may take on a very slow link, before a completion is overdue. */
  public Duration transferAllowance() {
    double seconds =
        (double) messageSizeBytes
            * slots()
            * (settings.batchSize() == null ? settings.signalEvery() : 1)
            / SLOWEST_BYTES_PER_SECOND;
    return atMost(seconds, MAX_TRANSFER);
  }

  /** The timeout of a measurement, not counting the time to connect. */
  public Duration timeLimit() {
    return timingLimit().plus(WARM_UP_LIMIT).plus(transferAllowance().multipliedBy(3));
  }

  /** Names the workload in a message, such as {@code write-bw (64 KiB, 8 queue pairs)}. */
  public String label() {
    return label(test, messageSizeBytes, queuePairs, settings.transport());
  }

  /** For a workload whose transport is not known. */
  public static String label(String test, long messageSizeBytes, int queuePairs) {
    return label(test, messageSizeBytes, queuePairs, Transport.RC);
  }

  public static String label(String test, long bytes, int queuePairs, Transport transport) {
    return "%s (%s, %s)"
        .formatted(test, Sizes.format(bytes), Figures.count(queuePairs, transport.streamNoun()));
  }

  private Duration timingLimit() {
    if (settings.durationMillis() != null) {
      return Duration.ofMillis(settings.durationMillis());
    }
    double messages = (double) requireNonNull(settings.iterations()) * slots();
    double perSecond =
        Math.min(SLOWEST_MESSAGES_PER_SECOND, SLOWEST_BYTES_PER_SECOND / messageSizeBytes);
    return atMost(
        messages
            / Math.min(perSecond, requireNonNullElse(settings.rateLimitPerSecond(), perSecond)),
        MAX_TIMING);
  }

  private static Duration atMost(double seconds, Duration limit) {
    return Duration.ofMillis((long) Math.min(seconds * 1e3, (double) limit.toMillis()));
  }
}
