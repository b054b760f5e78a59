package io.rdmabench.acceptance.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.Specs;
import io.rdmabench.acceptance.bench.Contenders.Row;
import io.rdmabench.acceptance.bench.Contenders.Run;
import io.rdmabench.acceptance.bench.Scorecard.Target;
import io.rdmabench.model.measurement.Measurement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What make bench runs: the shipped command line and perftest by turns, on the paced device. */
@Tag("bench")
class PacedBench {
  private static final int ROUNDS = Integer.parseInt(System.getenv().getOrDefault("ROUNDS", "7"));

  /** One second with no margin, since perftest takes its margin out of the duration. */
  private static final String PERFTEST_WRITES = "ib_write_bw -D 1 -f 0 --report_gbits ";

  private final Contenders contenders = new Contenders(Map.of(), new ArrayList<>());
  private final Scorecard card = new Scorecard("PERFTEST");

  @Test
  void everyTargetIsMet() throws Exception {
    for (int round = 1; round <= ROUNDS; round++) {
      System.out.printf("Round %d of %d%n", round, ROUNDS);
      messageRates();
      wires();
      readLatency();
      sweep();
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

    System.out.printf(
        "%n%s%nThese figures measure the tools on this CPU, and no card.%n", card.table());
    assertThat(card.missed()).as("targets missed").isEmpty();
  }

  private void messageRates() throws Exception {
    rate("64 B writes, post list 32, M/s", "-l 32 -Q 32", 0.95);
    rate("64 B writes, one in 100 signalled, M/s", "-l 1 -Q 100", 1.5);
    double[] single = rate("64 B writes, every one signalled, M/s", "-l 1 -Q 1", 1.5);
    double ours =
        contenders.ours("write-bw -D 1 -s 64 -Q 1 --threads 2").first().messagesPerSecond();
    double theirs =
        contenders.perftests(PERFTEST_WRITES + "-s 64 -Q 1", 2).stream()
            .mapToDouble(Row::messagesPerSecond)
            .sum();
    card.add(
        "two threads or processes, times one",
        Target.ratioOf(1),
        ours / single[0],
        theirs / single[1]);
  }

  /** Returns our rate and perftest's. */
  private double[] rate(String name, String flags, double leastRatio) throws Exception {
    double ours = contenders.ours("write-bw -D 1 -s 64 " + flags).first().messagesPerSecond();
    double theirs = contenders.perftest(PERFTEST_WRITES + "-s 64 " + flags).messagesPerSecond();
    card.add(name, Target.ratioOf(leastRatio), ours / 1e6, theirs / 1e6);
    return new double[] {ours, theirs};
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
            "within 0.1, and as near as perftest",
            series -> Math.abs(series.ours() - 2) <= Math.min(0.1, Math.abs(series.theirs() - 2))),
        wire.ours("read-lat -n 200000").first().latencyMicros().p50(),
        wire.perftest("ib_read_lat -n 200000").medianMicros());
  }

  /** With no wire to wait for, so that a loop which was not yet warm would show. */
  private void sweep() throws Exception {
    String spec =
        """
        tests:
          - {name: sweep, sweep: {from: 64, to: 256}, duration: 200ms, verify: false}
          - {name: again, messageSizes: [64], duration: 200ms, verify: false}
        """;
    List<Measurement> points =
        contenders.ours("-f -", Specs.resource("sweep", spec)).measurements();
    card.add(
        "first point of a sweep, % of the same last",
        Target.near(100, 5),
        100 * points.getFirst().messagesPerSecond() / points.getLast().messagesPerSecond());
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
