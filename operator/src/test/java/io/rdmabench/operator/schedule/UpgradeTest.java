package io.rdmabench.operator.schedule;

import static io.rdmabench.operator.schedule.ManualSchedule.ONE_TEST;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.store.Benchmarks;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.operator.ManualCluster;
import io.rdmabench.operator.ManualNode;
import io.rdmabench.operator.ManualRun;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/**
 * A schedule goes on from what release 0.1.0 stored, which had no verdicts or baselines of nodes.
 */
class UpgradeTest {
  private final ManualCluster cluster = new ManualCluster();

  @Test
  void theVerdictsComeFromTheRunsThatItKept() {
    for (String name : List.of("gpu-1", "gpu-2", "gpu-3")) {
      cluster
          .client
          .resource(
              new NodeBuilder()
                  .withNewMetadata()
                  .withName(name)
                  .and()
                  .withNewSpec()
                  .withUnschedulable(false)
                  .and()
                  .withNewStatus()
                  .withPhase("Running")
                  .and()
                  .build())
          .create();
    }
    ManualSchedule nightly =
        ManualSchedule.of(cluster, "schedule: '@daily'", "nodes: {names: [gpu-1, gpu-2, gpu-3]}");
    String stored = ManualSchedule.read("acceptance/src/test/baselines/0.1.0/stored-run.yaml");
    RdmaBenchmark run = Json.MAPPER.convertValue(itemsIn(stored).get(0), RdmaBenchmark.class);
    String oldUid = run.getMetadata().getUid();
    run.addOwnerReference(Benchmarks.asOwner(nightly.resource()));
    String uid = cluster.client.resource(run).create().getMetadata().getUid();
    itemsIn(stored.replace(oldUid, uid))
        .valueStream()
        .skip(1)
        .forEach(
            item ->
                cluster.client.resource(Json.MAPPER.convertValue(item, ConfigMap.class)).create());

    assertThat(nightly.scrape().series("node_verdict", "node", "verdict"))
        .containsExactly("gpu-1 Unknown", "gpu-2 Unknown", "gpu-3 Failed");
    assertThat(nightly.scrape().series("node_fault", "benchmark", "node", "device", "reason"))
        .containsExactly("nightly gpu-3 mlx5_0 SlowPort");
    assertThat(nightly.scrape().series("port_bandwidth_bytes_per_second", "node")).hasSize(3);
    assertThat(nightly.status().failedNodes()).as("its peers are no suspects").isOne();
  }

  @Test
  void theBaselinesComeFromThoseRunsAndAPendingCheckIsKept() {
    List<ManualNode> nodes = cluster.join(5);
    ManualSchedule nightly =
        ManualSchedule.of(
            cluster,
            "schedule: '@daily', onNodeChange: {delaySeconds: 0}",
            ONE_TEST + ", baseline: {lastPassed: true}, tolerance: {bandwidth: 4%}");
    ManualRun earlier = nightly.nextTimedRun();
    earlier.reaches(Phase.Passed);
    cluster.tick();
    cluster.stopOperator();
    cluster
        .client
        .configMaps()
        .inNamespace(ManualCluster.NAMESPACE)
        .withLabel("rdmabench.io/schedule", ManualSchedule.NAME)
        .delete();
    storeOldRecords(nightly, "n5");
    cluster.startOperator();

    assertThat(nightly.nextRun().reaches(Phase.Passed).nodes()).startsWith("n5").hasSize(5);
    cluster.tick();
    cluster.startOperator();
    assertThat(nightly.status().uncheckedNodes()).isZero();
    nodes.getFirst().share = 0.93;
    ManualRun later = nightly.nextTimedRun();
    later.reaches(Phase.Failed);
    assertThat(later.finding(Reason.BelowBaseline).message()).contains(earlier.name());
  }

  /** All nodes were in one ConfigMap, with these fields. */
  private void storeOldRecords(ManualSchedule schedule, String unchecked) {
    String pending =
        "true, \"changedAt\": \"%1$s\", \"upSince\": \"%1$s\"".formatted(cluster.clock.instant());
    String records =
        cluster.client.nodes().list().getItems().stream()
            .map(HasMetadata::getMetadata)
            .map(
                node ->
                    "{\"name\": \"%s\", \"uid\": \"%s\", \"bootId\": \"first\", \"unchecked\": %s}"
                        .formatted(
                            node.getName(),
                            node.getUid(),
                            node.getName().equals(unchecked) ? pending : "false"))
            .collect(Collectors.joining(",", "[", "]"));
    cluster
        .client
        .resource(
            Chunk.of(Json.read(records, JsonNode.class))
                .toConfigMap(
                    new ObjectMetaBuilder()
                        .withName(
                            "rdmabench-%s-known-nodes"
                                .formatted(schedule.resource().getMetadata().getUid()))
                        .withNamespace(ManualCluster.NAMESPACE)
                        .addToLabels("rdmabench.io/role", "known-nodes")
                        .addToLabels("rdmabench.io/schedule", ManualSchedule.NAME)
                        .withOwnerReferences(Benchmarks.asOwner(schedule.resource()))
                        .build()))
        .create();
  }

  private JsonNode itemsIn(String yaml) {
    return cluster.client.getKubernetesSerialization().unmarshal(yaml, JsonNode.class).get("items");
  }
}
