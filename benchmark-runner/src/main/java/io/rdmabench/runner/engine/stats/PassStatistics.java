package io.rdmabench.runner.engine.stats;

import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.runner.engine.stats.EndpointResult.MessageRate;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Combines what the workers of one endpoint recorded. */
public final class PassStatistics {
  private static final double MIN_INTERVAL_NANOS = 100e6;
  private static final long SECOND_NANOS = 1_000_000_000;
  private static final long MINUTE_NANOS = 60 * SECOND_NANOS;

  /** Completions come in bursts, so an interval must hold far more than is ever in flight. */
  private static final long MIN_MESSAGES_PER_INTERVAL = 32;

  private PassStatistics() {}

  /**
   * Returns the rate of all threads, if there are any. The time runs from the first thread's start
   * to the last one's end, so that threads which did not overlap are never added as if they had.
   */
  public static @Nullable MessageRate messageRate(
      List<CompletionTimeline> threads, int queuePairs) {
    if (threads.isEmpty()) {
      return null;
    }
    long messages = threads.stream().mapToLong(CompletionTimeline::messages).sum();
    long start = threads.stream().mapToLong(CompletionTimeline::startNanos).min().orElseThrow();
    long end = threads.stream().mapToLong(CompletionTimeline::endNanos).max().orElseThrow();
    long nanos = Math.max(1, end - start);
    long maxIntervals = messages / (MIN_MESSAGES_PER_INTERVAL * queuePairs);
    long intervals = Math.max(1, Math.min((long) (nanos / MIN_INTERVAL_NANOS), maxIntervals));
    double intervalSeconds = nanos / 1e9 / intervals;
    var rates = new DoubleSummaryStatistics();
    for (long i = 0; i < intervals; i++) {
      double before = completedAt(threads, start + (long) ((double) nanos * i / intervals));
      double after = completedAt(threads, start + (long) ((double) nanos * (i + 1) / intervals));
      rates.accept((after - before) / intervalSeconds);
    }
    return new MessageRate(
        messages,
        nanos / 1e9,
        rates.getMin(),
        rates.getMax(),
        intervalSeconds,
        intervalSeconds <= 60 ? worstMinutePerSecond(threads, start, end) : null);
  }

  private static @Nullable Double worstMinutePerSecond(
      List<CompletionTimeline> threads, long startNanos, long endNanos) {
    return LongStream.iterate(
            startNanos, from -> from + MINUTE_NANOS < endNanos, from -> from + SECOND_NANOS)
        .mapToObj(
            from -> (completedAt(threads, from + MINUTE_NANOS) - completedAt(threads, from)) / 60)
        .min(Double::compare)
        .orElse(null);
  }

  private static double completedAt(List<CompletionTimeline> threads, long momentNanos) {
    return threads.stream().mapToDouble(thread -> thread.completedAt(momentNanos)).sum();
  }

  public static @Nullable Latency roundTrips(List<Histogram> recorded) {
    if (recorded.isEmpty()) {
      return null;
    }
    Histogram all = new Histogram(recorded.getFirst());
    recorded.forEach(all::add);
    return new Latency(
        Latency.Kind.RoundTrip,
        all.getMinValue() / 1e3,
        all.getValueAtPercentile(50) / 1e3,
        all.getMean() / 1e3,
        all.getValueAtPercentile(99) / 1e3,
        all.getValueAtPercentile(99.9) / 1e3,
        all.getMaxValue() / 1e3);
  }

  public static EndpointStats.@Nullable WarmUp warmUp(List<EndpointStats.WarmUp> threads) {
    return threads.stream()
        .reduce(
            (a, b) ->
                new EndpointStats.WarmUp(
                    a.messages() + b.messages(),
                    Math.max(a.seconds(), b.seconds()),
                    a.steady() && b.steady(),
                    a.maxMessagesInFlight() + b.maxMessagesInFlight()))
        .orElse(null);
  }
}
