package io.rdmabench.analysis.judge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.fabric.Ceiling;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.judge.Component.DataFlow;
import io.rdmabench.analysis.judge.Component.DirectedComponent;
import io.rdmabench.analysis.results.WorkloadCriteria;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.finding.Subject;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.PeerGroup;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Settings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Grades each pair of one workload against its peer group's reference and its threshold. */
final class WorkloadGrader {
  /** With fewer pairs than this, the reference may itself be the one slow reading. */
  private static final int MIN_PAIRS_FOR_REFERENCE = 3;

  private final ResultSeries series;
  private final WorkloadCriteria criteria;
  private final Fabric fabric;
  private final Metric metric;
  private final Map<GroupKey, PeerGroup> groups = new LinkedHashMap<>();
  private final List<SlowPair> slowPairs = new ArrayList<>();
  private final List<SlowPair> inconclusive = new ArrayList<>();
  private final Map<DirectedComponent, PairCounts> counts = new LinkedHashMap<>();

  /** What two pairs must have in common to be comparable. */
  record GroupKey(@Nullable Ceiling ceiling, boolean acrossGroups, boolean acrossRails) {}

  /** The pairs that cross one component in one direction. */
  static final class PairCounts {
    final List<SlowPair> slow = new ArrayList<>();
    int good;
    int retested;
  }

  WorkloadGrader(ResultSeries series, WorkloadCriteria criteria) {
    this.series = series;
    this.criteria = criteria;
    fabric = criteria.fabric();
    metric = series.metric();
    series
        .firstValuesBy(row -> groupKey(row.pair()))
        .forEach((key, values) -> groups.put(key, peerGroup(key, values)));
    series.grade(row -> row.sample().isEvidence() ? grade(row) : row);
    countPairs();
  }

  WorkloadCriteria criteria() {
    return criteria;
  }

  /** The pairs that failed, or were slow in every reading. These can show a fault. */
  List<SlowPair> slowPairs() {
    return slowPairs;
  }

  /** The other pairs that had a slow reading: Recovered, Disturbed or Unconfirmed. */
  Stream<SlowPair> inconclusive(Grade grade) {
    return inconclusive.stream().filter(slow -> slow.row().grade() == grade);
  }

  /** The counts of each component that a slow pair crosses. */
  Map<DirectedComponent, PairCounts> counts() {
    return counts;
  }

  /** Grades a slow pair as unconfirmed, because no retest or located fault supports it. */
  void markUnconfirmed(SlowPair slow) {
    series.grade(slow.pair(), row -> row.with(Grade.Unconfirmed));
  }

  GroupKey groupKey(PortPair pair) {
    return new GroupKey(
        criteria.ceilingOf(pair),
        !fabric.groupOf(pair.client()).equals(fabric.groupOf(pair.server())),
        !pair.client().rail().equals(pair.server().rail()));
  }

  /** One end's port. Direction follows the data, so a read flows from the server. */
  DirectedComponent portOf(PortPair pair, boolean client) {
    Settings settings = criteria.workload().settings();
    boolean undirected =
        criteria.isLatency()
            || settings.bidirectional()
            || settings.operation().isAtomic()
            || pair.client().equals(pair.server());
    return new DirectedComponent(
        Component.of(client ? pair.client() : pair.server()),
        undirected
            ? DataFlow.EITHER
            : client == (settings.operation() == Operation.Read) ? DataFlow.IN : DataFlow.OUT);
  }

  /** All components that a pair's traffic crosses. */
  List<DirectedComponent> pathOf(PortPair pair) {
    var path = new LinkedHashSet<DirectedComponent>();
    boolean acrossGroups = groupKey(pair).acrossGroups();
    for (DirectedComponent end : List.of(portOf(pair, true), portOf(pair, false))) {
      PortId port = end.component().port();
      path.add(end);
      path.add(new DirectedComponent(Component.rail(port.rail()), DataFlow.EITHER));
      if (acrossGroups) {
        path.add(new DirectedComponent(Component.groupOf(port, fabric), end.flow()));
      }
    }
    return List.copyOf(path);
  }

  /** SlowFabric, for each peer group whose reference misses the default threshold. */
  List<Finding> slowFabricFindings() {
    return groups.values().stream()
        .filter(group -> isSlowAsAWhole(group) && criteria.expectations().isEmpty())
        .map(this::slowFabric)
        .toList();
  }

