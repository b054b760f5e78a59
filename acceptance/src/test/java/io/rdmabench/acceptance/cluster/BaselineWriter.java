package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmabench.acceptance.InProcess;
import io.rdmabench.acceptance.compatibility.ReleaseBaseline;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.store.RunRef;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes the baseline of the release in this tree. scripts/write-baseline runs it. */
@Tag("bench")
class BaselineWriter {
  /** Small, and with a slow port, so that it has a retest and findings. */
  private static final String SPEC =
      """
      nodes: {names: [gpu-1, gpu-2, gpu-3]}
      tests: [{name: bw, messageSizes: [1Mi], queuePairs: [4], expect: [{minBandwidth: 90%}]},
              {name: lat, measure: Latency, pattern: {type: Pairs, pairs: [{client: gpu-1, server: gpu-2}]}}]
      storageTests: [{nfs: {server: 192.0.2.7, path: /export}, clients: [gpu-1], profiles: [{depth: 8}], operations: [Read]}]
      """;

  private final ReleaseBaseline baseline = ReleaseBaseline.current();

  @Test
  void schemasAndNames() throws IOException {
    baseline.writeSchemasAndNames();
  }

  @Test
  void storedRunAndReport(@TempDir Path folder) throws IOException {
    Files.createDirectories(baseline.folder());
    try (var cluster = new SimulatedCluster(folder, "storage.allowedTargets={nfs}")) {
      List<Machine> machines =
          Stream.of("gpu-1", "gpu-2", "gpu-3").map(name -> new Machine(name, 1)).toList();
      machines.getLast().slowDevices.put("mlx5_0", 0.5);
      cluster.join(machines);
      Submission run = cluster.submit("baseline", SPEC);
      run.reaches(Phase.Failed);
      Eventually.holds(() -> assertThat(run.roles()).doesNotContain("runner", "assignment"));

      JsonNode stored =
          get(
              cluster,
              "configmaps",
              "--namespace",
              SimulatedCluster.NAMESPACE,
              "--selector",
              RunRef.RUN_LABEL);
      stored.withArrayProperty("items").insert(0, get(cluster, "rdmabenchmark", run.name()));
      Files.writeString(baseline.storedRun(), ResourceFile.toYaml(stored));
      Files.writeString(
          baseline.report(),
          InProcess.run(
                  "report",
                  run.name(),
                  "-o",
                  "json",
                  "--kubeconfig",
                  cluster.controlPlane().adminKubeconfig())
              .ok());
    }
  }

  private static JsonNode get(SimulatedCluster cluster, Object... what) {
    return Json.read(
        cluster.controlPlane().kubectl("get", "--output=json").with(what).run().ok(),
        JsonNode.class);
  }
}
