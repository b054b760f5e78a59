package io.rdmabench.crds.units;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimesTest {
  @ParameterizedTest
  @CsvSource({
    "800ns, 800",
    "2.5us, 2500",
    "2.5µs, 2500",
    "2.5μs, 2500",
    "1.1 ms, 1100000",
    "2s, 2000000000",
    "1m, 60000000000",
    "1h 30m, 5400000000000"
  })
  void readsEachUnit(String text, long nanos) {
    assertThat(Times.parse(text)).isEqualTo(Duration.ofNanos(nanos));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "2", "s", "-2s", "2,5us", "2S", "1M", "1d", "1m30", "1:30"})
  void refusesATimeWithoutAClearUnit(String text) {
    assertThatThrownBy(() -> Times.parse(text))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll('"' + text + '"', "500ms");
  }

  @Test
  void readsBackWhateverItPrints() {
    var random = new SplittableRandom(3);
    for (int i = 0; i < 10_000; i++) {
      Duration time = Duration.ofMillis(random.nextLong(1L << random.nextInt(1, 31)));
      assertThat(Times.parse(Times.format(time))).isEqualTo(time);
    }
  }
}
