package io.rdmabench.acceptance.bench;

import io.rdmabench.acceptance.Specs;
import io.rdmabench.acceptance.bench.Scorecard.Target;
import io.rdmabench.model.measurement.Measurement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Whether the first point of a sweep reads like the same point run last. There is no wire to wait
 * for, so a loop that was not yet warm would show.
 */
@Tag("bench")
class SweepBench {
  private static final String SPEC =
      """
      tests:
        - {name: sweep, sweep: {from: 64, to: 256}, duration: 200ms, verify: false}
        - {name: again, messageSizes: [64], duration: 200ms, verify: false}
      """;

  private static final Target WITHIN_3_PERCENT =
      new Target(
          "the whole interval within 97 to 103",
          series -> series.interval().filter(it -> it.liesWithin(97, 103)).isPresent());

  /** Rounds go on until the interval is this narrow, wherever it lies. */
  private static final double WANTED_WIDTH_PERCENT = 2;

  private static final int MIN_ROUNDS = 2 * Scorecard.ROUNDS;
  private static final int MAX_ROUNDS = 10 * Scorecard.ROUNDS;

  @Test
  void theFirstPointReadsLikeTheSamePointRunLast() throws Exception {
    var contenders = new Contenders(Map.of(), new ArrayList<>());
    var card = new Scorecard("");
    var percents = new ArrayList<Double>();
    while (percents.size() < MIN_ROUNDS || (percents.size() < MAX_ROUNDS && !isNarrow(percents))) {
      List<Measurement> points =
          contenders.ours("-f -", Specs.resource("sweep", SPEC)).measurements();
      percents.add(
          100 * points.getFirst().messagesPerSecond() / points.getLast().messagesPerSecond());
      card.add(
          "first point of a sweep, % of the same point run last",
          WITHIN_3_PERCENT, percents.getLast());
    }
    card.requireAllMet("An interval that is too wide needs a quieter machine, or more ROUNDS.");
  }

  private static boolean isNarrow(List<Double> percents) {
    return MedianInterval.of(percents)
        .filter(it -> it.high() - it.low() <= WANTED_WIDTH_PERCENT)
        .isPresent();
  }
}
