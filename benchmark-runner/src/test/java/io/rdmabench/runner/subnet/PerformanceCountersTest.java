package io.rdmabench.runner.subnet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import io.rdmabench.runner.ffm.umad.Get;
import io.rdmabench.runner.subnet.FakeNode.FakePort;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PerformanceCountersTest {
  private static final Map<String, Long> PLANTED =
      Map.of(
          "symbol_error", 0x8001L,
          "link_error_recovery", 2L,
          "link_downed", 3L,
          "port_rcv_errors", 4L,
          "port_rcv_remote_physical_errors", 5L,
          "port_xmit_discards", 7L,
          "local_link_integrity_errors", 10L,
          "excessive_buffer_overrun_errors", 11L,
          "port_xmit_wait", 13L);

  private final FakeSubnets fabric = FakeSubnets.leafSpine();
  private final FakePort uplink = fabric.port("leaf2", 3);

  @Test
  void eachCounterHasItsSysfsName() {
    uplink
        .counters(Get.Attribute.PORT_COUNTERS)
        .put(4, HexFormat.of().parseHex("800102030004000500060007080900ab0000000c"))
        .putInt(40, 13);

    assertThat(read().events()).isEqualTo(PLANTED);
    assertThat(PLANTED.keySet()).allMatch(name -> Counter.named(name).isPresent());
  }

  @Test
  void theExtendedCountersAreReadWhereTheyHoldTheErrors() {
    uplink.node.hasExtendedErrors = true;
    var extended = uplink.counters(Get.Attribute.PORT_COUNTERS_EXTENDED);
    for (int i = 1; i <= 14; i++) {
      extended.putLong(64 + 8 * i, i == 1 ? 0x8001 : i);
    }
    assertThat(read().events()).isEqualTo(PLANTED);

    extended.putLong(72, 0xffff).putLong(80, -1);
    assertThat(read().events()).containsEntry("symbol_error", 0xffffL);
    assertThat(read().unknown()).containsOnlyKeys("link_error_recovery");
  }

  @Test
  void aCounterAtItsHighestValueIsUnknown() {
    uplink.setSymbolErrors(0xffff);
    uplink.counters(Get.Attribute.PORT_COUNTERS).put(19, (byte) 0xfe).putInt(40, -1);

    assertThat(read().unknown())
        .containsOnlyKeys("symbol_error", "local_link_integrity_errors", "port_xmit_wait")
        .containsValue(Counters.UnknownCause.Saturated);
  }

  @Test
  void theWaitCounterIsLeftOutWhereItIsNotDeclared() {
    uplink.node.hasTransmitWait = false;
    uplink.counters(Get.Attribute.PORT_COUNTERS).putInt(40, 13);

    assertThat(read().events()).isEmpty();
  }

  @Test
  void aRecountGivesOnlyTheNodesWithARiseAndGivesThemWhole() {
    fabric.port("spine1", 1).setSymbolErrors(50);
    fabric.port("spine2", 1).setSymbolErrors(50);
    Surveyed first = Surveyed.of(fabric);
    uplink.setSymbolErrors(7);
    fabric.port("spine2", 1).setSymbolErrors(1);

    Surveyed second = first.recount();

    assertThat(second.obstacle()).isNull();
    assertThat(second.topology().nodes()).map(node -> node.description()).containsExactly("leaf2");
    assertThat(second.port("leaf2", 3).rise().events()).isEqualTo(Map.of("symbol_error", 7L));
    assertThat(second.port("leaf2", 4).rise()).isNull();
    assertThat(second.node("leaf2"))
        .usingRecursiveComparison()
        .ignoringFields("ports.rise")
        .isEqualTo(first.node("leaf2"));
  }

  @Test
  void aLidThatWentToAnotherNodeShowsNoRise() {
    FakePort clean = fabric.port("host2", 1);
    FakePort worn = fabric.port("host3", 1);
    worn.setSymbolErrors(900);
    Surveyed first = Surveyed.of(fabric);
    int lid = clean.lid;
    clean.lid = worn.lid;
    worn.lid = lid;
    List.of(clean, worn).forEach(port -> fabric.byLid.put(port.lid, port));

    assertThat(first.recount().topology().nodes()).isEmpty();
  }

  @Test
  void aRecountSaysIfASwitchNoLongerAnswers() {
    Surveyed first = Surveyed.of(fabric);
    fabric.node("spine1").answersLeft = 0;

    assertThat(first.recount().obstacle()).startsWith("spine1 does not give its counters");
  }

  private Counters read() {
    return Surveyed.of(fabric).port("leaf2", 3).counters();
  }
}
