package io.rdmabench.analysis.storage;

import static java.util.stream.Collectors.toCollection;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.storage.HostObservations;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What the storage tests add to a run's verdict. {@link StorageJudge} fills it, test by test.
 *
 * @param results the graded series, one for each test and profile
 * @param incompleteNodes the clients that lack a measurement
 */
public record StorageVerdict(
    List<Finding> findings,
    List<TestSummary> summaries,
    List<ResultSeries> results,
    Set<String> incompleteNodes,
    List<PeerObservations> observations) {

  /** A host's counters and kernel log during its traffic with this peer. */
  public record PeerObservations(HostObservations observations, String peer) {}

  public StorageVerdict() {
    this(
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new HashSet<>(),
        new ArrayList<>());
  }

  public Set<String> measuredNodes() {
    return nodesWith(_ -> true);
  }

  /** The clients that lack a measurement, or have an abnormal grade. */
  public Set<String> unclearedNodes() {
    Set<String> nodes = nodesWith(Grade::isAbnormal);
    nodes.addAll(incompleteNodes);
    return nodes;
  }

  private Set<String> nodesWith(Predicate<Grade> grade) {
    return results.stream()
        .flatMap(series -> series.rows().stream())
        .filter(row -> row.hasValue() && grade.test(row.grade()))
        .map(row -> row.client().node())
        .collect(toCollection(HashSet::new));
  }
}
