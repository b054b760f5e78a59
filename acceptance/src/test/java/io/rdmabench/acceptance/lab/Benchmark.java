package io.rdmabench.acceptance.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.rdmabench.acceptance.Specs;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Finding.Severity;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.store.Chunk;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A resource in the lab's cluster, applied with kubectl. Closing it deletes it. */
record Benchmark(String name) implements AutoCloseable {
  static Benchmark run(String name, String spec) {
    return runFile(name, Specs.resource(name, spec));
  }

  static Benchmark start(String name, String spec) {
    return startFile(name, Specs.resource(name, spec));
  }

  /** Returns when the run is complete. */
  static Benchmark runFile(String name, String file) {
    Benchmark started = startFile(name, file);
    started.awaitEnd();
    return started;
  }

  private static Benchmark startFile(String name, String file) {
    Lab.kubectl("apply", "-f", "-").input(file).run().ok();
    return new Benchmark(name);
  }

  void awaitEnd() {
    Lab.kubectl(
            "wait",
            "--for=condition=Complete",
            "rdmabenchmarks/" + name,
            "--timeout",
            Lab.TIMEOUT.toSeconds() + "s")
        .run()
        .ok();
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

  /** Waits for the middle of the test that has so many queue pairs on a node. */
  Runner runnerHolding(int queuePairs, String node) {
    return await()
        .atMost(Lab.TIMEOUT)
        .pollInterval(Duration.ofSeconds(4))
        .failFast(
            () ->
                assertThat(
                        Lab.kubectl("get", "rdmabenchmarks", name, "-o", "jsonpath={.status}")
                            .run()
                            .ok())
                    .doesNotContain("completionTime"))
        .until(() -> Runner.holding(queuePairs, node), Optional::isPresent)
        .orElseThrow();
  }

  String report(String format) {
    return Lab.command("rdmabench", "report", name, "-o", format).run().ok();
  }

  /** Each is a test and its client. They are stored once and counted once, and nothing else is. */
  void assertKept(String... testsAndClients) {
    assertThat(measurements())
        .map(measured -> measured.test() + " " + measured.client().node())
        .containsExactlyInAnyOrder(testsAndClients);
    assertThat(status().tests().stream().mapToLong(TestSummary::measurements).sum())
        .isEqualTo(testsAndClients.length);
  }

  /** No pod of this run, and on these nodes no runner and no queue pair of a process. */
  void awaitNothingLeftOn(String... nodes) {
    String uid =
        Lab.kubectl("get", "rdmabenchmarks", name, "-o", "jsonpath={.metadata.uid}").run().ok();
    await()
        .atMost(Duration.ofMinutes(3))
        .pollInterval(Duration.ofSeconds(2))
        .untilAsserted(
            () ->
                assertThat(
                        Lab.kubectl(
                                "get", "pods", "-A", "-l", "rdmabench.io/run=" + uid, "-o", "name")
                            .run()
                            .ok())
                    .isEmpty());
    for (String node : nodes) {
      assertThat(Lab.sh(node, "ps -eo args; rdma resource show qp"))
          .doesNotContain("RunnerMain", " pid ");
    }
  }

  @Override
  public void close() {
    Lab.kubectl("delete", "rdmabenchmarks", name, "--ignore-not-found").run().ok();
  }
}
