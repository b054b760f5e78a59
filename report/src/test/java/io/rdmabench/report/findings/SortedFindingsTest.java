package io.rdmabench.report.findings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rdmabench.analysis.SampleReports;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.model.results.Report;
import io.rdmabench.report.Rendered;
import io.rdmabench.report.view.ReportView;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortedFindingsTest {
  @Test
  void aLinkAtHalfItsRateIsOneEntryThatSaysEachThingOnce() {
    var hosts = new ArrayList<>(SampleReports.hosts(6, 1));
    hosts.set(2, MadeUp.host("gpu-3", MadeUp.infiniBand(0).with(port -> port.rateGbps = 200)));
    Report report =
        SampleReports.of(
            "tests: [{messageSizes: [1Mi], queuePairs: [4], expect: [{minBandwidth: 300Gb/s}]}]",
            hosts,
            flow -> flow.touches("gpu-3") ? 190 : 385);

    assertThat(sorted(report).parts())
        .singleElement()
        .satisfies(
            part -> {
              assertThat(part.name()).isEqualTo("gpu-3/mlx5_0");
              assertThat(part.reasons()).isEqualTo("LinkRateLow, SlowPort, BelowExpectation");
              assertThat(part.evidence())
                  .extracting(FaultyPart.Evidence::reason)
                  .containsExactly("SlowPort", "BelowExpectation");
              assertThat(part.causes())
                  .singleElement()
                  .asString()
                  .startsWith("gpu-3/mlx5_0 has trained at 200 Gb/s");
            });
    assertThat(Rendered.text(report)).containsOnlyOnce("has trained at");
  }

  @Test
  void aMissedExpectationThatNoFaultyPortExplainsKeepsItsOwnEntry() {
    Report report =
        SampleReports.of(
            "tests: [{name: bw, messageSizes: [1Mi], queuePairs: [4], expect: [{minBandwidth:"
                + " 395Gb/s}]}]",
            SampleReports.hosts(6, 1),
            flow -> flow.touches("gpu-3") ? 190 : 385);

    assertThat(sorted(report).parts())
        .extracting(FaultyPart::name)
        .containsExactly("gpu-3/mlx5_0", "the test bw");
    assertThat(Rendered.text(report))
        .endsWith(
            "Suspects: gpu-3/mlx5_0 (SlowPort).\n"
                + "Failed, with no suspect: the test bw (BelowExpectation).");
  }

  @Test
  void aWarningJoinsTheEntryOfItsOwnPortOnlyAndNoFindingIsLost() {
    Report report = SampleReports.failure(41, PatternSpec.Type.Ring);
    SortedFindings sorted = sorted(report);

    assertThat(sorted.parts())
        .extracting(FaultyPart::name, FaultyPart::reasons)
        .containsExactly(
            tuple("gpu-40/mlx5_5", "Unreachable"),
            tuple("gpu-17/mlx5_3", "SlowPort, PcieLinkDowngraded"));
    assertThat(
            Stream.concat(
                    sorted.parts().stream().map(FaultyPart::findings),
                    sorted.others().stream().map(FindingGroup::findings))
                .flatMap(List::stream))
        .containsExactlyInAnyOrderElementsOf(report.findings());
  }

  @Test
  void aNodeThatIsSlowOnAllItsPortsIsOneEntry() {
    var hosts = new ArrayList<>(SampleReports.hosts(6, 2));
    MadeUp.PortDraft[] cards = MadeUp.cards(2);
    Stream.of(cards).forEach(card -> card.rateGbps = 200);
    hosts.set(2, MadeUp.host("gpu-3", cards));
    Report report = SampleReports.of("{}", hosts, flow -> flow.touches("gpu-3") ? 190 : 385);

    assertThat(sorted(report).parts())
        .extracting(FaultyPart::name, FaultyPart::reasons)
        .containsExactly(tuple("gpu-3", "SlowNode, LinkRateLow"));
  }

  @Test
  void theMapPutsOnlyTheFaultyPortsAtFault() {
    var view = new ReportView(SampleReports.failure(41, PatternSpec.Type.Ring));
    var ports = new PortStates(view, SortedFindings.of(view).parts());

    assertThat(
            ports.nodes().stream()
                .flatMap(node -> ports.rails().stream().map(rail -> ports.of(node, rail))))
        .hasSize(41 * 8)
        .filteredOn(port -> port.state() != PortStates.State.Good)
        .containsExactly(
            new PortStates.PortState(PortStates.State.Faulty, "gpu-17/mlx5_3", 1),
            new PortStates.PortState(PortStates.State.Faulty, "gpu-40/mlx5_5", 0));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4, 16, 300})
  void aHealthyRunFitsOneScreen(int nodes) {
    for (int rails : List.of(1, 8)) {
      Report report = SampleReports.of("{}", SampleReports.hosts(nodes, rails), _ -> 385);

      assertThat(Rendered.text(report).lines())
          .hasSizeLessThan(24)
          .last()
          .asString()
          .startsWith("Passed: ");
      assertThat(Rendered.text(report)).contains("write-bw", "read-bw", "write-lat", "385");
    }
  }

  private static SortedFindings sorted(Report report) {
    return SortedFindings.of(new ReportView(report));
  }
}
