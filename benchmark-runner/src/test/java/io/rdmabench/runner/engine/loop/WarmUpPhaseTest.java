package io.rdmabench.runner.engine.loop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WarmUpPhaseTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "too few slices, 100 100 100 100 100, false",
    "level after a climb, 1 20 100 101 99 100 102 100, true",
    "still climbing, 100 102 104 106 108 110, false",
    "a step up, 30 30 30 100 100 100, false",
    "falling, 100 100 100 90 90 90, false",
    "one disturbed slice, 100 100 100 100 100 20, true"
  })
  void theRateHasSettledWhenTwoMediansAgree(String shape, String rates, boolean settled) {
    assertThat(WarmUpPhase.isSteady(Stream.of(rates.split(" ")).map(Double::valueOf).toList()))
        .isEqualTo(settled);
  }
}
