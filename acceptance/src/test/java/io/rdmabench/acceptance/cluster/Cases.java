package io.rdmabench.acceptance.cluster;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * What the cases on a simulated cluster share. Each has nodes of its own, which go when it ends.
 * They run side by side, unless their class is {@code @Isolated}.
 */
@Tag("cluster")
@Execution(ExecutionMode.CONCURRENT)
@ExtendWith(SharedCluster.class)
abstract class Cases {
  static final String ONE_TEST = "tests: [{name: bw, messageSizes: [1Mi], queuePairs: [4]}]";

  private static final AtomicInteger CASES = new AtomicInteger();

  final SimulatedCluster cluster;

  /** Starts the names of all that this case makes. */
  final String id = "case" + CASES.incrementAndGet();

  private final AtomicInteger machines = new AtomicInteger();
  private final AtomicInteger benchmarks = new AtomicInteger();
  private final List<Recurring> schedules = new ArrayList<>();

  Cases() {
    this(SharedCluster.get());
  }

  Cases(SimulatedCluster cluster) {
    this.cluster = cluster;
  }

  @AfterEach
  void removeSchedulesAndNodes() {
    schedules.forEach(Recurring::delete);
    cluster.admin().nodes().withLabel("case", id).delete();
  }

  /** Nodes of two ports each that have joined the cluster. */
  List<Machine> nodes(int count) {
    return nodes(count, _ -> {});
  }

  List<Machine> nodes(int count, Consumer<Machine> setUp) {
    List<Machine> made =
        Stream.generate(() -> new Machine(id + "-n" + machines.incrementAndGet(), 2))
            .limit(count)
            .toList();
    made.forEach(machine -> machine.labels.put("case", id));
    made.forEach(setUp);
    cluster.join(made);
    return made;
  }

  /** Submits a benchmark of all this case's nodes. */
  Submission submit(String restOfSpec) {
    return submit("", restOfSpec);
  }

  Submission submit(String restOfNodes, String restOfSpec) {
    return submitSpec(
        "nodes: {selector: {matchLabels: {case: %s}}, %s}\n%s"
            .formatted(id, restOfNodes, restOfSpec));
  }

  Submission submitOn(Machine... named) {
    return submitSpec("nodes: {names: %s}".formatted(names(List.of(named))));
  }

  Submission submitSpec(String spec) {
    return cluster.submit(id + "-b" + benchmarks.incrementAndGet(), spec);
  }

  /** Someone else's pod, which holds one of a resource. */
  Pod startJob(Machine node, String resource) {
    return startJob(node, resource, "training");
  }

  Pod startJob(Machine node, String resource, String app) {
    cluster.create(
        """
        apiVersion: v1
        kind: Namespace
        metadata: {name: %1$s}
        ---
        apiVersion: v1
        kind: ServiceAccount
        metadata: {name: default, namespace: %1$s}
        ---
        apiVersion: v1
        kind: Pod
        metadata: {name: job-%2$s, namespace: %1$s, labels: {app: %4$s}}
        spec:
          nodeName: %2$s
          containers: [{name: train, image: train, resources: {limits: {%3$s: 1}}}]
        """
            .formatted(id, node.name, resource, app));
    return cluster.admin().pods().inNamespace(id).withName("job-" + node.name).require();
  }

  Node nodeOf(Machine machine) {
    return cluster.admin().nodes().withName(machine.name).require();
  }

  static List<String> names(List<Machine> machines) {
    return machines.stream().map(machine -> machine.name).toList();
  }

  /** The one finding that has this reason. */
  static Finding finding(BenchmarkStatus status, Reason reason) {
    List<Finding> found =
        status.findings().stream().filter(finding -> Reason.of(finding) == reason).toList();
    assertThat(found).as("%s among %s", reason, status.findings()).hasSize(1);
    return found.getFirst();
  }

  static Map<String, String> conditions(BenchmarkStatus status) {
    return status.conditions().stream().collect(toMap(Condition::getType, Condition::getStatus));
  }

  /**
   * A schedule of all this case's nodes. Both texts are the insides of a YAML mapping in braces.
   */
  Recurring schedule(String restOfSpec, String restOfTemplateSpec) {
    schedules.add(
        new Recurring(
            cluster,
            id + "-s" + benchmarks.incrementAndGet(),
            "template: {spec: {nodes: {selector: {matchLabels: {case: %s}}}, %s}}, %s"
                .formatted(
                    id,
                    restOfTemplateSpec.isEmpty() ? ONE_TEST : ONE_TEST + ", " + restOfTemplateSpec,
                    restOfSpec)));
    return schedules.getLast();
  }

  void reboot(Machine machine) {
    cluster
        .admin()
        .nodes()
        .withName(machine.name)
        .subresource("status")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            Json.write(Map.of("status", Map.of("nodeInfo", Map.of("bootID", UUID.randomUUID())))));
  }
}
