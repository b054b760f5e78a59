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
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** 1,000 seeded runs on 8 to 1,024 nodes, for make bench-scale. */
@Tag("bench")
class SimulationBench {
  private static final Map<Integer, Integer> RUNS_BY_NODES =
      new TreeMap<>(Map.of(8, 300, 16, 250, 33, 200, 64, 130, 128, 60, 256, 35, 512, 15, 1024, 10));

  @Test
  void findsTheSlowedPortsAtEverySize() {
    System.out.println(
        "Simulated: 8 ports a node, 2% noise, up to 10% of the ports slowed by 20% or more.");
    System.out.println(
        "NODES  RUNS  SLOWED PORTS  NAMED  RUNS THAT BLAMED THE HEALTHY  AT 92% OF THE CEILING  AT"
            + " 60%");
    Trials all = Trials.NONE;
    for (var size : RUNS_BY_NODES.entrySet()) {
      int nodes = size.getKey();
      Trials trials =
          IntStream.range(0, size.getValue())
              .parallel()
              .mapToObj(run -> Trials.of(nodes, 10_000L * nodes + run))
              .reduce(Trials.NONE, Trials::plus);
      Verdict healthy = Trials.even(nodes, 0.92, nodes);
      Verdict slow = Trials.even(nodes, 0.6, nodes);
      System.out.printf(
          "%5d  %4d  %12d  %5d  %28d  %21s  %s, %d named%n",
          nodes,
          trials.runs(),
          trials.slowed(),
          trials.found(),
          trials.runsBlamingTheHealthy(),
          healthy.phase(),
          slow.phase(),
          slow.suspects().size());
      assertThat(List.of(healthy.phase(), slow.phase()))
          .containsExactly(Phase.Passed, Phase.Failed);
      assertThat(slow.suspects()).isEmpty();
      all = all.plus(trials);
    }
    System.out.println(all);
    all.assertGoodEnough();
  }

  /** The outcomes are made as they are read, as the operator reads them page by page. */
  @Test
  void judgesAllPairsOf256NodesOn8Rails() {
    Plan plan = MadeUp.plan("pattern: {type: AllPairs}");
    List<Host> hosts = MadeUp.cluster(256, Trials.PORTS);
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
                          new StepContext(1, false, 1),
                          null,
                          group.workloads());
                  return plan.workloads().stream().map(workload -> wire.measure(step, workload));
                });
    var judge =
        new Judge(
            schedule, fabric, RunCheckpoint.start(Simulation.START, Duration.ZERO, null), outcomes);
    System.gc();
    long heldBytes = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    Verdict verdict = judge.verdict(List.of(), new StorageVerdict());

    System.out.printf("%s The judge held %d MiB.%n", verdict.message(), heldBytes / Sizes.MIB);
    assertThat(verdict.phase()).isEqualTo(Phase.Passed);
  }
}
