package io.rdmabench.analysis.compare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.StoragePlan;
import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.analysis.results.BestByPort;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.Mode;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.ToleranceSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.results.TableReader;
import io.rdmabench.model.results.Thresholds;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Settings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One side of a comparison: the table of a run, or the baselines of a schedule's nodes. */
public final class ComparedRun {
  final String name;
  final BenchmarkSpec spec;
  final ResultTable results;
  final List<StorageMeasurement> storage;
  final List<Finding> findings;

  /** Whether it was itself compared with a baseline. */
  boolean hasBaseline;

  /** The release that measured it, if that is known. */
  @Nullable String release;

  /** What the spec asks for. The maps are by test. */
  final Map<String, StoragePlan> storagePlans = new HashMap<>();

  final List<TestPlan> tests = new ArrayList<>();
  private final Map<String, PatternSpec> patterns = new HashMap<>();
  private final Set<WorkloadId> plannedWorkloads = new HashSet<>();

  /** By node, without the nodes that were left out for being busy. */
  final Map<String, Host> hosts = new TreeMap<>(Words.NATURAL_ORDER);

  /** The ports and storage clients that have a value. */
  final Map<PortId, Endpoint> ports = new LinkedHashMap<>();

  final List<WorkloadValues> workloads = new ArrayList<>();

  /** For baselines, the run that each node's is from. */
  final Map<String, String> runOfNode = new HashMap<>();

  private final Map<List<Object>, String> physicalPorts = new HashMap<>();

  /** By workload and settings. */
  private final Map<List<Object>, WorkloadKey> verbsKeys = new HashMap<>();

  /** By workload and client. */
  private final Map<List<Object>, WorkloadKey> storageKeys = new HashMap<>();

  /** The name is what messages call the run. */
  public ComparedRun(
      String name,
      BenchmarkSpec spec,
      List<Host> hosts,
      ResultTable results,
      List<StorageMeasurement> storage,
      List<Finding> findings) {
    this.name = name;
    this.spec = spec;
    this.results = results;
    this.storage = storage;
    this.findings = findings;
    hasBaseline = spec.baseline() != null;
    readPlan();
    hosts.forEach(host -> this.hosts.put(host.node(), host));
    TableReader.busyNodesIn(findings).forEach(this.hosts::remove);
    for (StorageMeasurement measured : storage) {
      storageKeys.put(List.of(WorkloadId.of(measured), measured.node()), WorkloadKey.of(measured));
    }
    results.thresholds().forEach(this::usePatternOf);
    results.series().forEach(this::add);
  }

  public static ComparedRun of(String name, Report report) {
    Report.Benchmark header = report.benchmark();
    var run =
        new ComparedRun(
            name,
            header == null ? BenchmarkSpec.EMPTY : header.spec(),
            report.hosts(),
            ResultTable.of(report),
            report.storageMeasurements(),
            report.findings());
    if (header != null && header.launch() != null) {
      run.hasBaseline = header.launch().baseline() != null;
    }
    return run.measuredBy(report.rdmabenchVersion());
  }

  /** Release 0.1.0 stored no version. */
  public ComparedRun measuredBy(@Nullable String version) {
    release = requireNonNullElse(version, "0.1.0");
    return this;
  }

  /** The tolerances that the run was judged by, or else those in its spec, as a spec has them. */
  public ToleranceSpec tolerance() {
    ToleranceSpec written = requireNonNullElse(spec.tolerance(), new ToleranceSpec(null, null));
    return new ToleranceSpec(
        judgedTolerance(false).orElse(written.bandwidth()),
        judgedTolerance(true).orElse(written.latency()));
  }

  /** What to call the run that a node's values are from. */
  public String nameFor(String node) {
    return runOfNode.getOrDefault(node, name);
  }

  public String name() {
    return name;
  }

  public BenchmarkSpec spec() {
    return spec;
  }

  public boolean hasNodes() {
    return !hosts.isEmpty();
  }

  /** The storage tests in which a node was the only client, and so was compared with no other. */
  public Set<String> testsWithSoleClient(String node) {
    var tests = new HashSet<>(clientCounts(node, storage).keySet());
    storage.stream()
        .filter(other -> !other.node().equals(node))
        .forEach(other -> tests.remove(other.test()));
    return tests;
  }

  /** The storage tests that a node also ran earlier, but with another count of clients at once. */
  public Set<String> testsWithOtherClientCount(String node, List<StorageMeasurement> earlier) {
    Map<String, Set<Integer>> before = clientCounts(node, earlier);
    Map<String, Set<Integer>> now = clientCounts(node, storage);
    now.keySet().retainAll(before.keySet());
    now.keySet().removeIf(test -> !Collections.disjoint(before.get(test), now.get(test)));
    return now.keySet();
  }

