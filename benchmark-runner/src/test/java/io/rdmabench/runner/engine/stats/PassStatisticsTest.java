package io.rdmabench.runner.engine.stats;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PassStatisticsTest {
  private static final long SECOND = 1_000_000_000;

  @Test
  void threadsThatDidNotOverlapAreNotAddedAsIfTheyHad() {
    CompletionTimeline early = timeline(0, 1000);
    CompletionTimeline late = timeline(SECOND, 1000);

    assertRate(
        List.of(early, late), new EndpointResult.MessageRate(2000, 2, 1000, 1000, 0.1, null));
    assertRate(
        List.of(early, early), new EndpointResult.MessageRate(2000, 1, 2000, 2000, 0.1, null));
  }

  @Test
  void aPauseShowsInTheWorstInterval() {
    CompletionTimeline paused = timeline(0, 1000, 0, 4000);

    assertRate(List.of(paused), new EndpointResult.MessageRate(5000, 3, 0, 4000, 0.1, null));
  }

  @Test
  void aLongPassHasItsWorstMinute() {
    long[] bySecond = LongStream.range(0, 900).map(i -> i >= 330 && i < 390 ? 500 : 1000).toArray();

    assertThat(PassStatistics.messageRate(List.of(timeline(0, bySecond)), 1).worstMinutePerSecond())
        .isEqualTo(500);
  }

  @Test
  void fewMessagesMakeLongerIntervals() {
    assertThat(PassStatistics.messageRate(List.of(timeline(0, 64, 64)), 2).intervalSeconds())
        .isEqualTo(1);
  }

  private static void assertRate(
      List<CompletionTimeline> threads, EndpointResult.MessageRate expected) {
    assertThat(PassStatistics.messageRate(threads, 1))
        .usingRecursiveComparison()
        .withEqualsForType((a, b) -> Math.abs(a - b) < 1e-6, Double.class)
        .isEqualTo(expected);
  }

  private static CompletionTimeline timeline(long startNanos, long... messagesEachSecond) {
    var timeline = new CompletionTimeline();
    timeline.restart(startNanos, 0);
    for (long messages : messagesEachSecond) {
      timeline.add(timeline.endNanos() + SECOND, timeline.messages() + messages);
    }
    return timeline;
  }
}
