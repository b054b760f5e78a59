package io.rdmabench.cli.cluster;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.rdmabench.cli.command.CommandException;
import io.rdmabench.cli.output.ProgressLine;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.units.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;

/**
 * Waits for a benchmark's end. It polls, since a watch would receive every status write of every
 * runner.
 */
public record BenchmarkWatcher(
    BenchmarkClient benchmarks, ProgressLine progress, InstantSource clock) {
  /** A working operator gives a new benchmark its first phase within this time. */
  public static final Duration PHASE_TIMEOUT = Duration.ofSeconds(30);

  private static final Duration INTERVAL = Duration.ofSeconds(1);

  /** How long an API server may be unreachable, as in an upgrade. */
  private static final Duration MAX_OUTAGE = Duration.ofMinutes(5);

  /** Returns the benchmark in its final phase. */
  public RdmaBenchmark awaitEnd(RdmaBenchmark benchmark, Optional<Duration> timeout)
      throws InterruptedException {
    String name = benchmark.name();
    var onSignal = new Thread(() -> progress.note(stillRunning(name)));
    Runtime.getRuntime().addShutdownHook(onSignal);
    try {
      return follow(benchmark, timeout);
    } finally {
      progress.clear();
      Runtime.getRuntime().removeShutdownHook(onSignal);
    }
  }

  private RdmaBenchmark follow(RdmaBenchmark benchmark, Optional<Duration> timeout)
      throws InterruptedException {
    String name = benchmark.name();
    Instant start = clock.instant();
    Instant answered = start;
    boolean warned = false;
    RdmaBenchmark seen = benchmark;
    while (!seen.phase().isFinal()) {
      Duration elapsed = Duration.between(start, clock.instant());
      progress.show(seen.statusOrEmpty(), elapsed);
      if (timeout.filter(limit -> elapsed.compareTo(limit) >= 0).isPresent()) {
        throw new CommandException(
            "It had not ended after %s. %s"
                .formatted(Times.format(timeout.orElseThrow()), stillRunning(name)));
      }
      if (!warned && seen.statusOrEmpty().phase() == null && elapsed.compareTo(PHASE_TIMEOUT) > 0) {
        progress.note(
            "note: no operator has taken it up. kubectl rdmabench doctor says what to do.");
        warned = true;
      }
      Thread.sleep(INTERVAL);
      try {
        seen =
            benchmarks
                .refresh(benchmark)
                .orElseThrow(
                    () ->
                        new CommandException(
                            name + " was deleted before it ended, and its results with it."));
        answered = clock.instant();
      } catch (KubernetesClientException e) {
        if (!ApiErrors.isTransient(e) || clock.instant().isAfter(answered.plus(MAX_OUTAGE))) {
          throw new CommandException(ApiErrors.explain(e) + " " + stillRunning(name));
        }
      }
    }
    return seen;
  }

  private static String stillRunning(String name) {
    return "%1$s goes on in the cluster. Follow it with kubectl rdmabench report %1$s --wait, or stop it with kubectl rdmabench cancel %1$s."
        .formatted(name);
  }
}
