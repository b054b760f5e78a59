package io.rdmabench.acceptance.bench;

import io.rdmabench.acceptance.bench.Contenders.Run;
import io.rdmabench.acceptance.bench.Scorecard.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** How true the figures are: the shipped command line and perftest on a wire of known speed. */
@Tag("bench")
class PacedBench {
  /** One second with no margin, since perftest takes its margin out of the duration. */
  private static final String PERFTEST_WRITES = "ib_write_bw -D 1 -f 0 --report_gbits ";

  /** With three significant digits, a latency near 2 us is rounded up by as much as this. */
  private static final double HISTOGRAM_STEP_MICROS = 0.002;

  private final Contenders contenders = new Contenders(Map.of(), new ArrayList<>());
  private final Scorecard card = new Scorecard("PERFTEST");

  @Test
  void everyTargetIsMet() throws Exception {
    for (int round = 0; round < Scorecard.ROUNDS; round++) {
      wires();
      readLatency();
    }
    memory();
    List<Run> runs = contenders.runs();
    card.add(
        "heap allocated while timing, all runs, B",
        Target.atMost(0),
        runs.stream().mapToLong(Run::heapBytesWhileTiming).sum());
    card.add(
        "messages unlike the device's audit, all runs",
        Target.atMost(0),
        runs.stream().mapToLong(Run::unaccountedMessages).sum());
    card.requireAllMet("These figures measure the tools on this CPU, and no card.");
  }

  private void wires() throws Exception {
    for (int gbps : List.of(100, 400, 800)) {
      Contenders wire = contenders.with("PACED_GBPS", gbps);
      // The port always claims 400 Gb/s, so an expectation takes the place of the ceiling rule.
      Run run = wire.ours("write-bw -D 1 -s 1Mi -q 4 --min-bandwidth 1Gb/s");
      card.add(
          "1 MiB writes on a %d Gb/s wire, Gb/s".formatted(gbps),
          Target.near(gbps, 0.5),
          run.first().bandwidthGbps().mean(),
          wire.perftest(PERFTEST_WRITES + "-s 1048576 -q 4").gbps());
      if (gbps == 400) {
        card.add("start to report of a 1 s test, s", Target.atMost(2.5), run.wallSeconds());
      }
    }
  }

  private void readLatency() throws Exception {
    Contenders wire = contenders.with("PACED_RTT_NS", 2000);
    card.add(
        "median read on a 2 us round trip, us",
        new Target(
            "within 0.1; perftest's, to 0.002",
            series ->
                Math.abs(series.ours() - 2)
                    <= Math.min(0.1, Math.abs(series.theirs() - 2) + HISTOGRAM_STEP_MICROS)),
        wire.ours("read-lat -n 200000").first().latencyMicros().p50(),
        wire.perftest("ib_read_lat -n 200000 -H").medianMicros());
  }

  private void memory() throws Exception {
    Contenders wire = contenders.with("PACED_GBPS", 400);
    double brief = wire.ours("write-bw -D 1").mebibytesBeyondBuffers();
    card.add("memory beyond the buffers, 1 s, MiB", Target.atMost(150), brief);
    card.add(
        "memory beyond the buffers, 10 s, MiB",
        new Target(
            "150 or less, and within 5% of 1 s",
            series -> series.ours() <= Math.min(150, 1.05 * brief)),
        wire.ours("write-bw -D 10").mebibytesBeyondBuffers());
  }
}
