package io.rdmabench.runner;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.locks.LockSupport;

/** The clock for timeouts and retries. The measured loops read {@link System#nanoTime} instead. */
public interface RunnerClock extends InstantSource {
  /** It is monotonic, so that setting the host's clock neither ends nor prolongs a wait. */
  RunnerClock SYSTEM =
      new RunnerClock() {
        @Override
        public Instant instant() {
          return Instant.EPOCH.plusNanos(System.nanoTime());
        }

        @Override
        public void sleep(Duration time) {
          LockSupport.parkNanos(time.toNanos());
        }
      };

  /** Sleeps. An interrupt ends the sleep early, and the interrupt flag stays set. */
  void sleep(Duration time);
}
