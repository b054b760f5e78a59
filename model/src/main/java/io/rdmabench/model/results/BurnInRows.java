package io.rdmabench.model.results;

import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.timeline.PairHistory;
import io.rdmabench.model.timeline.Timeline;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Settings;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * Keeps one planned reading for each pair of a burn-in, and leaves the others to its timeline. That
 * reading is the last, since the experiments follow it. A failure stands only if the pair was never
 * measured.
 */
final class BurnInRows {
  private static final Comparator<Sample> LEAST_TELLING_FIRST =
      Comparator.comparing((Sample sample) -> sample.problem() == null)
          .thenComparing(sample -> sample.problem() != null && sample.problem().reason().fails())
          .thenComparingInt(Sample::round);

  final Timeline timeline = new Timeline();
  private final Map<PortPair, Integer> indexes = new HashMap<>();

  void add(PairResult row, PackedRows rows) {
    Sample sample = row.sample();
    if (sample.problem() == null) {
      timeline.addValue(row.client(), row.server(), sample.round(), row.value());
    }
    Integer index = indexes.get(row.pair());
    if (index == null) {
      rows.add(row);
      indexes.put(rows.getLast().pair(), rows.size() - 1);
    } else if (LEAST_TELLING_FIRST.compare(sample, rows.get(index).sample()) > 0) {
      rows.replace(index, row);
    }
  }

  /** A row's reading in a round, with the graded figure alone. */
  static Optional<Sample> sampleOf(PairHistory history, PairResult row, int round) {
    Problem problem = history.problem().filter(each -> each.round() == round).orElse(null);
    OptionalDouble value = history.values().at(round);
    if (problem == null && value.isEmpty()) {
      return Optional.empty();
    }
    Map<Metric, Double> values = new EnumMap<>(Metric.class);
    if (problem == null) {
      // The timeline holds floats, whose shortest decimal form is the figure that was stored.
      double figure = Double.parseDouble(Float.toString((float) value.orElseThrow()));
      values.put(row.metric(), figure);
      if (row.metric() == Metric.BandwidthGbps) {
        values.put(Metric.MessagesPerSecond, figure / 8e-9 / row.workload().messageSizeBytes());
      }
    }
    Settings settings = problem == null ? row.first().settings() : null;
    return Optional.of(
        new Sample(
            row.client(),
            row.server(),
            round,
            false,
            Sample.Validity.VALID,
            values,
            settings,
            problem));
  }
}
