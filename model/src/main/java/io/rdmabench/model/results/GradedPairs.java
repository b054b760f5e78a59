package io.rdmabench.model.results;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of grades: pairs of one workload that have the same grade and peer group. The
 * values are not repeated here, since the measurements hold them.
 *
 * @param pairs absent in a workload's largest entry, which stands for all pairs not listed
 */
public record GradedPairs(
    WorkloadId workload,
    Metric metric,
    Grade grade,
    @Nullable PeerGroup group,
    @Nullable List<ListedPair> pairs) {

  /** Keeps an entry within one chunk of a stored run. */
  private static final int MAX_PAIRS = 1000;

  /**
   * A pair in an entry.
   *
   * @param round that of the graded reading, if the pair was measured more than once
   */
  public record ListedPair(PortId client, PortId server, @Nullable Integer round) {}

  static List<GradedPairs> of(ResultSeries series) {
    Function<PairResult, GradedPairs> entryOf =
        row -> new GradedPairs(row.workload(), row.metric(), row.grade(), row.group(), null);

    GradedPairs largest =
        series.rows().stream()
            .filter(PairResult::isSingleValue)
            .collect(groupingBy(entryOf, LinkedHashMap::new, counting()))
            .entrySet()
            .stream()
            .max(Map.Entry.comparingByValue())
            .map(Map.Entry::getKey)
            .orElse(null);
    Map<GradedPairs, List<ListedPair>> listed = new LinkedHashMap<>();
    for (PairResult row : series.rows()) {
      GradedPairs entry = entryOf.apply(row);
      if (!row.isSingleValue() || !entry.equals(largest)) {
        Integer round = row.samples().size() > 1 ? row.sample().round() : null;
        listed
            .computeIfAbsent(entry, _ -> new ArrayList<>())
            .add(new ListedPair(row.client().id(), row.server().id(), round));
      }
    }
    var entries = new ArrayList<>(Stream.ofNullable(largest).toList());
    listed.forEach(
        (entry, pairs) ->
            pairs.stream()
                .gather(Gatherers.windowFixed(MAX_PAIRS))
                .forEach(some -> entries.add(entry.listing(some))));
    return entries;
  }

  /** Restores these grades. The entries of a workload may be applied in any order. */
  void applyTo(ResultSeries series) {
    if (pairs == null) {
      series.grade(row -> row.grade() == Grade.Ungraded ? row.with(grade, group) : row);
      return;
    }
    for (ListedPair listed : pairs) {
      series.grade(
          new PortPair(listed.client(), listed.server()),
          row ->
              row.samples().stream()
                  .filter(sample -> Objects.equals(listed.round(), sample.round()))
                  .findFirst()
                  .map(row::showing)
                  .orElse(row)
                  .with(grade, group));
    }
  }

  private GradedPairs listing(List<ListedPair> some) {
    return new GradedPairs(workload, metric, grade, group, some);
  }
}
