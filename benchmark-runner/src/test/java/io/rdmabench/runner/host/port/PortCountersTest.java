package io.rdmabench.runner.host.port;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.model.host.Counters;
import io.rdmabench.runner.host.system.FakeSysfs;
import io.rdmabench.runner.host.system.SystemFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PortCountersTest {
  private static final String PORT = "sys/class/infiniband/mlx5_0/ports/1/";

  @TempDir Path root;

  private Counters read(String... files) throws IOException {
    var tree = new FakeSysfs(root);
    for (String file : files) {
      tree.with(PORT + file.split("=")[0], file.split("=")[1]);
    }
    return new PortCounters(tree.files(), "mlx5_0", 1).read().orElseThrow();
  }

  @Test
  void dataCountersCountFourBytesAtAnyWidth() throws IOException {
    Counters before =
        read("rate=100 Gb/sec (2X HDR)", "counters/port_xmit_data=5", "counters/port_rcv_data=7");
    assertThat(read("counters/port_xmit_data=1005").since(before).bytes())
        .isEqualTo(new Counters.Traffic(4000, 0));
  }

  @Test
  void aFull32BitDataCounterGivesWayToTheWideOne() throws IOException {
    assertThat(
            read(
                    "counters/port_xmit_data=4294967295",
                    "counters/port_rcv_data=7",
                    "counters/link_downed=0")
                .bytes())
        .isNull();
    assertThat(
            read("counters_ext/port_xmit_data_64=5000000000", "counters_ext/port_rcv_data_64=7")
                .bytes()
                .sent())
        .isEqualTo(20_000_000_000L);
  }

  @Test
  void onlyIncreasesCountAndSaturatedOrResetCountersAreUnknown() throws IOException {
    Counters before =
        read(
            "counters/link_downed=12",
            "counters/symbol_error=65000",
            "counters/local_link_integrity_errors=15",
            "hw_counters/packet_seq_err=9",
            "hw_counters/out_of_sequence=3");
    Counters rise =
        read(
                "counters/symbol_error=65535",
                "hw_counters/packet_seq_err=2",
                "hw_counters/out_of_sequence=5")
            .since(before);
    assertThat(rise.events()).isEqualTo(Map.of("symbol_error", 535L, "out_of_sequence", 2L));
    assertThat(rise.unknown())
        .isEqualTo(
            Map.of(
                "symbol_error",
                Counters.UnknownCause.Saturated,
                "local_link_integrity_errors",
                Counters.UnknownCause.Saturated,
                "packet_seq_err",
                Counters.UnknownCause.Reset));
  }

  @Test
  void ionicCountsBytesUnderNamesOfItsOwn() throws IOException {
    assertThat(
            read("hw_counters/tx_rdma_ucast_bytes=5", "hw_counters/rx_rdma_ucast_bytes=7").bytes())
        .isEqualTo(new Counters.Traffic(5, 7));
  }

  @Test
  void aFlapBetweenMeasurementsIsSeenOnceAndOneBeforeTheRunNever() throws IOException {
    SystemFiles files = new SystemFiles(root);
    Supplier<Map<String, Long>> measurement =
        () -> new CounterTracker(files, "mlx5_0", 1).deltas().orElseThrow().events();
    read("counters/link_downed=0", "counters/symbol_error=0");
    var _ = CounterTracker.beginRun(files, "mlx5_0", 1);
    read("counters/link_downed=1", "counters/symbol_error=9");
    assertThat(measurement.get()).isEqualTo(Map.of("link_downed", 1L));
    assertThat(measurement.get()).isEmpty();
    read("counters/link_downed=3");
    assertThat(measurement.get()).isEqualTo(Map.of("link_downed", 2L));
    read("counters/link_downed=12");
    var _ = CounterTracker.beginRun(files, "mlx5_0", 1);
    assertThat(measurement.get()).isEmpty();
  }

  @Test
  void aFlapDuringManyFlowsIsReportedByOneOfThem() throws IOException {
    read("counters/link_downed=4");
    List<CounterTracker> flows = Stream.generate(this::newTracker).limit(30).toList();
    read("counters/link_downed=5");

    assertThat(flows.parallelStream().map(PortCountersTest::events))
        .filteredOn(events -> !events.isEmpty())
        .containsExactly(Map.of("link_downed", 1L));
  }

  @Test
  void aFlapOutlastsALostReportAndAnUnreadableCounter() throws IOException {
    read("counters/link_downed=0");
    CounterTracker lost = newTracker();
    read("counters/link_downed=1");
    assertThat(events(lost)).isNotEmpty();
    lost.keepFlapsForNext();
    read("counters/link_downed=N/A (no PMA)");
    assertThat(events(newTracker())).isEmpty();
    read("counters/link_downed=2");

    assertThat(events(newTracker())).isEqualTo(Map.of("link_downed", 2L));
  }

  @Test
  void countersThatSaturateDuringAMeasurementAreUnknownFromThenOn() throws IOException {
    read("counters/link_downed=254", "counters/symbol_error=65000");
    CounterTracker during = newTracker();
    read("counters/link_downed=255", "counters/symbol_error=65535");

    for (CounterTracker tracker : List.of(during, newTracker())) {
      assertThat(tracker.deltas().orElseThrow().unknown())
          .containsEntry("link_downed", Counters.UnknownCause.Saturated)
          .containsEntry("symbol_error", Counters.UnknownCause.Saturated);
    }
  }

  @Test
  void aBondFlapsWhenAnyOfItsMembersDoes() throws IOException {
    var tree = new FakeSysfs(root).with("sys/class/net/bond0/carrier_down_count", "1");
    for (String member : List.of("eth0", "eth1")) {
      tree.link("sys/class/net/bond0/lower_" + member, "sys/class/net/" + member)
          .with("sys/class/net/" + member + "/carrier_down_count", "1");
    }
    Counters before = read("link_layer=Ethernet", "gid_attrs/ndevs/0=bond0");
    tree.with("sys/class/net/eth1/carrier_down_count", "2");
    assertThat(read().since(before).events()).isEqualTo(Map.of("carrier_down_count", 1L));
  }

  @Test
  void aPortWithNoCountersHasNoneAndNotZeros() {
    assertThat(new PortCounters(new SystemFiles(root), "mlx5_0", 1).read()).isEmpty();
  }

  private CounterTracker newTracker() {
    return new CounterTracker(new SystemFiles(root), "mlx5_0", 1);
  }

  private static Map<String, Long> events(CounterTracker tracker) {
    return tracker.deltas().orElseThrow().events();
  }
}
