package io.rdmabench.model.store;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptions;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.model.results.GradedPairs;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.results.TableReader;
import io.rdmabench.model.results.Thresholds;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.model.topology.SubnetSurvey;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the documents in a run's ConfigMaps.
 *
 * @param lister lists ConfigMaps in the run's namespace
 */
public record StoredRun(
    RunRef run, Function<ListOptions, KubernetesResourceList<ConfigMap>> lister) {
  /** A key of the checkpoint's ConfigMap. */
  public static final String VERSION_KEY = "operator-version";

  /**
   * What the checkpoint's ConfigMap holds.
   *
   * @param operatorVersion the release that began the run. Release 0.1.0 did not store it.
   */
  public record VersionedCheckpoint(RunCheckpoint checkpoint, @Nullable String operatorVersion) {}

  /** Absent until the run leaves the queue. */
  public Optional<RunCheckpoint> checkpoint() {
    return versionedCheckpoint().map(VersionedCheckpoint::checkpoint);
  }

  /** The release that began the run. Release 0.1.0 did not store it. */
  public @Nullable String operatorVersion() {
    return versionedCheckpoint().map(VersionedCheckpoint::operatorVersion).orElse(null);
  }

  public Optional<VersionedCheckpoint> versionedCheckpoint() {
    return configMaps(Role.CHECKPOINT)
        .filter(stored -> stored.getMetadata().getName().equals(run.name(Role.CHECKPOINT)))
        .findFirst()
        .map(
            stored ->
                new VersionedCheckpoint(
                    Chunk.in(stored).read(RunCheckpoint.class).getFirst(),
                    stored.getData().get(VERSION_KEY)));
  }

  public Stream<Outcome> outcomes() {
    return writtenByRunners(Role.RESULTS, Outcome.class, outcome -> outcome.client().node());
  }

  public Stream<StorageOutcome> storageOutcomes() {
    return writtenByRunners(Role.STORAGE, StorageOutcome.class, StorageOutcome::node);
  }

  public Stream<SubnetSurvey> surveys() {
    return writtenByRunners(Role.SURVEY, SubnetSurvey.class, SubnetSurvey::node);
  }

  /** The hosts whose runners have reported. */
  public List<Host> hosts() {
    return documents(Role.STATE, RunnerState.class).map(RunnerState::host).toList();
  }

  /** The findings, worst first. There are none until the run ends. */
  public List<Finding> findings() {
    // The API server lists by name, and so chunk 10 before chunk 2.
    return configMaps(Role.FINDINGS)
        .sorted(comparingInt(stored -> stored.getMetadata().getName().length()))
        .flatMap(stored -> Chunk.in(stored).read(Finding.class).stream())
        .toList();
  }

  /** The run's table with its stored grades. The outcomes are read a page at a time. */
  public ResultTable results(RdmaBenchmark benchmark, List<StorageMeasurement> storage) {
    return new TableReader(
            benchmark.specOrEmpty(),
            requireNonNullElse(benchmark.statusOrEmpty().tests(), List.of()),
            findings(),
            documents(Role.THRESHOLDS, Thresholds.class).toList(),
            checkpoint().map(RunCheckpoint::busyNodes).orElse(Set.of()))
        .read(outcomes(), storage, documents(Role.GRADES, GradedPairs.class));
  }

  /** All that is stored in one role, read a page at a time. */
  public <T> Stream<T> documents(Role role, Class<T> type) {
    return configMaps(role).flatMap(stored -> Chunk.in(stored).read(type).stream());
  }

  public Stream<ConfigMap> configMaps(Role role) {
    return Paged.list(
        page -> lister.apply(page.edit().withLabelSelector(run.labelSelector(role)).build()));
  }

  /** Throws if a runner has stored a document about another node. */
  private <T> Stream<T> writtenByRunners(Role role, Class<T> type, Function<T, String> nodeOf) {
    return configMaps(role)
        .flatMap(
            stored -> {
              List<T> documents = Chunk.in(stored).read(type);
              for (String node : documents.stream().map(nodeOf).distinct().toList()) {
                run.requireAuthor(stored.getMetadata().getName(), role, node);
              }
              return documents.stream();
            });
  }
}
