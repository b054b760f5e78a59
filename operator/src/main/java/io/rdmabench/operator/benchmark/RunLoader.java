package io.rdmabench.operator.benchmark;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.store.Benchmarks;
import io.rdmabench.operator.config.OperatorConfig;
import io.rdmabench.operator.queue.RunQueue;
import io.rdmabench.operator.store.ChartNamespace;
import io.rdmabench.operator.store.ConfigMapRunStore;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Plans a benchmark: a queued one with the chart's values, a started one with its checkpoint's. */
record RunLoader(OperatorConfig config, ChartNamespace namespace, RunQueue queue) {
  /**
   * The result of loading.
   *
   * @param verdict set if the run cannot go on
   */
  record Loaded(@Nullable Plan plan, @Nullable Verdict verdict) {}

  Loaded load(RdmaBenchmark benchmark, ConfigMapRunStore store) {
    store.read();
    try {
      return store.exists() ? resume(benchmark, store) : validate(benchmark);
    } catch (InvalidInputException invalid) {
      return new Loaded(null, Verdict.invalid(invalid));
    }
  }

  void checkStorageAccess(Plan plan) {
    new StorageAccessCheck(namespace.client(), namespace.name()).check(plan);
  }

  private Loaded validate(RdmaBenchmark queued) {
    Plan plan = config.plan(queued.specOrEmpty());
    checkStorageAccess(plan);
    Optional<Finding> badBaseline = new BaselineComparison(namespace, queued).refusal();
    return new Loaded(
        plan, badBaseline.map(why -> Verdict.unmeasured(List.of(why), false)).orElse(null));
  }

  /**
   * Only the version that began a run may finish it. The checkpoint holds a round's number and not
   * its pairs, and another version may plan other pairs or tests under that number.
   */
  private Loaded resume(RdmaBenchmark benchmark, ConfigMapRunStore store) {
    queue.hold(benchmark.getMetadata().getUid(), store.checkpoint().selection().nodes());
    if (store.isOfThisVersion()) {
      return new Loaded(Planner.plan(benchmark.specOrEmpty().withoutTtl(), store.policy()), null);
    }
    Finding upgraded =
        Reason.Aborted.about(
            Subject.RUN,
            "The operator changed to version %s during the run, and cannot finish what another began."
                .formatted(store.operatorVersion()),
            "What was measured is kept. Run it again: kubectl rdmabench rerun " + benchmark.name());
    return new Loaded(
        null, Verdict.unmeasured(List.of(upgraded), Benchmarks.isCancelled(benchmark)));
  }
}
