package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.units.Sizes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Whether the operator's memory stays flat over many runs. docs/reference/scale.md has the method.
 */
@Tag("bench")
class SoakBench {
  private static final int RUNS = 1000;
  private static final int WARM_UP_RUNS = 200;

  /** A run spends most of its few seconds waiting, so several pairs of nodes share the work. */
  private static final int PAIRS = 10;

  /** About 2 KiB for each run after the warm-up: less than any one of its objects takes. */
  private static final long MAX_GROWTH_BYTES = 2 * Sizes.MIB;

  @Test
  void aThousandRunsInARow(@TempDir Path folder) throws IOException {
    try (var cluster = new SimulatedCluster(folder)) {
      cluster.join(IntStream.range(0, 2 * PAIRS).mapToObj(n -> new Machine("n" + n, 1)).toList());
      System.out.println("runs  live heap MiB  threads  peak resident MiB");
      var liveBytes = new ArrayList<Long>();
      for (int done = 0; done < RUNS; done += WARM_UP_RUNS) {
        runMany(cluster, done);
        OperatorProcess operator = cluster.operator();
        liveBytes.add(operator.liveHeapBytes());
        System.out.printf(
            "%4d %14.1f %8d %18d%n",
            done + WARM_UP_RUNS,
            (double) liveBytes.getLast() / Sizes.MIB,
            operator.threads(),
            operator.peakResidentBytes() / Sizes.MIB);
      }
      assertThat(liveBytes.getLast() - liveBytes.getFirst())
          .as("growth in bytes")
          .isLessThan(MAX_GROWTH_BYTES);
      assertThat(cluster.operator().log()).doesNotContain(" ERROR ");
    }
  }

  private static void runMany(SimulatedCluster cluster, int first) {
    IntStream.range(0, PAIRS)
        .boxed()
        .gather(Gatherers.mapConcurrent(PAIRS, pair -> runInARow(cluster, pair, first)))
        .toList()
        .forEach(last -> Eventually.holds(() -> assertThat(last.roles()).isEmpty()));
  }

  private static Submission runInARow(SimulatedCluster cluster, int pair, int first) {
    Submission run = null;
    for (int number = first + pair; number < first + WARM_UP_RUNS; number += PAIRS) {
      run =
          cluster.submit(
              "run-" + number,
              "nodes: {names: [n%d, n%d]}\n%s".formatted(2 * pair, 2 * pair + 1, Cases.ONE_TEST));
      run.reaches(Phase.Passed);
      run.delete();
    }
    return run;
  }
}
