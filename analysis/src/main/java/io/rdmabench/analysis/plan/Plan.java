package io.rdmabench.analysis.plan;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rdmabench.crds.spec.MemorySpec;
import io.rdmabench.crds.spec.Mode;
import io.rdmabench.crds.spec.NodesSpec;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.workload.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A spec that has been validated, with its defaults filled in.
 *
 * @param rails the declared rails; empty if they are to be discovered
 * @param workloads the workloads of all tests, in order. Steps refer to them by index.
 * @param bandwidthTolerance a fraction, as is latencyTolerance
 */
public record Plan(
    Mode mode,
    NodesSpec nodes,
    List<Rail> rails,
    List<TestPlan> tests,
    List<Workload> workloads,
    List<StoragePlan> storageTests,
    double bandwidthTolerance,
    double latencyTolerance,
    boolean asksSwitches,
    @Nullable Duration timeout,
    Policy policy,
    List<Finding> warnings) {
  public Plan withNodes(NodesSpec others) {
    return with(others, warnings);
  }

  Plan withWarnings(List<Finding> others) {
    return with(nodes, others);
  }

  private Plan with(NodesSpec newNodes, List<Finding> newWarnings) {
    return new Plan(
        mode,
        newNodes,
        rails,
        tests,
        workloads,
        storageTests,
        bandwidthTolerance,
        latencyTolerance,
        asksSwitches,
        timeout,
        policy,
        newWarnings);
  }

  public TestPlan testOf(int workload) {
    return tests.stream()
        .filter(test -> test.name().equals(workloads.get(workload).test()))
        .findFirst()
        .orElseThrow();
  }

  /** The device plugins' resources that a runner requests, with a count for each. */
  public SortedMap<String, Long> resources() {
    SortedMap<String, Long> counts = new TreeMap<>();
    for (Rail rail : rails.isEmpty() ? List.of(Rail.undeclared(policy.resourceName())) : rails) {
      if (rail.resourceName() != null) {
        // Each network attachment takes a unit of its own, and other rails share one.
        counts.merge(rail.resourceName(), rail.spec().attachment() == null ? 0L : 1L, Long::sum);
      }
    }
    counts.replaceAll((_, attachments) -> Math.max(1, attachments));
    return counts;
  }

  /** The kind of GPU memory that any test uses. */
  public Optional<MemorySpec.Type> gpuType() {
    return gpuTypes(workloads).findFirst();
  }

  /** The device plugin's resource for the GPUs that the tests use. */
  public Optional<String> gpuResource() {
    return gpuType().map(policy.gpuResources()::get);
  }

  static Stream<MemorySpec.Type> gpuTypes(List<Workload> workloads) {
    return workloads.stream()
        .map(workload -> workload.settings().memory())
        .filter(MemorySpec::usesGpu)
        .map(memory -> requireNonNull(memory.type()))
        .distinct();
  }

  /** The nodes that the patterns and the storage tests name, in order of appearance. */
  public List<String> nodesInPatterns() {
    return Stream.concat(
            tests.stream().flatMap(test -> test.pattern().namedNodes()),
            storageTests.stream().flatMap(StoragePlan::namedNodes))
        .distinct()
        .toList();
  }

  /** The nodes that the spec names. A run cannot pass unless all of them are measured. */
  public List<String> namedNodes() {
    return requireNonNullElse(nodes.names(), nodesInPatterns());
  }

  /** Whether this node is included although no name, selector or resource says that it has RDMA. */
  public boolean presumesRdmaOn(String node) {
    return resources().isEmpty() && nodes.selector() == null && !namedNodes().contains(node);
  }

  /** Whether the tests name every node that takes part, so that no other node is needed. */
  public boolean namesAllNodes() {
    return tests.stream().allMatch(test -> test.pattern().type() == PatternSpec.Type.Pairs)
        && storageTests.stream().noneMatch(test -> test.clients().isEmpty())
        && !nodesInPatterns().isEmpty();
  }

  public String patternNames() {
    return isInspectOnly()
        ? "Inspect"
        : Stream.concat(
                tests.stream().map(test -> test.pattern().type().name()),
                storageTests.stream().map(_ -> "Storage"))
            .distinct()
            .collect(joining(","));
  }

  /** The huge pages that one port's measurements need at once. */
  public long hugePageBytesPerPort(int nodeCount) {
    long most = 0;
    for (int i = 0; i < workloads.size(); i++) {
      Workload workload = workloads.get(i);
      if (workload.settings().memory().usesHugePages()) {
        most = Math.max(most, workload.bufferBytes() * testOf(i).maxEndpointsPerPort(nodeCount));
      }
    }
    return most;
  }

  /** Whether the run only reads its hosts, and sends no traffic. */
  public boolean isInspectOnly() {
    return mode == Mode.Inspect;
  }

  /** By default a busy node is skipped, but it is still inspected, since that disturbs no job. */
  public NodesSpec.WhenBusy whenBusy() {
    return requireNonNullElse(
        nodes.whenBusy(), isInspectOnly() ? NodesSpec.WhenBusy.Run : NodesSpec.WhenBusy.Skip);
  }

  /** How long a runner may need to unmount or disconnect a storage target that hangs. */
  public Duration storageCleanupTimeout() {
    return storageTests.stream()
        .map(test -> test.work().stallTimeout().multipliedBy(3))
        .max(naturalOrder())
        .orElse(Duration.ZERO);
  }

  /** The metric that a test is graded on. */
  public Metric metricOf(TestPlan test) {
    return Metric.of(workloads.get(test.workloads().getFirst()).settings().measure());
  }
}
