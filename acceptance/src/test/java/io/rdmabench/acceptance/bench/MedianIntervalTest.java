package io.rdmabench.acceptance.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MedianIntervalTest {
  @ParameterizedTest
  @CsvSource({"6, 1, 6", "9, 2, 8", "20, 6, 15", "100, 40, 61"})
  void itsEndsAreTheRanksOfTheSignTest(int count, int lowRank, int highRank) {
    assertThat(MedianInterval.of(countDownFrom(count)))
        .contains(new MedianInterval(lowRank, highRank));
  }

  @Test
  void fiveValuesGiveNone() {
    assertThat(MedianInterval.of(countDownFrom(5))).isEmpty();
  }

  private static List<Double> countDownFrom(int count) {
    return IntStream.rangeClosed(1, count).asDoubleStream().boxed().toList().reversed();
  }
}