  /** Whether the spec allows a storage test only one client. */
  public boolean namesOneClient(String test) {
    return storagePlans.containsKey(test) && storagePlans.get(test).clients().size() == 1;
  }

  /**
   * A name for a port that is the same in each run, though its device's may change with the virtual
   * function.
   */
  String physicalPortOf(String node, String device, int port) {
    return physicalPorts.computeIfAbsent(
        List.of(node, device, port),
        _ ->
            node
                + "/"
                + Optional.ofNullable(hosts.get(node))
                    .flatMap(host -> host.port(device, port))
                    .map(Port::physicalPort)
                    .orElse(Port.label(device, port)));
  }

  /** Counts a node's ports that were measured, or in an inspection those that it has. */
  long portsInUseOn(String node) {
    return spec.mode() == Mode.Inspect
        ? Optional.ofNullable(hosts.get(node)).map(host -> host.ports().size()).orElse(0)
        : ports.keySet().stream().filter(port -> port.node().equals(node)).count();
  }

  /** The rows behind one of this run's workloads. */
  Iterable<PairResult> rowsOf(WorkloadValues workload) {
    List<PairResult> rows = results.series(workload.id()).orElseThrow().rows();
    return () -> rows.stream().filter(row -> belongsTo(row, workload.key())).iterator();
  }

  boolean belongsTo(PairResult row, WorkloadKey key) {
    return row.hasValue() && keyOf(row).equals(key);
  }

  /** Whether the spec asks for a workload. */
  boolean plans(WorkloadId workload) {
    StoragePlan test = storagePlans.get(workload.test());
    return workload.profile() == null
        ? plannedWorkloads.contains(workload)
        : test != null && test.work().profiles().contains(workload.profile());
  }

  private void readPlan() {
    try {
      Plan plan = Planner.planOfFinishedRun(spec);
      plan.storageTests().forEach(test -> storagePlans.put(test.name(), test));
      tests.addAll(plan.tests());
      plan.tests().forEach(test -> patterns.put(test.name(), test.pattern()));
      plan.workloads().forEach(workload -> plannedWorkloads.add(WorkloadId.of(workload)));
    } catch (InvalidInputException refused) {
      // A spec that was refused has no results either.
    }
  }

  /** The command line may have replaced the spec's pattern with loopback, or with its one pair. */
  private void usePatternOf(Thresholds judged) {
    if (patterns.getOrDefault(judged.test(), PatternSpec.RING).type() != judged.pattern()) {
      boolean loopback = judged.pattern() == PatternSpec.Type.Loopback;
      patterns.put(judged.test(), loopback ? PatternSpec.LOOPBACK : PatternSpec.RING);
    }
  }

  private void add(ResultSeries series) {
    var byKey = new LinkedHashMap<WorkloadKey, BestByPort>();
    for (PairResult row : series.rows()) {
      if (row.hasValue()) {
        byKey
            .computeIfAbsent(keyOf(row), _ -> new BestByPort(series.metric()))
            .add(row.pair(), row.value());
        ports.putIfAbsent(row.client().id(), row.client());
        ports.putIfAbsent(row.server().id(), row.server());
      }
    }
    byKey.forEach(
        (key, best) -> {
          Function<PortPair, Optional<Double>> pairs =
              pair -> series.row(pair).filter(row -> belongsTo(row, key)).map(PairResult::value);
          workloads.add(new WorkloadValues(series.workload(), key, best, pairs));
        });
  }

  private WorkloadKey keyOf(PairResult row) {
    WorkloadId id = row.workload();
    Settings inForce = row.sample().settings();
    if (inForce == null) {
      return requireNonNull(storageKeys.get(List.of(id, row.client().node())));
    }
    PatternSpec pattern = patterns.getOrDefault(id.test(), PatternSpec.RING);
    return verbsKeys.computeIfAbsent(
        List.of(id, inForce), _ -> WorkloadKey.of(id, inForce, pattern));
  }

  private Optional<String> judgedTolerance(boolean ofLatency) {
    return results.series().stream()
        .filter(series -> series.metric().isLatency() == ofLatency)
        .flatMap(series -> series.thresholds().stream())
        .findFirst()
        .map(thresholds -> Figures.number(thresholds.tolerancePercent()) + "%");
  }

  private static Map<String, Set<Integer>> clientCounts(String node, List<StorageMeasurement> all) {
    return all.stream()
        .filter(measured -> measured.node().equals(node))
        .collect(
            groupingBy(
                StorageMeasurement::test, mapping(StorageMeasurement::clientsAtOnce, toSet())));
  }
}
