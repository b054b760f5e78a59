package io.rdmabench.runner.engine;

import static java.util.Objects.requireNonNullElseGet;

import io.rdmabench.crds.report.Observations;
import io.rdmabench.crds.run.Endpoint;
import io.rdmabench.runner.host.CounterWatch;
import io.rdmabench.runner.host.KernelLog;
import io.rdmabench.runner.host.ProcessLimits;
import io.rdmabench.runner.host.SystemFiles;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Looks at the host around one end's measurement. It reads files, and so never runs while a lap is
 * timed.
 */
final class Watch {
  private final ProcessLimits limits = new ProcessLimits(SystemFiles.LIVE);
  private final CounterWatch counters;
  private Optional<Long> throttledAtPassStart = Optional.empty();
  private @Nullable Long throttledMicros;
  private @Nullable Observations observations;

  Watch(Endpoint self) {
    counters = new CounterWatch(SystemFiles.LIVE, self.device(), self.port());
  }

  void beforeTimedPass() {
    counters.beforeTimedPass();
    throttledAtPassStart = limits.throttledMicros();
  }

  void afterTimedPass() {
    throttledMicros =
        throttledAtPassStart
            .flatMap(before -> limits.throttledMicros().map(after -> after - before))
            .orElse(null);
    observations = observe();
  }

  @Nullable Long throttledMicros() {
    return throttledMicros;
  }

  /** Up to the end of the timed lap, or for a measurement that did not get so far, up to now. */
  Observations observations() {
    return requireNonNullElseGet(observations, this::observe);
  }

  private Observations observe() {
    return new Observations(counters.deltas().orElse(null), KernelLog.newLines().orElse(null));
  }
}
