package io.rdmabench.analysis.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import java.util.HashMap;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Seeded simulations of 8-port nodes with 2% noise, in which up to a tenth of the ports are slowed
 * by 20% or more.
 */
record Trials(int runs, long slowed, long found, int runsBlamingTheHealthy) {
  static final Trials NONE = new Trials(0, 0, 0, 0);
  static final int PORTS = 8;

  private static final double NOISE = 0.02;
  private static final Plan DEFAULT_PLAN = MadeUp.plan("{}");

  /** A slowed port: in both directions, or only in one. */
  private record Fault(double outbound, double inbound) {
    static final Fault NONE = new Fault(1, 1);
  }

  static Trials of(int nodes, long seed) {
    var random = new SplittableRandom(seed);
    var faults = new HashMap<String, Fault>();
    for (int wanted = random.nextInt(nodes * PORTS / 10 + 1); faults.size() < wanted; ) {
      // The mildest faults are the hardest to find, so half of them are just that.
      double share = random.nextBoolean() ? 0.8 : random.nextDouble(0.05, 0.8);
      int ways = random.nextInt(4);
      faults.put(
          "n%d/mlx5_%d".formatted(random.nextInt(nodes), random.nextInt(PORTS)),
          new Fault(ways == 0 ? 1 : share, ways == 1 ? 1 : share));
    }
    Verdict verdict =
        noisy(
            nodes,
            random,
            flow ->
                Simulation.HEALTHY_GBPS
                    * Math.min(
                        faults.getOrDefault(flow.from().label(), Fault.NONE).outbound(),
                        faults.getOrDefault(flow.to().label(), Fault.NONE).inbound()));
    List<String> named = verdict.suspects();
    return new Trials(
        1,
        faults.size(),
        named.stream().filter(faults::containsKey).count(),
        faults.keySet().containsAll(named) ? 0 : 1);
  }

  /** A fabric that runs at this share of its ceiling everywhere. */
  static Verdict even(int nodes, double shareOfCeiling, long seed) {
    return noisy(nodes, new SplittableRandom(seed), _ -> shareOfCeiling * MadeUp.NDR_CEILING_GBPS);
  }

  Trials plus(Trials other) {
    return new Trials(
        runs + other.runs,
        slowed + other.slowed,
        found + other.found,
        runsBlamingTheHealthy + other.runsBlamingTheHealthy);
  }

  void assertGoodEnough() {
    assertThat(slowed).isPositive();
    assertThat((double) found / slowed)
        .as("share of the slowed ports that were named")
        .isGreaterThanOrEqualTo(0.99);
    assertThat((double) runsBlamingTheHealthy / runs)
        .as("share of the runs that blamed something healthy")
        .isLessThan(0.01);
  }

  private static Verdict noisy(int nodes, SplittableRandom random, Simulation.Wire truth) {
    return new Simulation(DEFAULT_PLAN, MadeUp.cluster(nodes, PORTS))
        .over(flow -> truth.gbps(flow) * random.nextGaussian(1, NOISE))
        .run();
  }
}
