package io.rdmabench.runner.engine.loop;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.engine.limit.SendWindow;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs short passes until the rate is steady and the JIT has stopped compiling. Interpreted, a loop
 * is some hundred times too slow.
 */
final class WarmUpPhase {
  private static final long SLICE_NANOS = 10_000_000;
  private static final int SLICES_COMPARED = 3;
  private static final double STEADY_TOLERANCE = 0.03;

  /** C2 takes a method after 5,000 calls. Until then it is idle, and yet has work to come. */
  private static final long STEPS_UNTIL_COMPILED = 8_000;

  /** The shortest warm-up if there were fewer steps, or the peer's JIT has a loop to compile. */
  private static final long COMPILE_NANOS = 300_000_000;

  private WarmUpPhase() {}

  static EndpointStats.WarmUp run(LoopRunner runner, EndpointTask task, long iterations) {
    boolean peerWorks =
        task.settings().pingPongs() || task.settings().operation().consumesReceive();
    long start = System.nanoTime();
    var rates = new ArrayList<Double>();
    long messages = 0;
    long elapsed;
    boolean steady;
    do {
      long sliceStart = System.nanoTime();
      long sliceMessages = 0;
      long busyNanos = 0;
      // With few iterations a slice holds many passes, each the same as the timed one.
      do {
        runner.runPass(SLICE_NANOS, iterations);
        sliceMessages += runner.loop.completed;
        busyNanos += runner.passNanos();
      } while (System.nanoTime() - sliceStart < SLICE_NANOS);
      messages += sliceMessages;
      rates.add((double) sliceMessages / busyNanos);
      elapsed = System.nanoTime() - start;
      steady = isSteady(rates) && !compilerIsBusy();
    } while (elapsed < Workload.WARM_UP_LIMIT.toNanos()
        && (!steady
            || ((peerWorks || runner.steps < STEPS_UNTIL_COMPILED) && elapsed < COMPILE_NANOS)));
    SendWindow window = runner.loop.window();
    return new EndpointStats.WarmUp(
        messages,
        elapsed / 1e9,
        steady,
        window == null ? requireNonNullElse(task.settings().batchSize(), 1) : window.messages());
  }

  /**
   * Whether the rate has stopped changing. It compares medians, so that one disturbed slice neither
   * ends nor prolongs the warm-up.
   */
  static boolean isSteady(List<Double> rates) {
    int size = rates.size();
    if (size < 2 * SLICES_COMPARED) {
      return false;
    }
    double earlier = median(rates.subList(size - 2 * SLICES_COMPARED, size - SLICES_COMPARED));
    return Math.abs(median(rates.subList(size - SLICES_COMPARED, size)) - earlier)
        <= STEADY_TOLERANCE * earlier;
  }

  private static double median(List<Double> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }

  /**
   * Whether C2 is compiling. A steady rate is not enough, since code of a lower tier is steady too.
   * The JVM reports only finished compilations, so this reads the thread's state from procfs.
   */
  private static boolean compilerIsBusy() {
    SystemFiles files = SystemFiles.LIVE;
    for (String thread : files.list("proc/self/task")) {
      if (files
          .text("proc/self/task/" + thread + "/stat")
          .orElse("")
          .contains("(C2 CompilerThre) R")) {
        return true;
      }
    }
    return false;
  }
}
