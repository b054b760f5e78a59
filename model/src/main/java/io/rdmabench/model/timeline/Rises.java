package io.rdmabench.model.timeline;

import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import java.util.Map;
import java.util.Set;

/** Reads errors and losses from how far a port's counters rose. */
public final class Rises {
  /** These also count an answer that was only late, as a software device's often is. */
  private static final Set<String> NO_LOSS = Set.of("completer_retry_err", "duplicate_request");

  private Rises() {}

  /** Several counters may count one event, so the largest is used. */
  public static long of(Counters rises, Counter.Kind kind) {
    return rises.of(kind).entrySet().stream()
        .filter(rise -> !NO_LOSS.contains(rise.getKey()))
        .mapToLong(Map.Entry::getValue)
        .max()
        .orElse(0);
  }

  /** Link flaps, errors on the cable and on the PCIe link, and damaged packets. */
  public static long errors(Counters rises) {
    return Quantity.OF_ERROR.keySet().stream().mapToLong(kind -> of(rises, kind)).sum();
  }

  static boolean countsErrors(String counter) {
    return Quantity.OF_ERROR.keySet().stream().anyMatch(kind -> Counter.isOf(kind, counter));
  }
}
