package io.rdmabench.acceptance.cluster;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Node;
import io.rdmabench.analysis.findings.Reason;
import io.rdmabench.crds.report.Finding;
import io.rdmabench.crds.status.BenchmarkStatus;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/**
 * What the cases of {@link OperatorTest} share. Each has nodes of its own, which go when it ends.
 */
abstract class Cases {
  private static final AtomicInteger CASES = new AtomicInteger();

  final SimulatedCluster cluster = OperatorTest.cluster;

  /** Starts the names of all that this case makes. */
  final String id = "case" + CASES.incrementAndGet();

  private final AtomicInteger machines = new AtomicInteger();
  private final AtomicInteger benchmarks = new AtomicInteger();

  @AfterEach
  void removeNodes() {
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
}
