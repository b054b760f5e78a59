package io.rdmabench.analysis.results;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rdmabench.analysis.SampleReports;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.results.Thresholds;
import io.rdmabench.model.workload.PortId;
import java.util.List;
import org.junit.jupiter.api.Test;

class ThresholdListingTest {
  private static final String TEST =
      "tests: [{name: bw, operation: Write, measure: Bandwidth, messageSizes: [1Mi], queuePairs:"
          + " [1, 4]%s}]";

  @Test
  void onlySettingsThatCanFillTheLinkHaveAThresholdByDefault() {
    assertThat(marks("", MadeUp.cluster(2, 1)))
        .extracting(
            Thresholds::queuePairs,
            Thresholds::ceilingGbps,
            Thresholds::minBandwidthGbps,
            Thresholds::source)
        .containsExactly(
            tuple(1, 397.477, null, null), tuple(4, 397.477, 337.855, Thresholds.Source.Ceiling));
  }

  @Test
  void aShareOfTheCeilingFollowsEachRailAndBothDirections() {
    List<Host> hosts =
        MadeUp.names(2).stream()
            .map(
                node ->
                    MadeUp.host(
                        node,
                        MadeUp.infiniBand(0),
                        MadeUp.infiniBand(1).with(port -> port.gigatransfers = 16)))
            .toList();

    assertThat(marks(", bidirectional: true, expect: [{minBandwidth: 50%}]", hosts))
        .filteredOn(mark -> mark.queuePairs() == 4)
        .extracting(Thresholds::rails, Thresholds::ceilingGbps, Thresholds::minBandwidthGbps)
        .containsExactly(
            tuple(List.of("rail0"), 794.954, 397.477), tuple(List.of("rail1"), 460.913, 230.456));
  }

  @Test
  void aPortThatDiffersFromItsRailIsNamed() {
    assertThat(SampleReports.mixedSlots().marks().subList(0, 2))
        .extracting(Thresholds::ceilingGbps, Thresholds::rails, Thresholds::ports)
        .containsExactly(
            tuple(230.456, List.of(), List.of(new PortId("gpu-1", "rail0"))),
            tuple(397.477, List.of("rail0"), List.of()));
  }

  @Test
  void aSoftwareDeviceHasNoCeilingAndKeepsItsExpectation() {
    List<Host> hosts =
        MadeUp.names(2).stream()
            .map(node -> MadeUp.host(node, MadeUp.infiniBand(0).with(port -> port.software = true)))
            .toList();

    assertThat(marks(", expect: [{minBandwidth: 1Gb/s}]", hosts))
        .extracting(Thresholds::ceilingGbps, Thresholds::minBandwidthGbps, Thresholds::source)
        .containsOnly(tuple(null, 1.0, Thresholds.Source.Expectation));
  }

  private static List<Thresholds> marks(String more, List<Host> hosts) {
    return SampleReports.of(TEST.formatted(more), hosts, _ -> Simulation.HEALTHY_GBPS).marks();
  }
}
