package io.rdmabench.cli.cluster;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.rdmabench.analysis.compare.ComparedRun;
import io.rdmabench.analysis.judge.Reports;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.select.ExclusionFindings;
import io.rdmabench.analysis.storage.StorageMeasurements;
import io.rdmabench.analysis.switches.SeenTopology;
import io.rdmabench.cli.command.CommandException;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.MeasurementMapper;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.ExcludedNode;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.RunnerLog;
import io.rdmabench.model.results.GradedPairs;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.results.TableReader;
import io.rdmabench.model.results.Thresholds;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.model.store.StoredRun;
import io.rdmabench.model.store.StoredRun.VersionedCheckpoint;
import io.rdmabench.model.topology.SubnetSurvey;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds a benchmark's report from its status and its ConfigMaps. Until its first round it has only
 * its status.
 */
public final class ReportFetcher {
  private final RdmaBenchmark benchmark;
  private final BenchmarkStatus status;
  private final Optional<StoredRun> stored;

  public ReportFetcher(KubernetesClient client, RdmaBenchmark benchmark) {
    this.benchmark = benchmark;
    status = benchmark.statusOrEmpty();
    stored =
        Optional.ofNullable(status.resultsRef())
            .map(
                where ->
                    new StoredRun(
                        new RunRef(
                            benchmark.name(), benchmark.getMetadata().getUid(), where.namespace()),
                        client.configMaps().inNamespace(where.namespace())::list));
  }

  public Report report() {
    return explainingErrors(
        () -> {
          List<Host> hosts = hosts();
          ObjectMapper mapper = MeasurementMapper.create();
          List<Outcome> outcomes =
              stored.stream()
                  .flatMap(run -> run.configMaps(Role.RESULTS))
                  .flatMap(chunk -> Chunk.in(chunk).read(Outcome.class, mapper).stream())
                  .toList();
          Optional<VersionedCheckpoint> saved = stored.flatMap(StoredRun::versionedCheckpoint);
          Report report =
              Reports.of(
                      header(),
                      verdict(saved.map(VersionedCheckpoint::checkpoint)),
                      thresholds(),
                      documents(Role.GRADES, GradedPairs.class).toList(),
                      outcomes,
                      hosts)
                  .withStorage(storage(hosts))
                  .withTopology(
                      SeenTopology.withRouters(
                          hosts, documents(Role.SURVEY, SubnetSurvey.class).toList(), outcomes))
                  .measuredBy(saved.map(VersionedCheckpoint::operatorVersion).orElse(null));
          checkWhole(report);
          return report;
        });
  }

  /** The verdict alone, for a caller who may not read the ConfigMaps. */
  public Report summary() {
    return Reports.of(header(), verdict(statusFindings()), List.of(), List.of());
  }

  public List<Thresholds> thresholds() {
    return explainingErrors(() -> documents(Role.THRESHOLDS, Thresholds.class).toList());
  }

  public List<RunnerLog> logs() {
    return explainingErrors(() -> documents(Role.LOGS, RunnerLog.class).toList());
  }

  /** The run as one side of a comparison. Only its table is kept, not its measurements. */
  public ComparedRun run() {
    return explainingErrors(
        () -> {
          List<Host> hosts = hosts();
          List<StorageMeasurement> storage = storage(hosts);
          ResultTable table =
              stored.map(run -> run.results(benchmark, storage)).orElse(ResultTable.EMPTY);
          Optional<VersionedCheckpoint> saved = stored.flatMap(StoredRun::versionedCheckpoint);
          return new ComparedRun(
                  benchmark.name(),
                  benchmark.specOrEmpty(),
                  hosts,
                  table,
                  storage,
                  verdict(saved.map(VersionedCheckpoint::checkpoint)).findings())
              .measuredBy(saved.map(VersionedCheckpoint::operatorVersion).orElse(null));
        });
  }

  public Report.Benchmark header() {
    return new Report.Benchmark(
        benchmark.name(),
        benchmark.getMetadata().getUid(),
        instant(status.startTime()),
        instant(status.completionTime()),
        benchmark.specOrEmpty(),
        null);
  }

  /** A run that is under way or was aborted has no findings yet for the nodes that became busy. */
  private Verdict verdict(Optional<RunCheckpoint> saved) {
    var findings =
        new ArrayList<>(
            status.omittedFindings() == null
                ? statusFindings()
                : stored.map(StoredRun::findings).orElseGet(this::statusFindings));
    Set<String> reported = TableReader.busyNodesIn(findings);
    saved.stream()
        .flatMap(checkpoint -> checkpoint.exclusions().stream())
        .filter(each -> each.kind() == ExcludedNode.Kind.Busy && !reported.contains(each.node()))
        .forEach(each -> findings.add(ExclusionFindings.of(each)));
    return verdict(findings);
  }

  private Verdict verdict(List<Finding> findings) {
    return new Verdict(
        benchmark.phase(),
        requireNonNullElse(status.message(), "The operator has not yet taken it up."),
        requireNonNullElse(status.tests(), List.of()),
        findings,
        Set.of(),
        ResultTable.EMPTY);
  }

  private List<Finding> statusFindings() {
    return requireNonNullElse(status.findings(), List.of());
  }

  private List<Host> hosts() {
    return stored.map(StoredRun::hosts).orElse(List.of()).stream()
        .sorted(comparing(Host::node, Words.NATURAL_ORDER))
        .toList();
  }

  private List<StorageMeasurement> storage(List<Host> hosts) {
    return StorageMeasurements.of(documents(Role.STORAGE, StorageOutcome.class).toList(), hosts);
  }

  private <T> Stream<T> documents(Role role, Class<T> type) {
    return stored.stream().flatMap(run -> run.documents(role, type));
  }

  /** Refuses a report with missing measurements, which could contradict its own verdict. */
  private void checkWhole(Report report) {
    long judged = report.tests().stream().mapToLong(TestSummary::measurements).sum();
    long found =
        report.measurements().stream().filter(measured -> !measured.retest()).count()
            + report.storageMeasurements().size();
    if (found < judged) {
      throw new CommandException(
          "The stored results of %s are cut short: %d of its %d measurements are left. Some of its ConfigMaps were deleted. Its verdict is still in: kubectl get rdmabenchmark %1$s -o yaml"
              .formatted(benchmark.name(), found, judged));
    }
  }

  private <T> T explainingErrors(Supplier<T> reading) {
    try {
      return reading.get();
    } catch (UncheckedIOException e) {
      throw unreadable(benchmark.name(), e);
    }
  }

  /** The error for stored results that cannot be unpacked or parsed. */
  public static CommandException unreadable(String name, UncheckedIOException failure) {
    return new CommandException(
        failure.getCause() instanceof JsonMappingException
            ? "The stored results of %s hold a value that this rdmabench does not know. If the chart is of a newer version, upgrade rdmabench."
                .formatted(name)
            : "The stored results of %s are damaged: a ConfigMap cannot be unpacked. Run it again with kubectl rdmabench rerun."
                .formatted(name));
  }

  private static @Nullable Instant instant(@Nullable String time) {
    return time == null ? null : Instant.parse(time);
  }
}
