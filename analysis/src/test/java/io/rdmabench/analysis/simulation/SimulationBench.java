package io.rdmabench.analysis.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.judge.Judge;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.rounds.PlannedRounds;
import io.rdmabench.analysis.storage.StorageVerdict;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.StepContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The judge's accuracy and its cost on simulated fabrics, for make bench-scale. */
@Tag("bench")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SimulationBench {
  private static final Map<Integer, Integer> RUNS_BY_NODES =
      new TreeMap<>(Map.of(8, 300, 16, 250, 32, 200, 64, 130, 128, 60, 256, 35, 512, 15, 1024, 10));

  /** The rules were tuned on lower seeds. Those from here on are kept for the figures. */
  private static final long FIRST_SEED = Long.getLong("rdmabench.firstSeed", 3_000_000_000L);

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void namesWhatIsSlowAndNothingElse(boolean mapped) {
    System.out.println(mapped ? "With the switches in sight:" : "With the switches hidden:");
    System.out.println(
        "NODES  RUNS  HEALTHY  NOT PASSED  BLAMED THE HEALTHY  SLOW PORTS  NAMED  BAD UPLINKS "
            + " SLOWPATH  INTERMITTENT  NAMED");
    var all = new ArrayList<SeededRun>();
    RUNS_BY_NODES.forEach(
        (nodes, count) -> {
          if (nodes <= Integer.getInteger("rdmabench.maxNodes", Integer.MAX_VALUE)) {
            List<SeededRun> runs =
                IntStream.range(0, count)
                    .parallel()
                    .mapToObj(
                        run -> SeededRun.of(nodes, FIRST_SEED + 10_000L * nodes + run, mapped))
                    .toList();
            print(nodes.toString(), new Accuracy(runs));
            all.addAll(runs);
          }
        });
    print("all", new Accuracy(all));
    all.stream()
        .filter(SeededRun::isWrong)
        .forEach(
            run ->
                System.out.printf(
                    "%d of %d named, blamed %s, %d s: %.400s%n",
                    run.named(),
                    run.slowPorts(),
                    run.blamed(),
                    run.time().toSeconds(),
                    run.description()));
    for (SeededRun.Kind kind : SeededRun.Kind.values()) {
      List<Long> seconds =
          all.stream()
              .filter(run -> run.kind() == kind)
              .map(run -> run.time().toSeconds())
              .sorted()
              .toList();
      System.out.printf(
          "%s: a median of %d s of measuring, and at most %d s%n",
          kind, seconds.get(seconds.size() / 2), seconds.getLast());
    }
    var got = new Accuracy(all);
    if (mapped) {
      System.out.printf(
          "Bad uplinks that flows can tell from all others: %d, of which %d were named.%n",
          got.distinctUplinks().size(), got.namedUplinks());
      got.assertLinksAreNamed();
    }
    got.assertTargets();
  }

  private static void print(String nodes, Accuracy got) {
    System.out.printf(
        "%5s %5d %8d %11d %19d %11d %6d %12d %9d %13d %6d%n",
        nodes,
        got.runs().size(),
        got.count(SeededRun.Kind.HEALTHY),
        got.healthyThatDidNotPass(),
        got.blamingTheHealthy(),
        got.slowPorts(),
        got.namedPorts(),
        got.count(SeededRun.Kind.BAD_UPLINK),
        got.slowPaths(),
        got.count(SeededRun.Kind.INTERMITTENT_PORT),
        got.namedIntermittent());
  }

  /** The times are those that the rounds would take, and not this machine's. */
  @ParameterizedTest
  @CsvSource({"false, 0", "false, 8", "true, 8", "true, 4"})
  void namesTenFaultsAmong1024NodesInTenMinutes(boolean roce, int uplinks) {
    var shape = new ModelFabric.Shape(1024, 8).with(each -> each.roce = roce);
    var fabric = new ModelFabric(uplinks == 0 ? shape : shape.leafSpine(8, uplinks), FIRST_SEED);
    List<String> slow =
        IntStream.range(0, 10).mapToObj(i -> "n%d/mlx5_%d".formatted(101 * i, i % 8)).toList();
    slow.forEach(port -> fabric.cable(port).slow(0.8));
    Simulation run = fabric.simulation();

    Verdict verdict = run.run();

    System.out.printf(
        "%s, ten slow ports: %d rounds, %d s, %d outcomes%n",
        shape, run.rounds.size(), run.measuringTime().toSeconds(), run.outcomes.size());
    assertThat(verdict.suspects()).containsExactlyInAnyOrderElementsOf(slow);
    assertThat(run.measuringTime()).isLessThan(Duration.ofMinutes(10));
  }

  /**
   * The outcomes are made as they are read, as the operator reads them page by page. It runs first,
   * on an empty heap.
   */
  @Test
  @Order(1)
  void judgesAllPairsOf256NodesOn8Rails() {
    Plan plan = MadeUp.plan("pattern: {type: AllPairs}");
    List<Host> hosts = MadeUp.cluster(256, 8);
    Fabric fabric = Fabric.of(plan, hosts, MadeUp.selection(hosts));
    var schedule = new PlannedRounds(plan, MadeUp.names(256), Map.of(), fabric.rails());
    var wire = new Simulation(plan, hosts);
    Stream<Outcome> outcomes =
        schedule
            .roundsFrom(0)
            .flatMap(List::stream)
            .flatMap(
                group -> {
                  PortPair link = group.pairs().getFirst();
                  var step =
                      new Step(
                          fabric.port(link.client()).endpoint(),
                          fabric.port(link.server()).endpoint(),
                          new PathAttributes(4096, 0, 0, null),
                          new StepContext(1, 1, null),
                          null,
                          group.workloads(),
                          null);
                  return wire
                      .measure(Collections.nCopies(plan.workloads().size(), step), plan.workloads())
                      .stream();
                });

    var judge =
        new Judge(
            schedule,
            fabric,
            RunCheckpoint.start(Simulation.START, Duration.ZERO, MadeUp.selection(hosts)),
            outcomes);
    System.gc();
    long heldBytes = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    Verdict verdict = judge.verdict(List.of(), new StorageVerdict());

    System.out.printf("%s The judge held %d MiB.%n", verdict.message(), heldBytes / Sizes.MIB);
    assertThat(verdict.phase()).isEqualTo(Phase.Passed);
  }
}
