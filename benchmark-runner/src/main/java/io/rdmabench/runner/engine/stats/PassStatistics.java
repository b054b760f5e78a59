package io.rdmabench.runner.engine.stats;

import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.runner.engine.loop.Loop;
import io.rdmabench.runner.engine.loop.LoopRunner;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Adds up the threads' timed laps. */
public final class PassStatistics {
  private static final double MIN_INTERVAL_NANOS = 100e6;

  /**
   * Completions come in bunches, so an interval must hold many more messages than are ever in
   * flight on the wire.
   */
  private static final long MIN_MESSAGES_PER_INTERVAL = 32;

  private PassStatistics() {}

  /**
   * From the first thread's start to the last one's end, so that threads which did not overlap are
   * never added as if they had.
   */
  public static EndpointResult.@Nullable MessageRate messageRateOfRunners(
      List<LoopRunner> runners, int queuePairs) {
    return runners.isEmpty()
        ? null
        : messageRate(runners.stream().map(driver -> driver.timeline).toList(), queuePairs);
  }

  static EndpointResult.MessageRate messageRate(List<CompletionTimeline> threads, int queuePairs) {
    long messages = threads.stream().mapToLong(CompletionTimeline::messages).sum();
    long start = threads.stream().mapToLong(CompletionTimeline::startNanos).min().orElseThrow();
    long nanos =
        Math.max(
            1,
            threads.stream().mapToLong(CompletionTimeline::endNanos).max().orElseThrow() - start);
    long intervals =
        Math.max(
            1,
            Math.min(
                (long) (nanos / MIN_INTERVAL_NANOS),
                messages / (MIN_MESSAGES_PER_INTERVAL * queuePairs)));
    double intervalSeconds = nanos / 1e9 / intervals;
    double[] completed =
        LongStream.rangeClosed(0, intervals)
            .mapToDouble(
                i ->
                    threads.stream()
                        .mapToDouble(thread -> thread.completedAt(start + nanos * i / intervals))
                        .sum())
            .toArray();
    var rates =
        IntStream.range(1, completed.length)
            .mapToDouble(i -> (completed[i] - completed[i - 1]) / intervalSeconds)
            .summaryStatistics();
    return new EndpointResult.MessageRate(
        messages, nanos / 1e9, rates.getMin(), rates.getMax(), intervalSeconds);
  }

  public static @Nullable Latency roundTrips(List<LoopRunner> runners) {
    List<Histogram> recorded =
        runners.stream().flatMap(driver -> Stream.ofNullable(driver.loop.latencies())).toList();
    if (recorded.isEmpty()) {
      return null;
    }
    Histogram all = Loop.newHistogram();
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
