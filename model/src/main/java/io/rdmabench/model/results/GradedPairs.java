package io.rdmabench.model.results;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summarizingDouble;

import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of grades: pairs of one workload that have the same grade and peer group. The
 * values are not repeated here, since the measurements hold them.
 *
 * @param pairs absent in a workload's largest entry, which stands for the pairs that are not listed
 * @param range present only in that entry: the lowest and the highest value that it stands for
 */
public record GradedPairs(
    WorkloadId workload,
    Metric metric,
    Grade grade,
    @Nullable PeerGroup group,
    @Nullable List<ListedPair> pairs,
    @Nullable ValueRange range) {

  /** Keeps an entry within one chunk of a stored run. */
  private static final int MAX_PAIRS = 1000;

  /** A pair in an entry, and the round of the reading that was graded. */
  public record ListedPair(PortId client, PortId server, int round) {}

  /** In the unit of the metric. Both ends are included. */
  public record ValueRange(double min, double max) {
    boolean contains(double value) {
      return min <= value && value <= max;
    }
  }

  private record EntryKey(Grade grade, @Nullable PeerGroup group) {
    static EntryKey of(PairResult row) {
      return new EntryKey(row.grade(), row.group());
    }

    GradedPairs entry(
        ResultSeries series, @Nullable List<ListedPair> pairs, @Nullable ValueRange range) {
      return new GradedPairs(series.workload(), series.metric(), grade, group, pairs, range);
    }
  }

  static List<GradedPairs> of(ResultSeries series) {
    Map<EntryKey, DoubleSummaryStatistics> values =
        series.rows().stream()
            .filter(PairResult::isSingleValue)
            .collect(
                groupingBy(EntryKey::of, LinkedHashMap::new, summarizingDouble(PairResult::value)));
    var entries = new ArrayList<GradedPairs>();
    EntryKey unlisted = null;
    if (!values.isEmpty()) {
      var largest =
          Collections.max(values.entrySet(), comparingLong(each -> each.getValue().getCount()));
      unlisted = largest.getKey();
      var range = new ValueRange(largest.getValue().getMin(), largest.getValue().getMax());
      entries.add(unlisted.entry(series, null, range));
    }

    Map<EntryKey, List<ListedPair>> listed = new LinkedHashMap<>();
    for (PairResult row : series.rows()) {
      if (!row.isSingleValue() || !EntryKey.of(row).equals(unlisted)) {
        listed
            .computeIfAbsent(EntryKey.of(row), _ -> new ArrayList<>())
            .add(new ListedPair(row.client().id(), row.server().id(), row.sample().round()));
      }
    }
    listed.forEach(
        (key, pairs) ->
            pairs.stream()
                .gather(Gatherers.windowFixed(MAX_PAIRS))
                .forEach(some -> entries.add(key.entry(series, some, null))));
    return entries;
  }

  /**
   * Restores these grades. The entries of a workload may be applied in any order. A runner may
   * store a reading after the verdict, and an entry may be lost with its ConfigMap, so an unlisted
   * pair stays ungraded if its value is outside the range.
   */
  void applyTo(ResultSeries series) {
    if (range != null) {
      series.grade(
          row ->
              row.grade() == Grade.Ungraded && range.contains(row.value())
                  ? row.with(grade, group)
                  : row);
    } else if (pairs != null) {
      for (ListedPair listed : pairs) {
        series.grade(
            new PortPair(listed.client(), listed.server()),
            row ->
                series
                    .showingRound(row, listed.round())
                    .map(shown -> shown.with(grade, group))
                    .orElse(row));
      }
    }
  }
}
