package io.rdmabench.runner.engine.limit;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.units.Sizes;
import org.junit.jupiter.api.Test;

class SendWindowTest {
  private static final long SECOND = 1_000_000_000;

  private final SendWindow window = new SendWindow(2, 1024, 64 * Sizes.KIB);

  @Test
  void itStartsNarrowWithinItsFloorAndItsCapacity() {
    assertThat(window.messages()).isEqualTo(4);
    assertThat(new SendWindow(2, 1024, Sizes.GIB).messages()).isEqualTo(2);
    assertThat(new SendWindow(2, 128, 64).messages()).isEqualTo(128);
  }

  @Test
  void itGrowsToATenthOfASecondOfTrafficAndNeverShrinks() {
    window.observe(500, SECOND);
    assertThat(window.messages()).isEqualTo(50);

    window.observe(500, 10 * SECOND);
    assertThat(window.messages()).isEqualTo(50);

    window.observe(1_000_000, SECOND);
    assertThat(window.messages()).isEqualTo(1024);
  }

  @Test
  void aBurstIsNotTakenForTheLinksRate() {
    window.observe(2, 1000);

    assertThat(window.messages()).isEqualTo(20);
  }
}
