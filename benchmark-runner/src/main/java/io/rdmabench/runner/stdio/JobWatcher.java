package io.rdmabench.runner.stdio;

import io.rdmabench.model.protocol.FromRunner;
import io.rdmabench.runner.host.ForeignJobs;
import io.rdmabench.runner.host.system.SystemFiles;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Tells the command line which devices other jobs use, at the start and whenever that changes. */
final class JobWatcher {
  private static final Duration MIN_INTERVAL = Duration.ofSeconds(5);

  /** The kernel asks the firmware about each queue pair, which may take a hundredth of the time. */
  private static final int INTERVAL_PER_READING = 100;

  private final Consumer<FromRunner> send;
  private final Semaphore requests = new Semaphore(0);
  private Map<String, String> reported = Map.of();

  JobWatcher(Consumer<FromRunner> send) {
    this.send = send;
  }

  /** Has it look at once, as before a round. */
  void lookNow() {
    requests.release();
  }

  /** Looks once, and reports a change. */
  void look() {
    Map<String, String> jobs = new ForeignJobs(SystemFiles.LIVE).byDevice();
    if (!jobs.equals(reported)) {
      reported = jobs;
      send.accept(new FromRunner.Jobs(jobs));
    }
  }

  /** Keeps looking until it is interrupted. */
  void watch() throws InterruptedException {
    long tookNanos = 0;
    while (true) {
      var _ =
          requests.tryAcquire(
              Math.max(MIN_INTERVAL.toNanos(), INTERVAL_PER_READING * tookNanos),
              TimeUnit.NANOSECONDS);
      requests.drainPermits();
      long startNanos = System.nanoTime();
      look();
      tookNanos = System.nanoTime() - startNanos;
    }
  }
}
