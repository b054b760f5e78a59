package io.rdmabench.cli.cvs;

import io.fabric8.kubernetes.api.model.IntOrString;
import io.rdmabench.crds.spec.ExpectationSpec;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.units.Sizes;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * The thresholds of CVS for one message size. At least one of the two is set.
 *
 * @param queuePairs null if they apply to every count
 * @param gigabytesPerSecond a minimum for the mean, though CVS calls it max_bw
 * @param batchMicros a maximum for the mean time of a whole batch
 */
record CvsThreshold(
    Operation operation,
    int batchSize,
    @Nullable Integer queuePairs,
    long messageSizeBytes,
    @Nullable BigDecimal gigabytesPerSecond,
    @Nullable BigDecimal batchMicros) {

  ExpectationSpec expectation() {
    return new ExpectationSpec(
        Sizes.quantity(messageSizeBytes),
        queuePairs,
        withUnit(gigabytesPerSecond, "GB/s"),
        null,
        withUnit(batchMicros, "us"),
        null,
        null,
        null,
        null,
        null);
  }

  private static @Nullable IntOrString withUnit(@Nullable BigDecimal number, String unit) {
    return number == null
        ? null
        : new IntOrString(number.stripTrailingZeros().toPlainString() + unit);
  }
}
