package io.rdmabench.acceptance.lab;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.rdmabench.acceptance.Specs;
import io.rdmabench.crds.encoding.Chunk;
import io.rdmabench.crds.encoding.Json;
import io.rdmabench.crds.report.Finding;
import io.rdmabench.crds.report.Finding.Severity;
import io.rdmabench.crds.report.Measurement;
import io.rdmabench.crds.report.Outcome;
import io.rdmabench.crds.report.Phase;
import io.rdmabench.crds.status.BenchmarkStatus;
import java.util.List;

/** A resource in the lab's cluster, applied with kubectl. Closing it deletes it. */
record Benchmark(String name) implements AutoCloseable {
  static Benchmark run(String name, String spec) {
    return runFile(name, Specs.resource(name, spec));
  }

  /** Returns when the run is complete. */
  static Benchmark runFile(String name, String file) {
    Lab.kubectl("apply", "-f", "-").input(file).run().ok();
    Lab.kubectl(
            "wait",
            "--for=condition=Complete",
            "rdmabenchmarks/" + name,
            "--timeout",
            Lab.PATIENCE.toSeconds() + "s")
        .run()
        .ok();
    return new Benchmark(name);
  }

  BenchmarkStatus status() {
    return Json.read(
        Lab.kubectl("get", "rdmabenchmarks", name, "-o", "jsonpath={.status}").run().ok(),
        BenchmarkStatus.class);
  }

  /** The status, which must be in this phase. */
  BenchmarkStatus status(Phase expected) {
    BenchmarkStatus status = status();
    assertThat(status.phase()).as(() -> Json.write(status)).isEqualTo(expected);
    return status;
  }

  List<Finding> failures() {
    return status(Phase.Failed).findings().stream()
        .filter(finding -> finding.severity() == Severity.Failure)
        .toList();
  }

  /** All stored measurements, found as a user's program would find them. */
  List<Measurement> measurements() {
    BenchmarkStatus.ResultsRef results = status().resultsRef();
    JsonNode stored =
        Json.read(
            Lab.kubectl(
                    "get",
                    "configmaps",
                    "-n",
                    results.namespace(),
                    "-l",
                    results.selector(),
                    "-o",
                    "json")
                .run()
                .ok(),
            JsonNode.class);
    return stored
        .get("items")
        .valueStream()
        .flatMap(
            item ->
                Chunk.in(Json.MAPPER.convertValue(item, ConfigMap.class))
                    .read(Outcome.class)
                    .stream())
        .filter(Measurement.class::isInstance)
        .map(Measurement.class::cast)
        .toList();
  }

  @Override
  public void close() {
    Lab.kubectl("delete", "rdmabenchmarks", name, "--ignore-not-found").run().ok();
  }
}
