package io.rdmabench.analysis.experiment;

import io.rdmabench.analysis.results.Reading;
import io.rdmabench.analysis.results.WorkloadCriteria;
import io.rdmabench.model.workload.PortPair;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** What the planned readings of one workload show of each end, before any experiment. */
final class FirstReadings {
  private final Examination exam;
  private final Peers peers;
  private final Map<End, PortPair> uncleared = new LinkedHashMap<>();
  private final BitSet measured = new BitSet();
  private final BitSet fine = new BitSet();

  /** For each end, the highest ceiling that it has been seen to reach; negative if none. */
  private final double[] shownGbps;

  /** A flow of an all-to-all has only a share of its ends, so they show what they can by a sum. */
  private final Map<End, Double> sumsGbps = new HashMap<>();

  FirstReadings(Examination exam, Peers peers) {
    this.exam = exam;
    this.peers = peers;
    shownGbps = new double[peers.ends()];
    Arrays.fill(shownGbps, -1);
    WorkloadCriteria criteria = exam.criteria();
    if (!criteria.flowsByPort().isEmpty()) {
      exam.planned()
          .forEach(
              flow ->
                  exam.endsOf(flow.pair())
                      .forEach(end -> sumsGbps.merge(end, exam.valueOf(flow), Double::sum)));
    }
    // The sender of an incast's failed flow is not measured on its own.
    exam.planned()
        .filter(reading -> !criteria.test().isIncast() || !reading.failed())
        .forEach(this::add);
    if (criteria.resize() != null && criteria.test().isCollective()) {
      // One dead link ends a whole ring, so the other ports have yet to be measured.
      exam.series().rows().stream()
          .filter(row -> row.first().problem() != null)
          .forEach(row -> addEnds(row.pair()));
    }
    uncleared
        .entrySet()
        .removeIf(
            each ->
                shownGbps[peers.indexOf(each.getKey())]
                    >= Examination.SAME_CEILING_SHARE * exam.aloneGbps(each.getValue()));
  }

  /** Each end that has yet to show what it can do, with its planned pair of the highest ceiling. */
  Map<End, PortPair> uncleared() {
    return uncleared;
  }

  boolean wasMeasured(End end) {
    return measured.get(peers.indexOf(end));
  }

  boolean wasEverFine(End end) {
    return fine.get(peers.indexOf(end));
  }

  int measuredEnds() {
    return measured.cardinality();
  }

  private void add(Reading reading) {
    addEnds(reading.pair());
    double ceilingGbps = exam.aloneGbps(reading.pair());
    boolean goesBySum = !sumsGbps.isEmpty() && ceilingGbps > 0 && !reading.failed();
    for (End end : exam.endsOf(reading.pair())) {
      int index = peers.indexOf(end);
      boolean clears =
          goesBySum
              ? sumsGbps.getOrDefault(end, 0.0) >= exam.references().requiredToClear(reading)
              : !exam.fallsShort(reading);
      shownGbps[index] = Math.max(shownGbps[index], clears ? ceilingGbps : -1);
      fine.set(index, fine.get(index) || !exam.isLow(reading));
    }
  }

  private void addEnds(PortPair pair) {
    for (End end : exam.endsOf(pair)) {
      measured.set(peers.indexOf(end));
      uncleared.merge(end, pair, (one, other) -> exam.reachesCeilingOf(one, other) ? one : other);
    }
  }
}
