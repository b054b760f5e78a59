package io.rdmabench.runner.engine.limit;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.crds.units.Times;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.engine.setup.QpConnector;
import io.rdmabench.runner.host.system.SystemFiles;
import java.time.Duration;
import java.time.temporal.ChronoUnit;

/** How long a loop may wait for a completion, and the failure to report when none comes. */
public final class StallTimeout {
  private StallTimeout() {}

  public static long nanos(EndpointTask task) {
    // RC's own retries must run out first, since their completion status names the fault better.
    double retriesSeconds = QpConnector.ACK_TIMEOUT_MICROS / 1e6 * 8 * 4;
    double rateLimitSeconds =
        task.workload().queuePairs()
            / requireNonNullElse(task.settings().rateLimitPerSecond(), Double.POSITIVE_INFINITY);
    return (long) ((3 + retriesSeconds + rateLimitSeconds) * 1e9)
        + task.workload().transferAllowance().toNanos();
  }

  public static MeasurementException failure(EndpointTask task) {
    String silence = Times.format(Duration.ofNanos(nanos(task)).truncatedTo(ChronoUnit.SECONDS));
    if (!task.settings().transport().reliable() && task.settings().pingPongs()) {
      return new MeasurementException(
          Problem.Cause.Unreachable,
          "A message or its answer was lost: nothing came back for %s, and %s does not send again."
              .formatted(silence, task.settings().transport()),
          "Look for drops on the path. On RoCE, look for a filter on UDP port 4791 too. RC measures"
              + " a lossy link all the same.");
    }
    if (task.settings().transport().reliable() && retriesForever(task.self().device())) {
      return new MeasurementException(
          Problem.Cause.Unreachable,
          "The peer never acknowledged in %s, and Soft-RoCE would go on trying for ever."
              .formatted(silence),
          Reason.Unreachable.remedy());
    }
    return new MeasurementException(
        Problem.Cause.Stalled,
        "The device neither completed nor failed its work for %s.".formatted(silence),
        Reason.Stalled.remedy());
  }

  /**
   * Whether this is Soft-RoCE, which takes a retry count of 7 to mean no limit. Only it has a
   * parent file in sysfs.
   */
  private static boolean retriesForever(String device) {
    return SystemFiles.LIVE.text("sys/class/infiniband/" + device + "/parent").isPresent();
  }
}
