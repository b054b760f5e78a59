package io.rdmabench.cli.cvs;

import io.fabric8.kubernetes.api.model.IntOrString;
import io.rdmabench.crds.spec.ExpectationSpec;
import io.rdmabench.crds.spec.Operation;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * A pass mark of CVS for one message size. It has at least one limit.
 *
 * @param queuePairs absent if it holds for every count
 * @param gigabytesPerSecond a floor for the mean, though CVS calls it max_bw
 * @param batchMicros a ceiling for the mean time of a whole batch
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
        CvsTestCases.size(messageSizeBytes),
        queuePairs,
        withUnit(gigabytesPerSecond, "GB/s"),
        null,
        withUnit(batchMicros, "us"),
        null,
        null);
  }

  private static @Nullable IntOrString withUnit(@Nullable BigDecimal number, String unit) {
    return number == null
        ? null
        : new IntOrString(number.stripTrailingZeros().toPlainString() + unit);
  }
}
