package io.rdmabench.acceptance.bench;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.Mlx5Card;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Programs that post over the mlx5 provider by turns of 20 ms, while the stand-in card counts their
 * messages. A shared machine's speed moves by half within a second, and runs that followed one
 * another would differ by that much.
 */
final class Turns implements AutoCloseable {
  /** The turns that each program gets before any is counted, and those that are counted. */
  private static final int WARM_UP_CYCLES = 15;

  private static final int COUNTED_CYCLES = 25;

  private final Path folder;
  private final int count;
  private final Map<String, Path> files = new LinkedHashMap<>();
  private final List<Command.Running> started = new ArrayList<>();

  /** One line of the card's file. */
  private record Turn(long cycle, long cpu, long messages, long nanos) {
    static Turn parse(String line) {
      long[] words = Stream.of(line.split(" ")).mapToLong(Long::parseLong).toArray();
      return new Turn(words[0], words[1], words[2], words[3]);
    }
  }

  Turns(Path parent, int count) throws IOException {
    folder = Files.createTempDirectory(parent, "turns");
    this.count = count;
  }

  /**
   * Starts a program that posts until it is ended. Programs of one name share a turn, and their
   * rates are added up.
   */
  void start(String name, int firstCpu, Command command) {
    Path file = files.computeIfAbsent(name, _ -> folder.resolve(String.valueOf(files.size())));
    String turn = "%s %d %d %s".formatted(file.getFileName(), count, firstCpu, file);
    started.add(Mlx5Card.instantlyUnder(command).env("MLX5_CARD_TURN", turn).start());
  }

  void startPerftest(String name, int cpu, String commandLine) throws IOException {
    var perftest = new Perftest(commandLine + " -d mlx5_0 -D 600 -f 0");
    started.add(perftest.listen(Mlx5Card::instantlyUnder));
    start(name, cpu, perftest.client());
  }

  /** Returns each name's millions of messages a second, over the same cycles of turns. */
  Map<String, Double> rates() throws IOException {
    assertThat(files).hasSize(count);
    long first = awaitCycle(0) + WARM_UP_CYCLES;
    awaitCycle(first + COUNTED_CYCLES);
    var rates = new HashMap<String, Double>();
    for (var file : files.entrySet()) {
      Map<Long, List<Turn>> byCpu =
          read(file.getValue()).stream()
              .filter(turn -> turn.cycle() >= first && turn.cycle() < first + COUNTED_CYCLES)
              .collect(groupingBy(Turn::cpu));
      assertThat(byCpu).as("turns of " + file.getKey()).isNotEmpty();
      rates.put(file.getKey(), byCpu.values().stream().mapToDouble(Turns::rate).sum());
    }
    return rates;
  }

  @Override
  public void close() {
    started.forEach(Command.Running::close);
  }

  private static double rate(List<Turn> turns) {
    return 1e3
        * turns.stream().mapToLong(Turn::messages).sum()
        / turns.stream().mapToLong(Turn::nanos).sum();
  }

  /** Waits until every program has had its turn in that cycle, and returns the one reached. */
  private long awaitCycle(long cycle) {
    return await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(250))
        .failFast(
            () ->
                started.forEach(
                    program -> assertThat(program.process().isAlive()).as(program::err).isTrue()))
        .until(this::lastCycleOfAll, reached -> reached >= cycle);
  }

  private long lastCycleOfAll() throws IOException {
    long last = Long.MAX_VALUE;
    for (Path file : files.values()) {
      last = Math.min(last, read(file).stream().mapToLong(Turn::cycle).max().orElse(-1));
    }
    return last;
  }

  /** Leaves out a last line that is still being written. */
  private static List<Turn> read(Path file) throws IOException {
    String text = Files.exists(file) ? Files.readString(file) : "";
    return text.substring(0, text.lastIndexOf('\n') + 1).lines().map(Turn::parse).toList();
  }
}
