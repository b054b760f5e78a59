package io.rdmabench.crds.units;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RateTest {
  @ParameterizedTest
  @CsvSource({
    "360Gb/s, 360",
    "360 Gbps, 360",
    "45GB/s, 360",
    "1.6Tb/s, 1600",
    "500Mbit/s, 0.5",
    "1000MB/s, 8",
    "1000MiB/s, 8.388608",
    "1GiB/s, 8.589934592"
  })
  void tellsBitsFromBytesAndTensFromTwos(String text, double gbps) {
    Rate rate = Rate.parseBandwidth(text);
    assertThat(rate).isInstanceOf(Rate.Gbps.class);
    assertThat(rate.value()).isCloseTo(gbps, within(1e-9));
  }

  @Test
  void aPercentageIsAShareOfTheCeiling() {
    assertThat(Rate.parseBandwidth("92.5%")).isEqualTo(new Rate.PercentOfCeiling(92.5));
    assertThatThrownBy(() -> Rate.parseBandwidth("101%"))
        .hasMessageContainingAll("101%", "100% or less");
  }

  @ParameterizedTest
  @ValueSource(strings = {"400", "400G", "400gb/s", "400GBPS", "400Gb"})
  void anUnclearUnitIsRefusedWithBothReadings(String text) {
    assertThatThrownBy(() -> Rate.parseBandwidth(text))
        .hasMessageContainingAll('"' + text + '"', "400Gb/s (bits)", "400GB/s (bytes)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "0Gb/s", "0%", "-1Gb/s", "92,5Gb/s", "1.2.3Gb/s", "NaN", "fast"})
  void refusesAMarkThatIsNoNumberOrCouldNeverBeMissed(String text) {
    assertThatThrownBy(() -> Rate.parseBandwidth(text))
        .hasMessageContainingAll('"' + text + '"', "above zero");
  }

  @ParameterizedTest
  @CsvSource({"50000, 50000", "50k/s, 50000", "2.5M/s, 2500000", "2.5Mpps, 2500000"})
  void messageRatesCountInPowersOfTen(String text, double perSecond) {
    assertThat(Rate.parseMessageRate(text).value()).isEqualTo(perSecond);
  }

  @Test
  void aPrintedFigureServesAsAMarkToFourDigits() {
    var random = new SplittableRandom(4);
    for (int i = 0; i < 10_000; i++) {
      double value = Math.pow(10, random.nextDouble(-3, 9));
      assertThat(Rate.parseBandwidth(Figures.gbps(value)).value())
          .isCloseTo(value, withinPercentage(0.05));
      assertThat(Rate.parseMessageRate(Figures.messageRate(value)).value())
          .isCloseTo(value, withinPercentage(0.05));
    }
  }
}
