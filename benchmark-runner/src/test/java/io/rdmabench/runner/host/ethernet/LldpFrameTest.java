package io.rdmabench.runner.host.ethernet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.model.host.PortCable;
import io.rdmabench.runner.host.system.DeviceText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LldpFrameTest {
  private static final String HEADER = "0180c200000e 02000000aa07 88cc";
  private static final String CHASSIS = tlv(1, "04 02000000aa00");
  private static final String PORT = tlv(2, "05" + hex("swp7"));
  private static final String TTL = tlv(3, "0078");
  private static final String WHOLE =
      HEADER
          + CHASSIS
          + PORT
          + TTL
          + tlv(4, hex("to gpu-17"))
          + tlv(5, hex("leaf1"))
          + tlv(7, "009c 0014")
          + tlv(8, "05 01 c0000201 02 00000001 00")
          + tlv(127, "0080c2 0b 0808")
          + tlv(0, "");

  private static String hex(String text) {
    return HexFormat.of().formatHex(text.getBytes(UTF_8));
  }

  private static String tlv(int type, String value) {
    return "%04x".formatted(type << 9 | bytes(value).length) + value;
  }

  private static byte[] bytes(String hex) {
    return HexFormat.of().parseHex(hex.replace(" ", ""));
  }

  private static Advertisement parse(String hex) {
    return LldpFrame.parse(bytes(hex)).orElseThrow().advertisement();
  }

  @Test
  void aSwitchGivesItsNameItsPortAndItsAddress() {
    var leaf = new PortCable.Neighbour("02:00:00:00:aa:00", "leaf1", "swp7", "192.0.2.1");

    assertThat(LldpFrame.parse(bytes(WHOLE)))
        .contains(
            new LldpFrame(
                "02:00:00:00:aa:07",
                new Advertisement(leaf, "swp7", Advertisement.Role.Switch, Duration.ofMinutes(2))));
  }

  @ParameterizedTest
  @CsvSource({
    "03 02000000aa07, swp7, swp7",
    "03 02000000aa07, '', 02:00:00:00:aa:07",
    "04 01c0000207, '', 192.0.2.7",
    "07 457468312f37, to gpu-17, Eth1/7",
    "07 353133, et-0/0/7, et-0/0/7",
    "07 353133, '', 513"
  })
  void aPortIsNamedByItsIdUnlessThatIsNoName(String id, String description, String name) {
    Advertisement heard = parse(HEADER + CHASSIS + tlv(2, id) + TTL + tlv(4, hex(description)));

    assertThat(heard.neighbour().port()).isEqualTo(name);
  }

  @Test
  void onlyEnabledCapabilitiesMakeASwitch() {
    String minimal = HEADER + CHASSIS + PORT + TTL;

    assertThat(parse(minimal).role()).isEqualTo(Advertisement.Role.Unstated);
    assertThat(parse(minimal + tlv(7, "009c 0080")).role()).isEqualTo(Advertisement.Role.Station);
  }

  @Test
  void aNameLosesItsControlCharacters() {
    String name = tlv(5, hex("leaf\u001b[2J\n1\0"));

    assertThat(parse(HEADER + CHASSIS + PORT + TTL + name).neighbour().systemName())
        .isEqualTo("leaf [2J 1");
  }

  @Test
  void aFrameThatIsIncompleteOrMayHaveCrossedABridgeIsIgnored() {
    assertThat(
            List.of(
                HEADER + CHASSIS + PORT,
                HEADER + CHASSIS + PORT + TTL + "0a05 6c65",
                WHOLE.replace("0180c200000e", "0180c2000003")))
        .allSatisfy(frame -> assertThat(LldpFrame.parse(bytes(frame))).isEmpty());
  }

  @Test
  void anyFrameGivesShortPrintableTextOrNothing() {
    var random = new Random(1);
    var neighbours = new ArrayList<PortCable.Neighbour>();
    for (int i = 0; i < 20_000; i++) {
      LldpFrame.parse(i % 2 == 0 ? damaged(random) : madeUp(random))
          .ifPresent(frame -> neighbours.add(frame.advertisement().neighbour()));
    }

    assertThat(neighbours)
        .hasSizeGreaterThan(5_000)
        .flatMap(each -> List.of(each.chassisId(), each.systemName(), each.port()))
        .allMatch(text -> text.matches("\\P{C}{0,%d}".formatted(DeviceText.MAX_CHARACTERS)));
  }

  private static byte[] damaged(Random random) {
    byte[] frame = bytes(WHOLE);
    for (int changes = random.nextInt(4); changes > 0; changes--) {
      frame[random.nextInt(frame.length)] = (byte) random.nextInt();
    }
    return random.nextBoolean() ? frame : Arrays.copyOf(frame, random.nextInt(frame.length));
  }

  private static byte[] madeUp(Random random) {
    var frame = new StringBuilder(HEADER);
    for (int type = 1; type <= 8; type++) {
      byte[] value = new byte[random.nextInt(random.nextBoolean() ? 20 : 512)];
      random.nextBytes(value);
      if (value.length > 0) {
        value[0] = (byte) random.nextInt(20);
      }
      frame.append(tlv(type, HexFormat.of().formatHex(value)));
    }
    return bytes(frame.toString());
  }
}
