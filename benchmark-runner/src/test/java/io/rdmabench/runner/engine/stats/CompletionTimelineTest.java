package io.rdmabench.runner.engine.stats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CompletionTimelineTest {
  private static final long MILLISECOND = 1_000_000;

  private final CompletionTimeline timeline = new CompletionTimeline();

  @Test
  void countsAreInterpolatedBetweenPointsAndConstantOutsideThePass() {
    timeline.restart(1000, 0);
    timeline.add(2000, 10);
    timeline.add(4000, 50);

    assertThat(LongStream.of(0, 1000, 1500, 2000, 3500, 9000).mapToDouble(timeline::completedAt))
        .containsExactly(0.0, 0.0, 5.0, 10.0, 40.0, 50.0);
  }

  @Test
  void aLongPassKeepsItsEndsAndItsShape() {
    timeline.restart(0, 0);
    // One message a millisecond for five minutes, and then three.
    for (long millis = 1; millis < 600_000; millis++) {
      if (timeline.isPointDue(millis * MILLISECOND)) {
        timeline.add(millis * MILLISECOND, millis + 2 * Math.max(0, millis - 300_000));
      }
    }
    timeline.add(600_000 * MILLISECOND, 1_200_000);

    assertThat(timeline.startNanos()).isZero();
    assertThat(timeline.endNanos()).isEqualTo(600_000 * MILLISECOND);
    assertThat(timeline.completedAt(299_000 * MILLISECOND)).isCloseTo(299_000, within(1.0));
    assertThat(timeline.completedAt(301_000 * MILLISECOND)).isCloseTo(303_000, within(1.0));
  }
}
