package io.rdmabench.runner.engine.stats;

import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.host.PortTemperatures;
import io.rdmabench.runner.host.port.CounterTracker;
import io.rdmabench.runner.host.system.KernelLog;
import io.rdmabench.runner.host.system.ProcessLimits;
import io.rdmabench.runner.host.system.SystemFiles;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Samples the port's counters and temperatures, CPU throttling and the kernel log around one
 * endpoint's measurement. It reads files, so it never runs during the timed pass.
 */
public final class CounterSampler {
  public final RouteSampler route;

  private final ProcessLimits limits = new ProcessLimits(SystemFiles.LIVE);
  private final CounterTracker counters;
  private final PortTemperatures temperatures;
  private Optional<Long> throttledAtPassStart = Optional.empty();
  private @Nullable Long throttledMicros;
  private @Nullable Observations observations;

  public CounterSampler(EndpointTask task) {
    Endpoint self = task.self();
    route = new RouteSampler(task);
    counters = new CounterTracker(SystemFiles.LIVE, self.device(), self.port());
    temperatures = PortTemperatures.of(self.device(), self.port());
  }

  public void beforeTimedPass() {
    counters.beforeTimedPass();
    throttledAtPassStart = limits.throttledMicros();
  }

  public void afterTimedPass() {
    throttledMicros =
        throttledAtPassStart
            .flatMap(before -> limits.throttledMicros().map(after -> after - before))
            .orElse(null);
    observations = observe();
  }

  public @Nullable Long throttledMicros() {
    return throttledMicros;
  }

  /** Returns the observations up to the end of the timed pass, or after a failure, up to now. */
  public Observations observations() {
    if (observations == null) {
      observations = observe();
    }
    return observations;
  }

  /** Leaves the link flaps in these observations, which nobody will see, to a later measurement. */
  public void keepFlapsForNext() {
    counters.keepFlapsForNext();
  }

  private Observations observe() {
    Instant at = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    return new Observations(
        counters.deltas().orElse(null),
        KernelLog.newLines().orElse(null),
        route.finish(),
        at,
        temperatures.read().orElse(null));
  }
}
