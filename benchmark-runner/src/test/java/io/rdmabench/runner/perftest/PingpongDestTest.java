package io.rdmabench.runner.perftest;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.runner.ffm.verbs.QueuePair;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PingpongDestTest {
  private static final String INFINIBAND =
      "001c:0010:00004a:b8de44:8000a1f2:00007f1e5ca65000:00000000\0";
  private static final String ROCE =
      "0000:0080:000011:439582:000002a7:ffff7f1e5ca65000:00:00:00:00:00:00:00:00:00:00:ff:ff:c0:00:02:07:00000000:\0";

  @Test
  void readsAndWritesTheFormWithoutAGid() {
    var dest =
        new PingpongDest(
            0x1c, 16, new QueuePair.QpAddress(0x4a, 0xb8de44), 0x8000a1f2, 0x7f1e5ca65000L, null);

    assertThat(parse(INFINIBAND)).contains(dest);
    assertThat(dest.toBytes())
        .hasSize(PingpongDest.BYTES_WITHOUT_GID)
        .asString()
        .isEqualTo(INFINIBAND);
  }

  @Test
  void readsAndWritesTheFormWithAGid() {
    var dest =
        new PingpongDest(
            0,
            128,
            new QueuePair.QpAddress(0x11, 0x439582),
            0x2a7,
            0xffff7f1e5ca65000L,
            "192.0.2.7");

    assertThat(parse(ROCE)).contains(dest);
    assertThat(dest.toBytes()).hasSize(PingpongDest.BYTES_WITH_GID).asString().isEqualTo(ROCE);
  }

  @ParameterizedTest
  @ValueSource(strings = {INFINIBAND, ROCE})
  void refusesAMessageWithAnyByteOutOfPlace(String message) {
    for (int i = 0; i < message.length(); i++) {
      assertThat(parse(new StringBuilder(message).replace(i, i + 1, "x").toString())).isEmpty();
      assertThat(parse(new StringBuilder(message).deleteCharAt(i).toString())).isEmpty();
    }
  }

  private static Optional<PingpongDest> parse(String message) {
    return PingpongDest.parse(message.getBytes(US_ASCII));
  }
}