  private Finding slowFabric(PeerGroup group) {
    double ceilingGbps = requireNonNull(group.ceilingGbps());
    return Reason.SlowFabric.about(
        Subject.RUN.inTest(series.workload().test()),
        "%s gives a median of %s over %d pairs%s: %s of the ceiling of %s, where %s is required."
            .formatted(
                series.workload().label(),
                Figures.gbps(group.reference()),
                group.pairs(),
                group.acrossGroups() ? " between groups" : "",
                Words.percent(group.reference() / ceilingGbps),
                Figures.gbps(ceilingGbps),
                Words.percent(WorkloadCriteria.MIN_SHARE_OF_CEILING)),
        group.acrossGroups()
            ? "Check the spine for oversubscription and for flows that collide;"
                + " maxConcurrentPairs tells those from a fault."
            : Reason.SlowFabric.remedy());
  }

  private PeerGroup peerGroup(GroupKey key, double[] values) {
    return new PeerGroup(
        PeerGroup.referenceOf(values, metric),
        values.length,
        criteria.isLatency() ? null : criteria.ceilingGbps(key.ceiling()),
        criteria.threshold(key.ceiling()).orElse(null),
        key.acrossGroups(),
        key.acrossRails());
  }

  private PairResult grade(PairResult ungraded) {
    PairResult row = ungraded.with(ungraded.grade(), groups.get(groupKey(ungraded.pair())));
    if (!row.hasValue()) {
      slowPairs.add(new SlowPair(this, row, null));
      return row;
    }
    SlowPair slow = shortfall(row).orElse(null);
    if (slow != null) {
      Grade grade =
          row.isRetested() && hasUnknownCeiling(row)
              ? Grade.Unconfirmed
              : row.isDisturbed() ? Grade.Disturbed : slow.row().grade();
      (grade.fails() ? slowPairs : inconclusive).add(slow.with(grade));
      return row.with(grade);
    }
    Optional<SlowPair> slowAtFirst =
        row.isRetested() && row.hasPlannedValue()
            ? shortfall(row.showing(row.first()))
            : Optional.empty();
    slowAtFirst.ifPresent(first -> inconclusive.add(first.with(Grade.Recovered)));
    if (missedThreshold(row).isPresent()) {
      return row.with(row.isDisturbed() ? Grade.Disturbed : Grade.BelowThreshold);
    }
    return row.with(
        slowAtFirst.isPresent() ? Grade.Recovered : row.gradeWithin(criteria.tolerance()));
  }

  /** Present if the row's reading sets it apart from the other pairs. */
  private Optional<SlowPair> shortfall(PairResult row) {
    PeerGroup group = row.group();
    // Two hosts may differ in what the CPU limits, and two readings cannot show which one is wrong.
    boolean comparable =
        criteria.canFillLink() || (group != null && group.pairs() >= MIN_PAIRS_FOR_REFERENCE);
    if (comparable && row.score() < metric.minScore(criteria.tolerance())) {
      return Optional.of(new SlowPair(this, row.with(Grade.Slow), null));
    }
    return missedThreshold(row)
        .filter(_ -> group == null || !isSlowAsAWhole(group))
        .map(threshold -> new SlowPair(this, row.with(Grade.BelowThreshold), threshold));
  }

  private Optional<Double> missedThreshold(PairResult row) {
    return criteria
        .threshold(criteria.ceilingOf(row.pair()))
        .filter(value -> metric.score(row.value(), value) < 1);
  }

  /** Whether the reference itself misses the threshold, which then singles out no pair. */
  private boolean isSlowAsAWhole(PeerGroup group) {
    return (group.pairs() >= MIN_PAIRS_FOR_REFERENCE || !criteria.expectations().isEmpty())
        && group.threshold() != null
        && metric.score(group.reference(), group.threshold()) < 1;
  }

  /** A perftest server is given our own port's ceiling, and its link may simply be slower. */
  private boolean hasUnknownCeiling(PairResult row) {
    return criteria.expectations().isEmpty() && !row.server().hasDevice();
  }

  private void countPairs() {
    if (slowPairs.isEmpty()) {
      return;
    }
    for (SlowPair slow : slowPairs) {
      slow.path()
          .forEach(each -> counts.computeIfAbsent(each, _ -> new PairCounts()).slow.add(slow));
    }
    Set<PortPair> notGood =
        Stream.concat(slowPairs.stream(), inconclusive.stream())
            .filter(slow -> slow.row().grade() != Grade.Recovered)
            .map(SlowPair::pair)
            .collect(toSet());
    for (PairResult row : series.rows()) {
      for (DirectedComponent crossed : pathOf(row.pair())) {
        PairCounts own = counts.get(crossed);
        if (own != null && row.sample().isEvidence()) {
          own.good += notGood.contains(row.pair()) ? 0 : 1;
          own.retested += row.isRetested() ? 1 : 0;
        }
      }
    }
  }
}
