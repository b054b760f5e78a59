package io.rdmabench.operator;

import io.fabric8.kubernetes.api.model.OwnerReference;
import io.rdmabench.analysis.RunState;
import io.rdmabench.analysis.compare.NodeBaseline;
import io.rdmabench.analysis.compare.NodeBaselines;
import io.rdmabench.analysis.compare.Passes;
import io.rdmabench.analysis.compare.RunComparison;
import io.rdmabench.analysis.judge.BaselineJudge;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.storage.StorageMeasurements;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.encoding.Chunk;
import io.rdmabench.crds.host.Host;
import io.rdmabench.crds.report.Finding;
import io.rdmabench.crds.report.Phase;
import io.rdmabench.crds.run.Ledger;
import io.rdmabench.crds.run.RunRef.Role;
import io.rdmabench.crds.spec.BaselineSpec;
import io.rdmabench.crds.storage.StorageMeasurement;
import io.rdmabench.crds.storage.StorageOutcome;
import io.rdmabench.crds.store.StoredRun;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Holds a run against its spec.baseline: another benchmark, or each node's own passes. */
record Baseline(Cluster cluster, RdmaBenchmark benchmark) {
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
        name.equals(Benchmarks.nameOf(benchmark))
            ? Optional.of("is this benchmark itself")
            : find(name)
                .map(found -> Benchmarks.isOpen(found) ? Optional.<String>empty() : flawOf(found))
                .orElse(Optional.of(MISSING));
    return flaw.map(cause -> BaselineJudge.unusable(name, cause));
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
    return BaselineJudge.amend(
        verdict, wanted.name() == null ? compareNodes(state) : compare(wanted.name(), state));
  }

  /** For a run that has ended, the tests in which a node could not be held to its baseline. */
  Function<String, Set<String>> uncomparedTests(Set<String> nodes, Map<String, String> uids) {
    BaselineSpec wanted = benchmark.specOrEmpty().baseline();
    OwnerReference schedule = Benchmarks.scheduleOf(benchmark).orElse(null);
    if (wanted == null || schedule == null) {
      return _ -> Set.of();
    }
    var own = side(StoredRun::hosts);
    if (wanted.name() != null) {
      // Ports are held against a named baseline whoever their peers were.
      List<StorageMeasurement> earlier =
          find(wanted.name())
              .map(named -> new Baseline(cluster, named).side(StoredRun::hosts).storage())
              .orElse(List.of());
      return node -> own.testsWithOtherClientCount(node, earlier);
    }
    var measured = new NodeBaselines(own, uids);
    Map<String, List<NodeBaseline>> kept = new StoredBaselines(cluster, schedule).of(nodes);
    return node -> measured.uncomparedTests(node, kept.getOrDefault(node, List.of()));
  }

  private List<Finding> compareNodes(RunState state) {
    OwnerReference schedule = schedule().orElse(null);
    if (schedule == null) {
      return List.of(noSchedule());
    }
    Collection<Chunk> stored = new StoredBaselines(cluster, schedule).read().values();
    var measured = new NodeBaselines(side(_ -> state.hosts()), state.ledger().selection().uids());
    Function<Function<Passes, NodeBaseline>, NodeBaselines.Against> against =
        which ->
            measured.against(
                stored.stream().flatMap(chunk -> chunk.read(Passes.class).stream()).map(which),
                state.plan().bandwidthTolerance(),
                state.plan().latencyTolerance());
    return BaselineJudge.findings(
        schedule.getName(),
        against.apply(Passes::last),
        against.apply(passes -> passes.earliestFor(measured)));
  }

  /** The one that owns it, or whose run it repeats. */
  private Optional<OwnerReference> schedule() {
    return Benchmarks.scheduleOf(benchmark)
        .or(
            () ->
                scheduleName()
                    .map(
                        name ->
                            cluster
                                .client()
                                .resources(RdmaBenchmarkSchedule.class)
                                .withName(name)
                                .get())
                    .map(Benchmarks::asOwner));
  }

  private Optional<String> scheduleName() {
    return Optional.ofNullable(
        benchmark.getMetadata().getAnnotations().get(RdmaBenchmarkSchedule.BASELINES_ANNOTATION));
  }

  private Finding noSchedule() {
    return BaselineJudge.unusable(
        "lastPassed",
        scheduleName()
            .map("went with the schedule %s"::formatted)
            .orElse("works only in a schedule's template"));
  }

  private List<Finding> compare(String name, RunState state) {
    Optional<RdmaBenchmark> found = find(name);
    Optional<String> flaw =
        found.map(Baseline::flawOf).orElse(Optional.of("was deleted during the run"));
    if (flaw.isPresent()) {
      return List.of(BaselineJudge.unusable(name, flaw.get()));
    }
    return BaselineJudge.findings(
        name,
        RunComparison.of(
            new Baseline(cluster, found.orElseThrow()).side(StoredRun::hosts),
            side(_ -> state.hosts()),
            state.plan().bandwidthTolerance(),
            state.plan().latencyTolerance()));
  }

  /** This benchmark, as one side of a comparison. */
  io.rdmabench.analysis.compare.Run side(Function<StoredRun, List<Host>> hostsOf) {
    var stored = new StoredRun(cluster.client(), cluster.refOf(benchmark));
    List<Host> hosts = hostsOf.apply(stored);
    return new io.rdmabench.analysis.compare.Run(
            Benchmarks.nameOf(benchmark),
            benchmark.specOrEmpty(),
            hosts,
            stored.outcomes(),
            StorageMeasurements.of(
                stored.documents(Role.STORAGE, StorageOutcome.class).toList(), hosts))
        .without(stored.ledger().map(Ledger::busyNodes).orElse(Set.of()));
  }

  /** Not from the cache, which may not show one that was created just before. */
  private Optional<RdmaBenchmark> find(String name) {
    return Optional.ofNullable(
        cluster.client().resources(RdmaBenchmark.class).withName(name).get());
  }

  private static Optional<String> flawOf(RdmaBenchmark baseline) {
    if (baseline.isMarkedForDeletion()) {
      return Optional.of("is being deleted");
    } else if (Benchmarks.isOpen(baseline)) {
      return Optional.of("has not ended: it is " + Benchmarks.phaseOf(baseline));
    }
    return Optional.of("ended in %s and measured nothing".formatted(Benchmarks.phaseOf(baseline)))
        .filter(_ -> baseline.statusOrEmpty().resultsRef() == null);
  }
}
