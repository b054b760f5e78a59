package io.rdmabench.analysis.simulation;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Subject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * One run of the default tests on a fabric whose shape and faults follow from a seed, held against
 * the truth.
 *
 * @param slowPorts those that were made slow, by 20% or more
 * @param named how many of those a failure names, by themselves or with their node
 * @param blamed the parts that a failure names, though they are healthy
 * @param canTellUplink false without a map, and between two leaves on RoCE, where every flow over
 *     the bad uplink also crosses one good one
 */
record SeededRun(
    String description,
    Kind kind,
    Phase phase,
    int slowPorts,
    int named,
    List<String> blamed,
    boolean givesSlowPath,
    boolean canTellUplink,
    boolean namesUplink,
    Duration time) {

  /** What is wrong with the fabric. */
  enum Kind {
    HEALTHY,
    SLOW_PORTS,
    BAD_UPLINK,
    INTERMITTENT_PORT
  }

  private record Uplink(int rail, int leaf, int spine) {}

  /** The switches can be seen if it is mapped. */
  static SeededRun of(int nodes, long seed, boolean mapped) {
    return of(nodes, seed, mapped, "");
  }

  static SeededRun of(int nodes, long seed, boolean mapped, String spec) {
    var random = new SplittableRandom(seed);
    Kind kind =
        pick(
            random,
            Kind.HEALTHY,
            Kind.HEALTHY,
            Kind.HEALTHY,
            Kind.SLOW_PORTS,
            Kind.SLOW_PORTS,
            Kind.SLOW_PORTS,
            Kind.BAD_UPLINK,
            Kind.BAD_UPLINK,
            Kind.INTERMITTENT_PORT);
    ModelFabric.Shape shape =
        shape(nodes, kind == Kind.BAD_UPLINK || random.nextInt(4) > 0, random);
    shape.mapped = mapped;
    var fabric = new ModelFabric(shape, random.nextLong());
    Uplink bad = kind == Kind.BAD_UPLINK ? slowUplink(fabric, shape, random) : null;
    Set<String> faulty = plant(kind, fabric, shape, random);
    Simulation run = fabric.simulation(spec);
    Verdict verdict = run.run();
    Predicate<Finding> namesUplink =
        finding ->
            bad != null
                && fabric.switches.namesUplink(finding, bad.rail(), bad.leaf(), bad.spine());
    List<String> suspects =
        Subject.suspectsIn(verdict.findings().stream().filter(not(namesUplink)).toList());
    Set<String> parts = Set.copyOf(suspects);
    Predicate<String> isFaulty =
        part ->
            faulty.contains(part)
                || IntStream.range(0, shape.rails)
                    .allMatch(rail -> faulty.contains(part + "/mlx5_" + rail));
    return new SeededRun(
        "seed %d, %s, %s, %s: %s"
            .formatted(seed, shape, kind, run.roundsByExperiment(), verdict.message()),
        kind,
        verdict.phase(),
        faulty.size(),
        (int)
            faulty.stream()
                .filter(
                    port -> parts.contains(port) || parts.contains(port.replaceFirst("/.*", "")))
                .count(),
        suspects.stream().filter(not(isFaulty)).toList(),
        verdict.findings().stream().anyMatch(finding -> finding.reason().equals("SlowPath")),
        mapped && (!shape.roce || nodes > 2L * shape.nodesPerLeaf),
        verdict.findings().stream().anyMatch(namesUplink),
        run.measuringTime());
  }

  static ModelFabric.Shape shape(int nodes, boolean hasSpine, SplittableRandom random) {
    var shape = new ModelFabric.Shape(nodes, pick(random, 1, 2, 4, 8));
    shape.build =
        pick(
            random,
            NodeBuild.PLAIN,
            NodeBuild.PLAIN,
            NodeBuild.PLAIN,
            NodeBuild.PLAIN,
            NodeBuild.SHARED_UPLINK,
            NodeBuild.HIDDEN_UPLINK,
            NodeBuild.SOCKET_DIRECT,
            NodeBuild.BOND);
    shape.rails = Math.max(shape.rails, shape.build.pairsPorts() ? 2 : 1);
    shape.roce = shape.build == NodeBuild.BOND || random.nextBoolean();
    shape.olderNodes = shape.build == NodeBuild.PLAIN && random.nextInt(4) == 0 ? nodes * 3 / 8 : 0;
    shape.namesFollowRacks = random.nextBoolean();
    if (hasSpine) {
      int perLeaf = Math.min(nodes / 2, pick(random, 8, 8, 16));
      int full = perLeaf * (shape.build == NodeBuild.BOND ? 2 : 1);
      shape.leafSpine(perLeaf, Math.max(2, full / pick(random, 1, 1, 2, 2, 4)));
      shape.labelled = random.nextInt(3) == 0;
    }
    return shape;
  }

  private static Uplink slowUplink(
      ModelFabric fabric, ModelFabric.Shape shape, SplittableRandom random) {
    var bad =
        new Uplink(
            random.nextInt(shape.rails) / 2 * 2,
            random.nextInt(shape.nodes / shape.nodesPerLeaf),
            random.nextInt(shape.uplinksPerLeaf));
    fabric.uplink(bad.rail(), bad.leaf(), bad.spine()).slow(random.nextDouble(0.05, 0.5));
    return bad;
  }

  /** Returns the faulty ports. */
  private static Set<String> plant(
      Kind kind, ModelFabric fabric, ModelFabric.Shape shape, SplittableRandom random) {
    var ports = new ArrayList<>(fabric.ports());
    Collections.shuffle(ports, random);
    var cables = new HashSet<List<Link.Duplex>>();
    switch (kind) {
      case HEALTHY, BAD_UPLINK -> {}
      case SLOW_PORTS -> {
        int most = ports.size() / (shape.build == NodeBuild.SOCKET_DIRECT ? 4 : 2);
        int count = 1 + random.nextInt(random.nextBoolean() ? most : Math.ceilDiv(most, 10));
        ports.stream()
            .map(fabric::cables)
            .filter(cables::add)
            .limit(count)
            .forEachOrdered(own -> slow(own, random));
      }
      case INTERMITTENT_PORT -> {
        cables.add(fabric.cables(ports.getFirst()));
        fabric
            .cables(ports.getFirst())
            .forEach(cable -> cable.change(link -> link.chanceOfLow = 0.2));
      }
    }
    return ports.stream().filter(port -> cables.contains(fabric.cables(port))).collect(toSet());
  }

  /** The mildest faults are the hardest to find, so half of them are just that. */
  private static void slow(List<Link.Duplex> cables, SplittableRandom random) {
    double share = random.nextBoolean() ? 0.8 : random.nextDouble(0.05, 0.8);
    int ways = random.nextInt(4);
    for (Link.Duplex cable : cables) {
      cable.up().gbps *= ways == 0 ? 1 : share;
      cable.down().gbps *= ways == 1 ? 1 : share;
    }
  }

  @SafeVarargs
  private static <T> T pick(SplittableRandom random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  boolean isWrong() {
    return !blamed.isEmpty()
        || switch (kind) {
          case HEALTHY -> phase != Phase.Passed;
          case SLOW_PORTS, INTERMITTENT_PORT -> named < slowPorts;
          case BAD_UPLINK -> !givesSlowPath || (canTellUplink && !namesUplink);
        };
  }
}
