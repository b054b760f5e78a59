package io.rdmabench.operator;

import io.rdmabench.analysis.recurring.EndedRun;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.spec.Mode;
import io.rdmabench.crds.store.StoredRun;
import java.util.Optional;

/** Reads what the runs of a schedule have stored of their nodes. */
public record EndedRuns(Cluster cluster) {
  /** Nothing of one that was cancelled, or never left the queue. */
  public Optional<EndedRun> read(RdmaBenchmark run) {
    var stored = new StoredRun(cluster.client(), cluster.refOf(run));
    return Optional.of(run)
        .filter(Benchmarks::hasVerdict)
        .flatMap(_ -> stored.ledger())
        .map(
            ledger ->
                new EndedRun(
                    Benchmarks.nameOf(run),
                    Benchmarks.triggerOf(run),
                    ledger.startedAt(),
                    Benchmarks.endOf(run),
                    ledger.selection(),
                    cluster.digests().of(run).nodes().toList(),
                    stored.findings(),
                    run.specOrEmpty().mode() == Mode.Inspect));
  }
}
