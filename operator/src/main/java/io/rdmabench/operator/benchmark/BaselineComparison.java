package io.rdmabench.operator.benchmark;

import io.fabric8.kubernetes.api.model.OwnerReference;
import io.rdmabench.analysis.compare.BaselineHistory;
import io.rdmabench.analysis.compare.NodeBaseline;
import io.rdmabench.analysis.compare.NodeBaselines;
import io.rdmabench.analysis.compare.RunComparison;
import io.rdmabench.analysis.judge.BaselineRule;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.run.RunState;
import io.rdmabench.analysis.storage.StorageMeasurements;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.spec.BaselineSpec;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.model.store.StoredRun;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.store.BaselineStore;
import io.rdmabench.operator.store.ChartNamespace;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Holds a run against its spec.baseline: another benchmark, or each node's own passes. */
public record BaselineComparison(ChartNamespace namespace, RdmaBenchmark benchmark) {
  private static final String MISSING = "does not exist";

  /**
   * What would make the run useless, before it takes any node. A baseline that is under way may
   * still end in time.
   */
  Optional<Finding> refusal() {
    BaselineSpec wanted = benchmark.specOrEmpty().baseline();
    if (wanted == null) {
      return Optional.empty();
    } else if (wanted.name() == null) {
      return Optional.of(noSchedule()).filter(_ -> schedule().isEmpty());
    }
    String name = wanted.name();
    Optional<String> flaw =
        name.equals(BenchmarkCache.nameOf(benchmark))
            ? Optional.of("is this benchmark itself")
            : find(name)
                .map(
                    found ->
                        BenchmarkCache.isOpen(found) ? Optional.<String>empty() : flawOf(found))
                .orElse(Optional.of(MISSING));
    return flaw.map(cause -> BaselineRule.unusable(name, cause));
  }

  /**
   * The verdict, with what the comparison adds. A run that came to nothing has said why already.
   */
  Verdict amend(Verdict verdict, RunState state) {
    BaselineSpec wanted = benchmark.specOrEmpty().baseline();
    boolean cameToNothing =
        verdict.phase() != Phase.Passed
            && verdict.tests().stream().allMatch(test -> test.measurements() == 0);
    if (wanted == null || verdict.phase() == Phase.Cancelled || cameToNothing) {
      return verdict;
    }
    return BaselineRule.amend(
        verdict, wanted.name() == null ? compareNodes(state) : compare(wanted.name(), state));
  }

  /** For a run that has ended, the tests in which a node could not be held to its baseline. */
  public Function<String, Set<String>> uncomparedTests(
      Set<String> nodes, Map<String, String> uids) {
    BaselineSpec wanted = benchmark.specOrEmpty().baseline();
    OwnerReference schedule = BenchmarkCache.scheduleOf(benchmark).orElse(null);
    if (wanted == null || schedule == null) {
      return _ -> Set.of();
    }
    var own = side(StoredRun::hosts);
    if (wanted.name() != null) {
      // Ports are held against a named baseline whoever their peers were.
      List<StorageMeasurement> earlier =
          find(wanted.name())
              .map(
                  named ->
                      new BaselineComparison(namespace, named).side(StoredRun::hosts).storage())
              .orElse(List.of());
      return node -> own.testsWithOtherClientCount(node, earlier);
    }
    var measured = new NodeBaselines(own, uids);
    Map<String, List<NodeBaseline>> kept = new BaselineStore(namespace, schedule).of(nodes);
    return node -> measured.uncomparedTests(node, kept.getOrDefault(node, List.of()));
  }

  private List<Finding> compareNodes(RunState state) {
    OwnerReference schedule = schedule().orElse(null);
    if (schedule == null) {
      return List.of(noSchedule());
    }
    Collection<Chunk> stored = new BaselineStore(namespace, schedule).read().values();
    var measured =
        new NodeBaselines(side(_ -> state.hosts()), state.checkpoint().selection().uids());
    Function<Function<BaselineHistory, NodeBaseline>, NodeBaselines.Against> against =
        which ->
            measured.against(
                stored.stream()
                    .flatMap(chunk -> chunk.read(BaselineHistory.class).stream())
                    .map(which),
                state.plan().bandwidthTolerance(),
                state.plan().latencyTolerance());
    return BaselineRule.findings(
        schedule.getName(),
        against.apply(BaselineHistory::last),
        against.apply(passes -> passes.earliestFor(measured)));
  }

  /** The one that owns it, or whose run it repeats. */
  private Optional<OwnerReference> schedule() {
    return BenchmarkCache.scheduleOf(benchmark)
        .or(
            () ->
                scheduleName()
                    .map(
                        name ->
                            namespace
                                .client()
                                .resources(RdmaBenchmarkSchedule.class)
                                .withName(name)
                                .get())
                    .map(BenchmarkCache::asOwner));
  }

  private Optional<String> scheduleName() {
    return Optional.ofNullable(
        benchmark.getMetadata().getAnnotations().get(RdmaBenchmarkSchedule.BASELINES_ANNOTATION));
  }

  private Finding noSchedule() {
    return BaselineRule.unusable(
        "lastPassed",
        scheduleName()
            .map("went with the schedule %s"::formatted)
            .orElse("works only in a schedule's template"));
  }

  private List<Finding> compare(String name, RunState state) {
    Optional<RdmaBenchmark> found = find(name);
    Optional<String> flaw =
        found.map(BaselineComparison::flawOf).orElse(Optional.of("was deleted during the run"));
    if (flaw.isPresent()) {
      return List.of(BaselineRule.unusable(name, flaw.get()));
    }
    return BaselineRule.findings(
        name,
        RunComparison.of(
            new BaselineComparison(namespace, found.orElseThrow()).side(StoredRun::hosts),
            side(_ -> state.hosts()),
            state.plan().bandwidthTolerance(),
            state.plan().latencyTolerance()));
  }

  /** This benchmark, as one side of a comparison. */
  public io.rdmabench.analysis.compare.ComparedRun side(Function<StoredRun, List<Host>> hostsOf) {
    var stored = namespace.objectsOf(benchmark).stored();
    List<Host> hosts = hostsOf.apply(stored);
    return new io.rdmabench.analysis.compare.ComparedRun(
            BenchmarkCache.nameOf(benchmark),
            benchmark.specOrEmpty(),
            hosts,
            stored.outcomes(),
            StorageMeasurements.of(
                stored.documents(Role.STORAGE, StorageOutcome.class).toList(), hosts))
        .without(stored.checkpoint().map(RunCheckpoint::busyNodes).orElse(Set.of()));
  }

  /** Not from the cache, which may not show one that was created just before. */
  private Optional<RdmaBenchmark> find(String name) {
    return Optional.ofNullable(
        namespace.client().resources(RdmaBenchmark.class).withName(name).get());
  }

  private static Optional<String> flawOf(RdmaBenchmark baseline) {
    if (baseline.isMarkedForDeletion()) {
      return Optional.of("is being deleted");
    } else if (BenchmarkCache.isOpen(baseline)) {
      return Optional.of("has not ended: it is " + BenchmarkCache.phaseOf(baseline));
    }
    return Optional.of(
            "ended in %s and measured nothing".formatted(BenchmarkCache.phaseOf(baseline)))
        .filter(_ -> baseline.statusOrEmpty().resultsRef() == null);
  }
}
