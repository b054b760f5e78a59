package io.rdmabench.acceptance.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.LoneRunner;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.runner.host.system.SystemFiles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Whether a runner's memory, threads and files stay flat over many measurements, and a long one.
 */
@Tag("bench")
class RunnerSoakBench {
  private static final int ROUNDS = 6;
  private static final int FLOWS = 20;
  private static final int MEASUREMENTS_PER_FLOW = 24;
  private static final Duration LONG = Duration.ofSeconds(90);

  /** Half a KiB for each later measurement: less than one outcome takes. */
  private static final long MAX_HEAP_GROWTH_KIB = 1024;

  /** Less than 20 KiB for each, which one buffer or one thread's stack would exceed. */
  private static final long MAX_RESIDENT_GROWTH_KIB = 32 * 1024;

  /** The JVM's own pools come and go. */
  private static final int SPARE_THREADS = 8;

  /** A full collection may otherwise leave dead objects in place, which count as live. */
  private static final String JVM_OPTIONS = "-Xms16m -Xmx3g -XX:MarkSweepDeadRatio=0";

  private record Usage(long residentKib, long liveHeapKib, long threads, long files) {}

  @Test
  void thousandsOfMeasurementsAndThenALongOne() throws Exception {
    List<Workload> workloads =
        IntStream.range(0, MEASUREMENTS_PER_FLOW)
            .mapToObj(i -> LoneRunner.writes(256 * Sizes.KIB, Duration.ofMillis(10), i % 2 == 0))
            .toList();
    try (var runner = new LoneRunner(command -> command.env("JAVA_TOOL_OPTIONS", JVM_OPTIONS))) {
      long pid = runner.running.process().pid();
      System.out.println("after               resident MiB  live heap MiB  threads  files");
      var between = new ArrayList<Usage>();
      for (int round = 1; round <= ROUNDS; round++) {
        runner.begin(FLOWS, workloads);
        assertThat(runner.outcomes())
            .hasSize(FLOWS * MEASUREMENTS_PER_FLOW)
            .allMatch(Measurement.class::isInstance);
        between.add(usage(pid, round * FLOWS * MEASUREMENTS_PER_FLOW + " measurements"));
      }
      assertFlat(between.get(1), between.getLast());

      runner.begin(1, List.of(LoneRunner.writes(4 * Sizes.KIB, LONG, true)));
      Thread.sleep(LONG.dividedBy(9));
      Usage early = usage(pid, "10 s of one");
      Thread.sleep(LONG.dividedBy(9).multipliedBy(7));
      assertFlat(early, usage(pid, "80 s of one"));
      assertThat(runner.outcomes()).singleElement().isInstanceOf(Measurement.class);
    }
  }

  private static void assertFlat(Usage early, Usage late) {
    assertThat(late.liveHeapKib() - early.liveHeapKib()).isLessThan(MAX_HEAP_GROWTH_KIB);
    assertThat(late.residentKib() - early.residentKib()).isLessThan(MAX_RESIDENT_GROWTH_KIB);
    assertThat(late.threads()).isLessThanOrEqualTo(early.threads() + SPARE_THREADS);
    assertThat(late.files()).isLessThanOrEqualTo(early.files());
  }

  private static Usage usage(long pid, String after) {
    // The histogram's last line is the total of what a full collection has left.
    String[] total =
        Command.of(Command.java().resolveSibling("jcmd"), pid, "GC.class_histogram")
            .run()
            .ok()
            .strip()
            .split("\\s+");
    SystemFiles files = SystemFiles.LIVE;
    String status = "proc/" + pid + "/status";
    var usage =
        new Usage(
            files.numericField(status, "VmRSS:").orElseThrow(),
            Long.parseLong(total[total.length - 1]) / Sizes.KIB,
            files.numericField(status, "Threads:").orElseThrow(),
            files.list("proc/" + pid + "/fd").size());
    System.out.printf(
        "%-19s %12.1f %14.2f %8d %6d%n",
        after,
        usage.residentKib() / 1024.0,
        usage.liveHeapKib() / 1024.0,
        usage.threads(),
        usage.files());
    return usage;
  }
}
