package io.rdmabench.acceptance.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.Mlx5Card;
import io.rdmabench.acceptance.SharedLibraries;
import io.rdmabench.acceptance.bench.Scorecard.Target;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What a 64 B write costs the CPU over the real mlx5 provider: the shipped command line beside a
 * bare C loop, perftest and an earlier commit.
 */
@Tag("bench")
class Mlx5Bench {
  private static final String OURS = "rdmabench";
  private static final String C_LOOP = "the C loop";
  private static final String C_LOOP_WITH_WR = "the C loop with ibv_wr_*";
  private static final String JAVA_LOOP_WITH_WR = "a Java loop with ibv_wr_*";
  private static final String PERFTEST = "perftest";
  private static final String EARLIER = System.getenv("EARLIER_COMMIT");

  /** Two programs that are equal read a few percent apart. */
  private static final Target NO_WORSE = Target.ratioOf(0.97);

  private static final List<Posting> POSTINGS =
      List.of(
          new Posting("each signalled", 1, 1, 0.85),
          new Posting("one in 100 signalled", 1, 100, 0.85),
          new Posting("lists of 32", 32, 32, 0.95));

  private final Scorecard card = new Scorecard("OTHER");

  @TempDir private Path folder;

  private record Posting(String name, int postList, int signalEvery, double leastOfCLoop) {
    String flags() {
      return "-s 64 -t 128 -l %d -Q %d".formatted(postList, signalEvery);
    }
  }

  @Test
  void messageRatesComeNearThoseOfABareLoop() throws IOException {
    requirePerftestOnItsDefaultPath();
    Path cLoop = folder.resolve("bare_writes");
    compileBareWrites("-o", cLoop);
    compileBareWrites("-shared", "-fPIC", "-o", cLoop + ".so");
    for (int round = 0; round < Scorecard.ROUNDS; round++) {
      for (Posting posting : POSTINGS) {
        compare(posting, cLoop);
      }
    }
    card.requireAllMet(
        "Millions of 64 B writes a second. They measure the tools on this CPU, and no card.");
  }

  @Test
  void twoThreadsScaleAsTwoPerftestProcessesDo() throws IOException {
    String flags = POSTINGS.getFirst().flags();
    for (int round = 0; round < Scorecard.ROUNDS; round++) {
      // Each single poster runs on either CPU in turn, since the two may differ in speed.
      try (var turns = new Turns(folder, 6)) {
        turns.start("threads", 0, writes(shipped(), flags + " --threads 2"));
        for (int cpu = 0; cpu < 2; cpu++) {
          turns.start(OURS + cpu, cpu, writes(shipped(), flags));
          turns.startPerftest(PERFTEST + cpu, cpu, "ib_write_bw " + flags);
          turns.startPerftest("processes", cpu, "ib_write_bw " + flags);
        }
        Map<String, Double> rates = turns.rates();
        card.add(
            "two threads, or perftest processes, times one",
            NO_WORSE,
            2 * rates.get("threads") / (rates.get(OURS + 0) + rates.get(OURS + 1)),
            2 * rates.get("processes") / (rates.get(PERFTEST + 0) + rates.get(PERFTEST + 1)));
      }
    }
    card.requireAllMet("These figures measure the tools on this CPU, and no card.");
  }

  private static void compileBareWrites(Object... flags) {
    SharedLibraries.compiler(System.getenv("RDMA_CORE") + "/include")
        .with(flags)
        .with("acceptance/src/test/c/bare_writes.c")
        .with("-L", Mlx5Card.LIBRARIES, "-libverbs", "-Wl,-rpath," + Mlx5Card.LIBRARIES)
        .run()
        .ok();
  }

  private void compare(Posting posting, Path cLoop) throws IOException {
    Map<String, Double> rates;
    try (var turns = new Turns(folder, 6)) {
      turns.start(OURS, 0, writes(shipped(), posting.flags()));
      turns.start(EARLIER, 0, writes(earlier(), posting.flags()));
      turns.start(
          C_LOOP, 0, Command.of(cLoop, 600, posting.postList(), posting.signalEvery(), "post"));
      turns.start(
          C_LOOP_WITH_WR,
          0,
          Command.of(cLoop, 600, posting.postList(), posting.signalEvery(), "wr"));
      turns.start(
          JAVA_LOOP_WITH_WR,
          0,
          Command.of(Command.javaWords(WrWrites.class, "-XX:TieredStopAtLevel=4"))
              .with(posting.postList(), posting.signalEvery())
              .env("BARE_WRITES", cLoop + ".so"));
      turns.startPerftest(PERFTEST, 0, "ib_write_bw " + posting.flags());
      rates = turns.rates();
    }
    String row = posting.name() + ", beside ";
    double ours = rates.get(OURS);
    card.add(row + C_LOOP, Target.ratioOf(posting.leastOfCLoop()), ours, rates.get(C_LOOP));
    card.add(row + C_LOOP_WITH_WR, Target.NONE, ours, rates.get(C_LOOP_WITH_WR));
    card.add(row + JAVA_LOOP_WITH_WR, Target.NONE, ours, rates.get(JAVA_LOOP_WITH_WR));
    card.add(row + PERFTEST, NO_WORSE, ours, rates.get(PERFTEST));
    card.add(row + EARLIER, NO_WORSE, ours, rates.get(EARLIER));
    card.add(
        posting.name() + ", " + EARLIER + " beside perftest",
        Target.NONE,
        rates.get(EARLIER),
        rates.get(PERFTEST));
  }

  /** perftest leaves ibv_wr_* in silence on a card that it does not know. */
  private static void requirePerftestOnItsDefaultPath() throws IOException {
    var perftest = new Perftest("ib_write_bw -d mlx5_0 -s 64 -n 1000");
    try (var _ = perftest.listen(Mlx5Card::instantlyUnder)) {
      assertThat(
              Mlx5Card.instantlyUnder(perftest.client()).timeout(Duration.ofMinutes(1)).run().ok())
          .containsPattern("ibv_wr\\* API *: ON");
    }
  }

  private static Command shipped() {
    return Command.of("dist/bin/rdmabench");
  }

  private static Command earlier() {
    Path tree = Path.of(System.getenv("EARLIER_DIR"));
    return Command.of(
        Command.java(),
        "@" + tree.resolve("packaging/jvm.options"),
        "-jar",
        tree.resolve("cli/target/rdmabench.jar"));
  }

  private static Command writes(Command rdmabench, String flags) {
    return rdmabench
        .with("run", "write-bw", "--loopback", "--no-verify", "-D", 600)
        .with((Object[]) flags.split(" "));
  }
}
