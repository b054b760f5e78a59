package io.rdmabench.analysis.rounds;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.FlowGroup;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rounds that a plan's patterns call for. Consecutive tests with the same pattern share their
 * rounds, and all rails run at once. Rounds are generated lazily, since there may be very many.
 *
 * @param participants the nodes that take part, in the order of the selection
 * @param groups each node's topology group, where it has one
 */
public record PlannedRounds(
    Plan plan, List<String> participants, Map<String, String> groups, List<String> rails) {
  /** What a measurement usually takes beyond its duration: to connect, warm up and verify. */
  private static final Duration USUAL_OVERHEAD = Duration.ofMillis(500);

  private static final Duration MAX_OVERHEAD = Duration.ofSeconds(20);

  private static final Duration MIN_EXPERIMENT_TIME = Duration.ofMinutes(20);
  private static final int MIN_EXPERIMENT_ROUNDS = 40;
  private static final int MAX_EXPERIMENT_ROUNDS = 480;

  /** Workloads that share the rounds of one pattern. */
  private record Stage(PatternSpec pattern, List<Integer> workloads) {}

  /**
   * A round between nodes, before it is spread over the rails.
   *
   * @param railShift a client's rail i is paired with the server's rail i + railShift
   */
  private record NodeRound(List<NodePairing> pairings, int railShift, List<Integer> workloads) {}

  /**
   * How large a run is, if every node has every rail.
   *
   * @param usualTime what it should take, without retests
   * @param timeLimit the sum of its rounds' timeouts
   */
  public record RunTotals(long rounds, long measurements, Duration usualTime, Duration timeLimit) {}

  /** The flows of each round, in order. They include ports that a node does not have. */
  public Stream<List<FlowGroup>> roundsFrom(int skipped) {
    return stages().stream().flatMap(this::nodeRounds).skip(skipped).map(this::spreadOverRails);
  }

  /** How many of the matching pairs measure each workload, by the workload's position. */
  public long[] measurementsPerWorkload(Predicate<PortPair> counts) {
    long[] planned = new long[plan.workloads().size()];
    for (Stage stage : stages()) {
      long pairs =
          nodeRounds(stage)
              .flatMap(round -> spreadOverRails(round).stream())
              .mapToLong(group -> group.pairs().stream().filter(counts).count())
              .sum();
      stage.workloads().forEach(workload -> planned[workload] += pairs);
    }
    return planned;
  }

  public RunTotals totals() {
    long rounds = 0;
    long measurements = 0;
    Duration usualTime = Duration.ZERO;
    Duration timeLimit = Duration.ZERO;
    for (Stage stage : stages()) {
      var perRound = nodeRounds(stage).mapToLong(this::measurements).summaryStatistics();
      rounds += perRound.getCount();
      measurements += perRound.getSum();
      for (int position : stage.workloads()) {
        long millis =
            requireNonNullElse(plan.workloads().get(position).settings().durationMillis(), 0L);
        usualTime =
            usualTime.plus(USUAL_OVERHEAD.plusMillis(millis).multipliedBy(perRound.getCount()));
      }
      timeLimit =
          timeLimit.plus(
              timeLimit(plan, stage.workloads(), null).multipliedBy(perRound.getCount()));
    }
    return new RunTotals(rounds, measurements, usualTime, timeLimit);
  }

  /** How many rounds of experiments may follow the planned ones. */
  public long experimentRounds() {
    Duration budget =
        Collections.max(List.of(MIN_EXPERIMENT_TIME, totals().usualTime().multipliedBy(3)));
    return Math.clamp(
        budget.dividedBy(longestRound()), MIN_EXPERIMENT_ROUNDS, MAX_EXPERIMENT_ROUNDS);
  }

  /** What all those rounds may take, with the time between them. */
  public Duration experimentTimeLimit() {
    return plan.workloads().isEmpty()
        ? Duration.ZERO
        : longestRound().plus(MAX_OVERHEAD).multipliedBy(experimentRounds());
  }

  /** A round of experiments has one workload for each pair. */
  private Duration longestRound() {
    return USUAL_OVERHEAD.plusMillis(
        plan.workloads().stream()
            .mapToLong(each -> requireNonNullElse(each.settings().durationMillis(), 0L))
            .max()
            .orElse(0));
  }

  /** The timeout of a step with these workloads. It leaves time to detect a lost peer. */
  public static Duration timeLimit(
      Plan plan, List<Integer> workloads, @Nullable Experiment experiment) {
    return workloads.stream()
        .map(plan.workloads()::get)
        .map(planned -> experiment == null ? planned : experiment.applyTo(planned))
        .map(workload -> workload.timeLimit().plus(MAX_OVERHEAD))
        .reduce(plan.policy().peerTimeout().multipliedBy(4), Duration::plus);
  }

  /** Counts the measurements, but no further than this, since there may be billions. */
  long measurementsUpTo(long max) {
    long sum = 0;
    for (Stage stage : stages()) {
      Iterator<NodeRound> rounds = nodeRounds(stage).iterator();
      while (sum < max && rounds.hasNext()) {
        sum += measurements(rounds.next());
      }
    }
    return Math.min(sum, max);
  }

  private long measurements(NodeRound round) {
    long pairs = round.pairings().stream().mapToLong(pairing -> pairing.clients().size()).sum();
    return pairs * rails.size() * round.workloads().size();
  }

  private List<Stage> stages() {
    var stages = new ArrayList<Stage>();
    for (TestPlan test : plan.tests()) {
      if (test.isIncast()) {
        // An incast's flows must start together, and they do so only at the start of a round.
        test.workloads().forEach(one -> stages.add(new Stage(test.pattern(), List.of(one))));
      } else {
        var workloads = new ArrayList<>(test.workloads());
        if (!stages.isEmpty() && stages.getLast().pattern().equals(test.pattern())) {
          workloads.addAll(0, stages.removeLast().workloads());
        }
        stages.add(new Stage(test.pattern(), List.copyOf(workloads)));
      }
    }
    return stages;
  }

  private Stream<NodeRound> nodeRounds(Stage stage) {
    int shifts = stage.pattern().crossesRails() ? rails.size() : 1;
    return new PatternRounds(stage.pattern(), participants, groups)
        .rounds()
        .flatMap(
            pairings ->
                IntStream.range(0, shifts)
                    .mapToObj(shift -> new NodeRound(pairings, shift, stage.workloads())));
  }

  private List<FlowGroup> spreadOverRails(NodeRound round) {
    var flows = new ArrayList<FlowGroup>();
    for (NodePairing pairing : round.pairings()) {
      for (int i = 0; i < rails.size(); i++) {
        String rail = rails.get(i);
        var server =
            new PortId(pairing.server(), rails.get((i + round.railShift()) % rails.size()));
        List<PortPair> pairs =
            pairing.clients().stream()
                .map(node -> new PortPair(new PortId(node, rail), server))
                .toList();
        flows.add(new FlowGroup(pairs, round.workloads(), null));
      }
    }
    return flows;
  }
}
