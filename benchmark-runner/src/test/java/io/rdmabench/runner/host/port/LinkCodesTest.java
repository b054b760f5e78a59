package io.rdmabench.runner.host.port;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LinkCodesTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "4X SDR, InfiniBand, 2, 1, 8",
    "4X QDR, InfiniBand, 2, 4, 32",
    "4X FDR10, InfiniBand, 2, 8, 40",
    "4X FDR, InfiniBand, 2, 16, 54.55",
    "12X EDR, InfiniBand, 8, 32, 300",
    "2X HDR, InfiniBand, 16, 64, 100",
    "4X NDR, InfiniBand, 2, 128, 400",
    "4X XDR, InfiniBand, 2, 256, 800",
    "25 GbE, Ethernet, 1, 32, 25",
    "40 GbE, Ethernet, 2, 4, 40",
    "400 GbE, Ethernet, 4, 64, 400"
  })
  void theRateIsAfterLineCoding(
      String link, Port.LinkLayer layer, int width, int speed, double gbps) {
    assertThat(
            LinkCodes.lanes(width).orElseThrow()
                * LinkCodes.speed(speed).orElseThrow().laneGbps(layer))
        .isCloseTo(gbps, within(0.01));
  }

  @Test
  void anUnknownCodeGivesNothing() {
    assertThat(LinkCodes.lanes(0)).isEmpty();
    assertThat(LinkCodes.speed(512)).isEmpty();
  }

  @Test
  void theCapabilityMasksGiveTheSupportedSpeed() {
    assertThat(LinkCodes.supportedSpeed(0x02590868, 0)).isEmpty();
    assertThat(LinkCodes.supportedSpeed(0x02594868, 0)).contains(PortLink.Speed.FDR);
    assertThat(LinkCodes.supportedSpeed(0xa751e848L, 0x432)).contains(PortLink.Speed.NDR);
  }
}
