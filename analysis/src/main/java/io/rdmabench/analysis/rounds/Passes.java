package io.rdmabench.analysis.rounds;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.crds.spec.TestSpec;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Workload;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How often some rounds are run, and for how long.
 *
 * @param measurementTime in a burn-in, the length of each measurement, in place of its test's
 *     duration
 */
public record Passes(int count, @Nullable Duration measurementTime) {
  public static final int MAX_COUNT = 96;

  /** What all burn-ins of a run aim to store. It leaves room for the other tests. */
  static final long MAX_MEASUREMENTS = RunSizeLimit.MAX_MEASUREMENTS * 3 / 4;

  static final Passes ONE = new Passes(1, null);

  /**
   * Divides a burn-in into as many passes as can be stored.
   *
   * @param shortest the test's own duration, which no measurement is shorter than
   * @param turns how many measurements of a pass follow one another
   * @param affordable how many passes there is room to store
   */
  static Passes of(Duration burnIn, Duration shortest, long turns, long affordable) {
    if (turns == 0) {
      return ONE;
    }
    long millisPerTurn = Math.ceilDiv(burnIn.toMillis(), turns);
    long fewest = Math.ceilDiv(millisPerTurn, TestSpec.MAX_BURN_IN_MEASUREMENT.toMillis());
    int count =
        Math.clamp(
            Math.min(affordable, millisPerTurn / shortest.toMillis()), (int) fewest, MAX_COUNT);
    long millis = Math.max(shortest.toMillis(), Math.ceilDiv(millisPerTurn, count));
    return new Passes(count, Duration.ofMillis(millis));
  }

  /** The workload as these passes run it. */
  Workload applyTo(Workload planned) {
    if (measurementTime == null) {
      return planned;
    }
    ObjectNode settings = Json.MAPPER.valueToTree(planned.settings());
    settings.put("durationMillis", measurementTime.toMillis());
    return new Workload(
        planned.test(),
        planned.messageSizeBytes(),
        planned.queuePairs(),
        Json.MAPPER.convertValue(settings, Settings.class));
  }
}
