package io.rdmabench.analysis.rounds;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.FlowGroup;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
  private record Stage(PatternSpec pattern, List<Integer> workloads, Passes passes) {
    Stage(PatternSpec pattern, List<Integer> workloads) {
      this(pattern, workloads, Passes.ONE);
    }
  }

  /**
   * Where in a burn-in a round lies.
   *
   * @param number counts from 1
   */
  public record Pass(List<Integer> workloads, int number, Passes passes) {}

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
    return stages().stream()
        .flatMap(stage -> Collections.nCopies(stage.passes().count(), stage).stream())
        .flatMap(this::nodeRounds)
        .skip(skipped)
        .map(this::spreadOverRails);
  }

  /** The pass of the round at this position, which counts from 1, if it is of a burn-in. */
  public Optional<Pass> passAt(int position) {
    if (burnIns() == 0) {
      return Optional.empty();
    }
    long before = position - 1L;
    for (Stage stage : stages()) {
      long rounds = nodeRounds(stage).count();
      if (before < rounds * stage.passes().count()) {
        return Optional.of(new Pass(stage.workloads(), (int) (before / rounds) + 1, stage.passes()))
            .filter(_ -> stage.passes().measurementTime() != null);
      }
      before -= rounds * stage.passes().count();
    }
    return Optional.empty();
  }

  /** The plan's workloads as the round at this position runs them. */
  public List<Workload> workloadsAt(int position) {
    var workloads = new ArrayList<>(plan.workloads());
    passAt(position)
        .ifPresent(
            pass ->
                pass.workloads()
                    .forEach(at -> workloads.set(at, pass.passes().applyTo(workloads.get(at)))));
    return workloads;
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
      stage.workloads().forEach(workload -> planned[workload] += pairs * stage.passes().count());
    }
    return planned;
  }

  public RunTotals totals() {
    return totals(stages());
  }

  private RunTotals totals(List<Stage> stages) {
    long rounds = 0;
    long measurements = 0;
    Duration usualTime = Duration.ZERO;
    Duration timeLimit = Duration.ZERO;
    for (Stage stage : stages) {
      var perRound = nodeRounds(stage).mapToLong(this::measurements).summaryStatistics();
      long count = perRound.getCount() * stage.passes().count();
      rounds += count;
      measurements += perRound.getSum() * stage.passes().count();
      List<Workload> workloads =
          stage.workloads().stream()
              .map(plan.workloads()::get)
              .map(stage.passes()::applyTo)
              .toList();
      for (Workload workload : workloads) {
        long millis = requireNonNullElse(workload.settings().durationMillis(), 0L);
        usualTime = usualTime.plus(USUAL_OVERHEAD.plusMillis(millis).multipliedBy(count));
      }
      timeLimit = timeLimit.plus(timeLimit(plan, workloads.stream(), null).multipliedBy(count));
    }
    return new RunTotals(rounds, measurements, usualTime, timeLimit);
  }

  /** How many rounds of experiments may follow the planned ones. */
  public long experimentRounds() {
    // A burn-in earns no more experiments than one short pass of it would.
    List<Stage> once =
        stages().stream().map(stage -> new Stage(stage.pattern(), stage.workloads())).toList();
    Duration budget =
        Collections.max(List.of(MIN_EXPERIMENT_TIME, totals(once).usualTime().multipliedBy(3)));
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
      Plan plan, Stream<Workload> workloads, @Nullable Experiment experiment) {
    return workloads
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
        sum += measurements(rounds.next()) * stage.passes().count();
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
      Passes passes = passesOf(test);
      if (test.isIncast()) {
        // An incast's flows must start together, and they do so only at the start of a round.
        test.workloads()
            .forEach(one -> stages.add(new Stage(test.pattern(), List.of(one), passes)));
      } else {
        var workloads = new ArrayList<>(test.workloads());
        if (!stages.isEmpty()
            && stages.getLast().pattern().equals(test.pattern())
            && test.burnIn() == null
            && stages.getLast().passes().equals(Passes.ONE)) {
          workloads.addAll(0, stages.removeLast().workloads());
        }
        stages.add(new Stage(test.pattern(), List.copyOf(workloads), passes));
      }
    }
    return stages;
  }

  private long burnIns() {
    return plan.tests().stream().filter(test -> test.burnIn() != null).count();
  }

  private Passes passesOf(TestPlan test) {
    if (test.burnIn() == null) {
      return Passes.ONE;
    }
    var perRound =
        nodeRounds(new Stage(test.pattern(), test.workloads()))
            .mapToLong(this::measurements)
            .summaryStatistics();
    Settings own = plan.workloads().get(test.workloads().getFirst()).settings();
    return Passes.of(
        test.burnIn(),
        Duration.ofMillis(requireNonNull(own.durationMillis())),
        perRound.getCount() * test.workloads().size(),
        Passes.MAX_MEASUREMENTS / burnIns() / Math.max(1, perRound.getSum()));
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
