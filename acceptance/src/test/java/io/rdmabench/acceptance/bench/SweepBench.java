package io.rdmabench.acceptance.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.PacedDevice;
import io.rdmabench.acceptance.Specs;
import io.rdmabench.acceptance.bench.Scorecard.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Whether the first point of a sweep reads like the same point run last. There is no wire to wait
 * for, so a loop that was not yet warm would show. The CPU's own speed drifts far more than that,
 * so the device measures it beside each point.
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

  /** A round counts only if the CPU's speeds at the two points differ by less than this. */
  private static final double MAX_CPU_DRIFT = 0.05;

  /** Rounds go on until the interval is this narrow, wherever it lies. */
  private static final double WANTED_WIDTH_PERCENT = 2.5;

  private static final int MIN_COUNTED_ROUNDS = 2 * Scorecard.ROUNDS;
  private static final int MAX_ROUNDS = 20 * Scorecard.ROUNDS;

  @Test
  void theFirstPointReadsLikeTheSamePointRunLast() throws Exception {
    var contenders = new Contenders(Map.of("PACED_CPU_MS", 200), new ArrayList<>());
    var card = new Scorecard("");
    var percents = new ArrayList<Double>();
    for (int round = 0; round < MAX_ROUNDS && !isEnough(percents); round++) {
      Contenders.Run run = contenders.ours("-f -", Specs.resource("sweep", SPEC));
      double percent =
          100 * run.first().messagesPerSecond() / run.measurements().getLast().messagesPerSecond();
      card.add("first point of a sweep, % of the same point run last", Target.NONE, percent);
      double cpuRatio = cpuSpeedOfFirstToLast(run);
      if (Math.abs(cpuRatio - 1) < MAX_CPU_DRIFT) {
        percents.add(percent / cpuRatio);
        card.add("the same at an equal speed of the CPU", WITHIN_3_PERCENT, percents.getLast());
      }
    }

    card.requireAllMet("An interval that is too wide needs a quieter machine, or more ROUNDS.");
    assertThat(percents).as("rounds that counted").isNotEmpty();
  }

  private static double cpuSpeedOfFirstToLast(Contenders.Run run) {
    List<PacedDevice.Audit> clients =
        run.audits().stream().filter(each -> each.of("messages") > 0).toList();
    return (double) clients.getLast().of("probe_ps") / clients.getFirst().of("probe_ps");
  }

  private static boolean isEnough(List<Double> percents) {
    return percents.size() >= MIN_COUNTED_ROUNDS
        && MedianInterval.of(percents)
            .filter(it -> it.high() - it.low() <= WANTED_WIDTH_PERCENT)
            .isPresent();
  }
}
