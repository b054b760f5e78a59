package io.rdmabench.crds.units;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SizesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "65536", "65536B", "64K", "64k", "64Ki", "64KiB", "64KB", "64 KiB", " 64kb ", "0.0625M"
      })
  void aSuffixIsAPowerOfTwoHoweverItIsSpelt(String text) {
    assertThat(Sizes.parseBytes(text)).isEqualTo(65536);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "K",
        "-1",
        "1.5",
        "0.1K",
        "1,024",
        "1e3",
        "0x10",
        "64X",
        "64i",
        "999999999999999999G"
      })
  void refusesWhatIsNoWholeNumberOfBytes(String text) {
    assertThatThrownBy(() -> Sizes.parseBytes(text))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll('"' + text + '"', "64Ki");
  }

  @ParameterizedTest
  @CsvSource({"0, 0 B", "1025, 1025 B", "1536, 1536 B", "65536, 64 KiB", "1099511627776, 1024 GiB"})
  void printsInTheLargestUnitThatLosesNothing(long bytes, String text) {
    assertThat(Sizes.format(bytes)).isEqualTo(text);
  }

  @Test
  void readsBackWhateverItPrints() {
    var random = new SplittableRandom(1);
    for (int i = 0; i < 10_000; i++) {
      long bytes = random.nextLong(1 << 16) << random.nextInt(40);
      assertThat(Sizes.parseBytes(Sizes.format(bytes))).isEqualTo(bytes);
    }
  }

  @Test
  void roundsUpToTheNearestMultiple() {
    var random = new SplittableRandom(2);
    for (int i = 0; i < 10_000; i++) {
      long bytes = random.nextLong(10_000);
      long multiple = random.nextLong(1, 100);
      long rounded = Sizes.roundUp(bytes, multiple);
      assertThat(rounded % multiple).isZero();
      assertThat(rounded).isBetween(bytes, bytes + multiple - 1);
    }
  }
}
