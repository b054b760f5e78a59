package io.rdmabench.operator.store;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.model.store.RunRef.Role;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Caches the summary of each finished benchmark. */
@Singleton
public final class RunSummaries {
  private final ChartNamespace namespace;
  private final Map<String, RunSummary> byUid = new ConcurrentHashMap<>();

  public RunSummaries(ChartNamespace namespace) {
    this.namespace = namespace;
  }

  public RunSummary of(RdmaBenchmark ended) {
    RunSummary summary = ifCached(ended).orElseGet(() -> read(ended));
    byUid.put(ended.getMetadata().getUid(), summary);
    return summary;
  }

  /** Never waits for the API server. */
  public Optional<RunSummary> ifCached(RdmaBenchmark ended) {
    return Optional.ofNullable(byUid.get(ended.getMetadata().getUid()));
  }

  public void retainOnly(Set<String> uids) {
    byUid.keySet().retainAll(uids);
  }

  private RunSummary read(RdmaBenchmark ended) {
    RunObjects objects = namespace.objectsOf(ended);
    BenchmarkStatus status = ended.statusOrEmpty();
    return RunSummary.of(
        objects.chunks(Role.NODE_SUMMARIES),
        status.omittedFindings() == null
            ? requireNonNullElse(status.findings(), List.of())
            : objects.stored().findings());
  }
}
