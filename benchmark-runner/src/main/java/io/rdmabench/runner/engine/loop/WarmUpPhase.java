package io.rdmabench.runner.engine.loop;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs short laps until the rate has stopped changing and the JIT has stopped compiling.
 * Interpreted, the loop is some hundred times too slow.
 */
final class WarmUpPhase {
  private static final long SLICE_NANOS = 10_000_000;
  private static final int SLICES_COMPARED = 3;
  private static final double STEADY_TOLERANCE = 0.03;

  /**
   * The peer's compiler cannot be seen from here, so a peer that runs a loop of its own is given
   * this long.
   */
  private static final long PEER_COMPILE_NANOS = 300_000_000;

  private WarmUpPhase() {}

  static EndpointStats.WarmUp run(LoopRunner driver, EndpointTask duty, long iterations) {
    boolean peerWorks =
        duty.settings().pingPongs() || duty.settings().operation().consumesReceive();
    long start = System.nanoTime();
    var rates = new ArrayList<Double>();
    long messages = 0;
    long elapsed;
    boolean steady;
    do {
      long sliceStart = System.nanoTime();
      long sliceMessages = 0;
      long busyNanos = 0;
      // With few iterations a slice is many laps, each the same as the one to be timed.
      do {
        driver.runPass(SLICE_NANOS, iterations);
        sliceMessages += driver.loop.completed;
        busyNanos += driver.passNanos();
      } while (System.nanoTime() - sliceStart < SLICE_NANOS);
      messages += sliceMessages;
      rates.add((double) sliceMessages / busyNanos);
      elapsed = System.nanoTime() - start;
      steady = isSteady(rates) && !compilerIsBusy();
    } while (elapsed < Workload.WARM_UP_LIMIT.toNanos()
        && (!steady || (peerWorks && elapsed < PEER_COMPILE_NANOS)));
    SendWindow window = driver.loop.window();
    return new EndpointStats.WarmUp(
        messages,
        elapsed / 1e9,
        steady,
        window == null ? requireNonNullElse(duty.settings().batchSize(), 1) : window.messages());
  }

  /** Compares medians, so that one disturbed slice neither ends nor prolongs the warm-up. */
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
   * Code of a lower tier runs at a steady rate too, while the better code is being made. Java
   * reports only finished compilations, so this asks the kernel.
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
