package io.rdmabench.operator.benchmark;

import io.fabric8.kubernetes.api.model.OwnerReference;
import io.rdmabench.analysis.compare.BaselineHistory;
import io.rdmabench.analysis.compare.ComparedRun;
import io.rdmabench.analysis.compare.NodeBaselines;
import io.rdmabench.analysis.compare.RunComparison;
import io.rdmabench.analysis.compare.Tolerance;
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
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.store.Benchmarks;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.model.store.StoredRun;
import io.rdmabench.operator.store.BaselineStore;
import io.rdmabench.operator.store.ChartNamespace;
import java.util.List;
import java.util.Optional;

/** Loads a benchmark's {@code spec.baseline}: another benchmark, or each node's earlier passes. */
public record BaselineComparison(ChartNamespace namespace, RdmaBenchmark benchmark) {

  /** Reads all the results of a finished benchmark. */
  public static ComparedRun readResults(ChartNamespace namespace, RdmaBenchmark finished) {
    StoredRun stored = namespace.objectsOf(finished).stored();
    List<Host> hosts = stored.hosts();
    List<StorageMeasurement> storage = storageOf(stored, hosts);
    return new ComparedRun(
            finished.name(),
            finished.specOrEmpty(),
            hosts,
            stored.results(finished, storage),
            storage,
            stored.findings())
        .measuredBy(stored.operatorVersion());
  }

  /** The storage measurements of the benchmark that the spec names, if it still exists. */
  public List<StorageMeasurement> storageOfNamed(String name) {
    return find(name)
        .map(named -> storageOf(namespace.objectsOf(named).stored(), List.of()))
        .orElse(List.of());
  }

  /** Checks the baseline before the run takes any node. One that is under way may end in time. */
  Optional<Finding> refusal() {
    BaselineSpec wanted = benchmark.specOrEmpty().baseline();
    if (wanted == null) {
      return Optional.empty();
    } else if (wanted.name() == null) {
      return schedule().isEmpty() ? Optional.of(noSchedule()) : Optional.empty();
    }
    String name = wanted.name();
    if (name.equals(benchmark.name())) {
      return Optional.of(BaselineRule.unusable(name, "is this benchmark itself"));
    }
    return find(name)
        .map(found -> whyUnusable(found).filter(_ -> !Benchmarks.isOpen(found)))
        .orElse(Optional.of("does not exist"))
        .map(cause -> BaselineRule.unusable(name, cause));
  }

  /** Applies the baseline to a verdict, unless the run was cancelled or measured nothing. */
  Verdict applyTo(Verdict verdict, RunState state) {
    BaselineSpec wanted = benchmark.specOrEmpty().baseline();
    if (wanted == null || !BaselineRule.appliesTo(verdict)) {
      return verdict;
    }
    StoredRun stored = namespace.objectsOf(benchmark).stored();
    var run =
        new ComparedRun(
                benchmark.name(),
                benchmark.specOrEmpty(),
                state.hosts(),
                verdict.results(),
                storageOf(stored, state.hosts()),
                verdict.findings())
            .measuredBy(stored.operatorVersion());
    Tolerance tolerance = Tolerance.of(state.plan());
    return wanted.name() == null
        ? applyLastPassed(
            verdict, new NodeBaselines(run, state.checkpoint().selection().uids()), tolerance)
        : applyNamed(verdict, wanted.name(), run, tolerance);
  }

  private Verdict applyNamed(Verdict verdict, String name, ComparedRun run, Tolerance tolerance) {
    Optional<RdmaBenchmark> found = find(name);
    Optional<String> cause =
        found
            .map(BaselineComparison::whyUnusable)
            .orElse(Optional.of("was deleted during the run"));
    return cause.isPresent()
        ? verdict.with(List.of(BaselineRule.unusable(name, cause.get())))
        : BaselineRule.applyNamed(
            verdict,
            new RunComparison(readResults(namespace, found.orElseThrow()), run, tolerance));
  }

  private Verdict applyLastPassed(Verdict verdict, NodeBaselines run, Tolerance tolerance) {
    OwnerReference schedule = schedule().orElse(null);
    if (schedule == null) {
      return verdict.with(List.of(noSchedule()));
    }
    BaselineStore.Snapshot stored = new BaselineStore(namespace, schedule).read();
    return BaselineRule.applyLastPassed(
        verdict,
        schedule.getName(),
        run.compareWith(stored.all().map(BaselineHistory::last), tolerance),
        run.compareWith(stored.all().map(history -> history.earliestFor(run)), tolerance));
  }

  /** The schedule that owns the benchmark, or that owned the run which it repeats. */
  private Optional<OwnerReference> schedule() {
    var schedules = namespace.client().resources(RdmaBenchmarkSchedule.class);
    Optional<OwnerReference> owner = Benchmarks.scheduleOf(benchmark);
    return owner.isPresent()
        ? owner
        : scheduleName().map(name -> schedules.withName(name).get()).map(Benchmarks::asOwner);
  }

  private Optional<String> scheduleName() {
    return Optional.ofNullable(
        benchmark.getMetadata().getAnnotations().get(RdmaBenchmarkSchedule.BASELINES_ANNOTATION));
  }

  private Finding noSchedule() {
    return BaselineRule.unusable(
        "lastPassed",
        scheduleName()
            .map("was deleted with the schedule %s"::formatted)
            .orElse("works only in a schedule's template"));
  }

  /** Asks the API server, since the cache may not show a benchmark that was just created. */
  private Optional<RdmaBenchmark> find(String name) {
    return Optional.ofNullable(
        namespace.client().resources(RdmaBenchmark.class).withName(name).get());
  }

  private static List<StorageMeasurement> storageOf(StoredRun stored, List<Host> hosts) {
    return StorageMeasurements.of(
        stored.documents(Role.STORAGE, StorageOutcome.class).toList(), hosts);
  }

  /** Why a benchmark cannot be a baseline, as the end of a sentence. */
  private static Optional<String> whyUnusable(RdmaBenchmark baseline) {
    Phase phase = baseline.phase();
    if (baseline.isMarkedForDeletion()) {
      return Optional.of("is being deleted");
    } else if (!phase.isFinal()) {
      return Optional.of("has not ended: it is " + phase);
    }
    return baseline.statusOrEmpty().resultsRef() == null
        ? Optional.of("ended in %s and measured nothing".formatted(phase))
        : Optional.empty();
  }
}
