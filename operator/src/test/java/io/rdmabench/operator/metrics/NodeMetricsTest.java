package io.rdmabench.operator.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.model.results.NodeSummary;
import io.rdmabench.model.results.NodeSummary.NodeVerdict;
import io.rdmabench.model.results.NodeSummary.PortResult;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.operator.store.RunSummary;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class NodeMetricsTest {
  @Test
  void aFailedPortHasNoBandwidthAndASeriesThatSaysSo() {
    var node =
        new NodeSummary(
            "n1",
            NodeVerdict.Failed,
            List.of(),
            List.of(
                new PortResult("rail0", "bw", 0.0, null, true),
                new PortResult("rail1", "bw", 8.0, null, false)));
    var summary =
        new RunSummary(List.of(Chunk.of(node)), Map.of("n1", node.verdict()), Set.of(), Map.of());
    var gauges = new Gauges();

    new NodeMetrics(gauges).add(Map.of(), Map.of("fabric", summary));

    assertThat(gauges.families())
        .filteredOn(family -> family.name.startsWith("rdmabench_port_"))
        .flatExtracting(family -> family.samples)
        .extracting(sample -> sample.name + sample.labelValues + " " + sample.value)
        .containsExactly(
            "rdmabench_port_bandwidth_bytes_per_second[fabric, Once, n1, rail0, bw] 0.0",
            "rdmabench_port_bandwidth_bytes_per_second[fabric, Once, n1, rail1, bw] 1.0E9",
            "rdmabench_port_failed[fabric, Once, n1, rail0, bw] 1.0");
  }
}
