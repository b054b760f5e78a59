package io.rdmabench.model.results;

import io.rdmabench.crds.status.TestSummary.Spread;
import io.rdmabench.model.timeline.Timeline;
import io.rdmabench.model.workload.PortPair;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of one workload, one for each pair. It has at least one. */
public final class ResultSeries {
  private final PackedRows rows;
  private final WorkloadId workload;
  private final Metric metric;
  private final boolean incast;
  private final @Nullable Timeline timeline;
  private final List<Thresholds> thresholds;

  ResultSeries(
      PackedRows rows, boolean incast, List<Thresholds> thresholds, @Nullable Timeline timeline) {
    this.rows = rows;
    this.timeline = timeline;
    this.incast = incast;
    this.thresholds = thresholds;
    workload = rows.getFirst().workload();
    metric = rows.getFirst().metric();
  }

  public WorkloadId workload() {
    return workload;
  }

  /** The metric that it is graded on. */
  public Metric metric() {
    return metric;
  }

  /** Whether each value is the sum of the flows into one port. A failed flow has its own row. */
  public boolean isIncast() {
    return incast;
  }

  /** One entry for each ceiling. Empty for storage, and for a run that has not been judged. */
  public List<Thresholds> thresholds() {
    return thresholds;
  }

  /** Present in a burn-in, whose rows keep only their last planned reading. */
  public Optional<Timeline> timeline() {
    return Optional.ofNullable(timeline);
  }

  /** The row, graded on its reading of a round. Empty if it has none. */
  public Optional<PairResult> showingRound(PairResult row, int round) {
    Optional<Sample> kept =
        row.samples().stream().filter(sample -> sample.round() == round).findFirst();
    return kept.map(row::showing)
        .or(
            () ->
                timeline()
                    .flatMap(all -> all.pair(row.pair()))
                    .flatMap(history -> BurnInRows.sampleOf(history, row, round))
                    .map(sample -> row.withSample(row.samples().size(), sample).showing(sample)));
  }

  /** A view that creates each row as it is read. In a large run, do not copy it. */
  public List<PairResult> rows() {
    return Collections.unmodifiableList(rows);
  }

  public Optional<PairResult> row(PortPair pair) {
    int index = rows.find(pair);
    return index < 0 ? Optional.empty() : Optional.of(rows.get(index));
  }

  public Optional<Spread> spread(Metric of) {
    return spread(row -> row.sample().values().get(of));
  }

  /**
   * The lowest, median and highest figure of the rows that have one. The median is that of the
   * planned pairs, because the others were chosen for being suspect.
   */
  public Optional<Spread> spread(Function<PairResult, @Nullable Double> figure) {
    Optional<Spread> planned = Spread.of(figures(figure, PairResult::isPlanned));
    return Spread.of(figures(figure, _ -> true))
        .map(all -> new Spread(all.min(), planned.orElse(all).median(), all.max()));
  }

  /** The values that references are chosen from, by a key: the undisturbed first readings. */
  public <K> Map<K, double[]> firstValuesBy(Function<PairResult, K> key) {
    Map<K, DoubleStream.Builder> collected = new LinkedHashMap<>();
    for (PairResult row : rows) {
      if (row.hasPlannedValue() && row.first().validity() == Sample.Validity.VALID) {
        collected
            .computeIfAbsent(key.apply(row), _ -> DoubleStream.builder())
            .add(row.first().value(metric));
      }
    }
    Map<K, double[]> values = new LinkedHashMap<>();
    collected.forEach((each, builder) -> values.put(each, builder.build().toArray()));
    return values;
  }

  /** Replaces each row by its graded form. Outputs must not call this. */
  public void grade(UnaryOperator<PairResult> rule) {
    for (int index = 0; index < rows.size(); index++) {
      rows.update(index, rule.apply(rows.get(index)));
    }
  }

  /** Grades one pair's row, if it has one. */
  public void grade(PortPair pair, UnaryOperator<PairResult> rule) {
    int index = rows.find(pair);
    if (index >= 0) {
      rows.update(index, rule.apply(rows.get(index)));
    }
  }

  private DoubleStream figures(
      Function<PairResult, @Nullable Double> figure, Predicate<PairResult> which) {
    return rows.stream()
        .filter(which.and(PairResult::hasValue))
        .flatMap(row -> Stream.ofNullable(figure.apply(row)))
        .mapToDouble(Double::doubleValue);
  }
}
