package io.rdmabench.runner;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;

/** Time that passes only by sleeping, which takes none. */
public final class FakeRunnerClock implements RunnerClock {
  private final AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);

  @Override
  public Instant instant() {
    return now.get();
  }

  @Override
  public void sleep(Duration time) {
    now.updateAndGet(before -> before.plus(time));
  }

  public Duration elapsed() {
    return Duration.between(Instant.EPOCH, instant());
  }
}
