package io.rdmabench.runner.ffm.umad;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class GetTest {
  private static final HexFormat HEX = HexFormat.of();

  @ParameterizedTest
  @EnumSource
  void noArgumentChangesTheMethod(Get.Attribute attribute) {
    byte[] mad = new Get(attribute, -1, List.of(255, 255), -1).encode(-1);

    assertThat(mad[3]).isEqualTo((byte) 1);
  }

  @Test
  void aQueryForCountersNamesItsPortAndSelectsNoneToClear() {
    byte[] mad = Get.ofLid(Get.Attribute.PORT_COUNTERS, 200, 9).encode(7);

    assertThat(HEX.formatHex(mad, 0, 24))
        .isEqualTo("010401010000000000000000000000070012000000000000");
    assertThat(HEX.formatHex(mad, 64, 256)).matches("00c80+");
  }

  @Test
  void aDirectedRouteHasItsPathAndNoKey() {
    byte[] mad = Get.directed(Get.Attribute.PORT_INFO, 6, List.of(1, 130)).encode(7);

    assertThat(HEX.formatHex(mad, 0, 24))
        .isEqualTo("018101010000000200000000000000070015000000000006");
    assertThat(HEX.formatHex(mad, 24, 128)).matches("0{16}ffffffff0+");
    assertThat(HEX.formatHex(mad, 128, 256)).matches("0001820+");
  }
}
