package io.rdmabench.acceptance;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.rdmabench.model.measurement.AllReduce;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.workload.Experiment;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The runners' side of the loads, on the real mlx5 provider. The rates mean nothing. */
@Tag("programs")
class LoadsOnMlx5Test {

  @Test
  void noLinkOfAnAllReduceGetsAheadOfTheDataThatItWaitsFor() {
    List<Measurement> links =
        measure(
            3,
            "{pattern: {type: AllReduce}, tests: [{messageSizes: [15Mi], queuePairs: [2], duration:"
                + " 300ms}]}");

    assertThat(links).hasSize(3);
    // A step is 5 MiB: three messages on each of two queue pairs.
    Map<String, Long> stepsByNode =
        links.stream().collect(toMap(link -> link.client().node(), link -> link.messages() / 6));
    for (Measurement link : links) {
      AllReduce ring = link.allReduce();
      assertThat(link.verified()).isTrue();
      assertThat(link.messageSizeBytes()).isEqualTo(15 << 20);
      assertThat(ring.linkMessageBytes() * 6).isBetween(5L << 20, (5L << 20) + 5);
      assertThat(stepsByNode.get(link.server().node())).isBetween(7L, link.messages() / 6 + 1);
      assertThat(ring.algorithmBandwidthGbps())
          .isCloseTo((15 << 20) * 8e-3 / ring.micros(), withinPercentage(0.01));
      assertThat(ring.busBandwidthGbps())
          .isCloseTo(ring.algorithmBandwidthGbps() * 4 / 3, withinPercentage(0.01));
    }
  }

  @Test
  void aLatencyIsTimedWhileAllFlowsOfItsLoadAre() {
    List<Measurement> all =
        measure(
            4,
            """
            tests:
              - {name: heavy, pattern: {type: AllToAll}, messageSizes: [4Ki], duration: 100ms, rateLimit: 100/s}
              - {name: lat, measure: Latency, operation: Read, duration: 100ms, beside: heavy,
                 pattern: {type: Pairs, pairs: [{client: n0, server: n1}]}}
            """);

    assertThat(all).filteredOn(each -> each.test().equals("heavy") && !each.retest()).hasSize(12);
    Measurement latency =
        all.stream().filter(each -> each.is(Experiment.Kind.UnderLoad)).findAny().orElseThrow();
    assertThat(all)
        .filteredOn(each -> each.is(Experiment.Kind.Load))
        .map(each -> each.client().node() + each.server().node())
        .containsExactlyInAnyOrder("n2n3", "n3n2");
    assertThat(all)
        .filteredOn(each -> each.is(Experiment.Kind.Load))
        .anyMatch(
            load -> load.clientObservations().at().isAfter(latency.clientObservations().at()));
  }

  private static List<Measurement> measure(int nodes, String spec) {
    List<Outcome> outcomes = NodesOnOneCard.run(nodes, spec);
    assertThat(outcomes).allMatch(Measurement.class::isInstance);
    return outcomes.stream().map(Measurement.class::cast).toList();
  }
}
