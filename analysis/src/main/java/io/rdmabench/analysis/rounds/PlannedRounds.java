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

  /** The load of a latency test starts before it, and must not end before it does. */
  private static final Duration LOAD_MARGIN = Duration.ofSeconds(3);

  /**
   * Workloads that share the rounds of one pattern.
   *
   * @param load the position of a workload that runs beside them, which makes them experiments
   */
  private record Stage(
      PatternSpec pattern, List<Integer> workloads, Passes passes, @Nullable Integer load) {
    Stage(PatternSpec pattern, List<Integer> workloads, Passes passes) {
      this(pattern, workloads, passes, null);
    }

    Stage once() {
      return new Stage(pattern, workloads, Passes.ONE, load);
    }
  }

  /** A stage, and how many of its passes lie before some round. */
  private record Place(Stage stage, int passesBefore) {}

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
   * @param load the flows of the stage's load
   */
  private record NodeRound(
      List<NodePairing> pairings, int railShift, Stage stage, List<NodePairing> load) {}

  /**
   * How large a run is, if every node has every rail.
   *
   * @param usualTime what it should take, without retests
   * @param timeLimit the sum of its rounds' timeouts
   */
  public record RunTotals(long rounds, long measurements, Duration usualTime, Duration timeLimit) {}

  /** Consecutive rounds that measure the same tests, and what one of them usually takes. */
  public record Stretch(List<String> tests, long rounds, Duration roundTime) {}

  /** Counts all rounds, which is slow if there are very many. */
  public List<Stretch> stretches() {
    var stretches = new ArrayList<Stretch>();
    for (Stage stage : stages()) {
      RunTotals totals = totals(List.of(stage));
      List<String> tests =
          stage.workloads().stream().map(at -> plan.workloads().get(at).test()).distinct().toList();
      stretches.add(
          new Stretch(
              tests, totals.rounds(), totals.usualTime().dividedBy(Math.max(1, totals.rounds()))));
    }
    return stretches;
  }

  /** The flows of each round, in order. They include ports that a node does not have. */
  public Stream<List<FlowGroup>> roundsFrom(int skipped) {
    return stages().stream()
        .flatMap(stage -> Collections.nCopies(stage.passes().count(), stage).stream())
        .flatMap(this::nodeRounds)
        .skip(skipped)
        .map(this::spreadOverRails);
  }

  /** The one round of a collective's workload. Empty if it has no flow. */
  public List<FlowGroup> roundOf(int workload) {
    return nodeRounds(new Stage(plan.testOf(workload).pattern(), List.of(workload), Passes.ONE))
        .findFirst()
        .map(this::spreadOverRails)
        .orElse(List.of());
  }

  /** The pass of the round at this position, which counts from 1, if it is of a burn-in. */
  public Optional<Pass> passAt(int position) {
    return placeOf(position)
        .filter(place -> place.stage().passes().measurementTime() != null)
        .map(
            place ->
                new Pass(
                    place.stage().workloads(), place.passesBefore() + 1, place.stage().passes()));
  }

  /** The plan's workloads as the round at this position runs them. */
  public List<Workload> workloadsAt(int position) {
    return placeOf(position).map(Place::stage).map(this::workloadsIn).orElse(plan.workloads());
  }

  private List<Workload> workloadsIn(Stage stage) {
    var workloads = new ArrayList<>(plan.workloads());
    stage.workloads().forEach(at -> workloads.set(at, stage.passes().applyTo(workloads.get(at))));
    Integer load = stage.load();
    if (load != null) {
      Settings latency = workloads.get(stage.workloads().getFirst()).settings();
      var once = new Passes(1, LOAD_MARGIN.plusMillis(requireNonNull(latency.durationMillis())));
      workloads.set(load, once.applyTo(workloads.get(load)));
    }
    return workloads;
  }

  /** Empty, to spare the count, if all rounds run their workloads as the plan has them. */
  private Optional<Place> placeOf(int position) {
    if (plan.tests().stream().allMatch(test -> test.burnIn() == null && test.load() == null)) {
      return Optional.empty();
    }
    long before = position - 1L;
    for (Stage stage : stages()) {
      long rounds = nodeRounds(stage).count();
      if (before < rounds * stage.passes().count()) {
        return Optional.of(new Place(stage, (int) (before / rounds)));
      }
      before -= rounds * stage.passes().count();
    }
    return Optional.empty();
  }

  /** How many of the matching pairs measure each workload, by the workload's position. */
  public long[] measurementsPerWorkload(Predicate<PortPair> counts) {
    long[] planned = new long[plan.workloads().size()];
    for (Stage stage : stages()) {
      long pairs =
          nodeRounds(stage)
              .flatMap(round -> spreadOverRails(round).stream())
              .filter(group -> group.experiment() == null)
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
      // A load outlasts the test beside it.
      List<Integer> longest = stage.load() == null ? stage.workloads() : List.of(stage.load());
      List<Workload> workloads = longest.stream().map(workloadsIn(stage)::get).toList();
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
    List<Stage> once = stages().stream().map(Stage::once).toList();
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
    long pairs =
        Stream.concat(round.pairings().stream(), round.load().stream())
            .mapToLong(pairing -> pairing.clients().size())
            .sum();
    return pairs * rails.size() * round.stage().workloads().size();
  }

  private List<Stage> stages() {
    var stages = new ArrayList<Stage>();
    for (TestPlan test : plan.tests()) {
      Passes passes = passesOf(test);
      if (test.isIncast() || test.isCollective()) {
        // Flows that share a port must start together, and they do so only at the start of a round.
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
    for (TestPlan test : plan.tests()) {
      if (test.load() != null) {
        test.workloads()
            .forEach(
                one ->
                    stages.add(new Stage(test.pattern(), List.of(one), Passes.ONE, test.load())));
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
        nodeRounds(new Stage(test.pattern(), test.workloads(), Passes.ONE))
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
    Stream<LoadedRounds.Turn> turns =
        stage.load() == null
            ? roundsOf(stage.pattern()).map(pairings -> new LoadedRounds.Turn(pairings, List.of()))
            : new LoadedRounds(
                    stage.pattern(), plan.testOf(stage.load()).pattern(), participants, groups)
                .turns();
    return turns.flatMap(
        turn ->
            IntStream.range(0, shifts)
                .mapToObj(shift -> new NodeRound(turn.measuring(), shift, stage, turn.load())));
  }

  private Stream<List<NodePairing>> roundsOf(PatternSpec pattern) {
    var rounds = new PatternRounds(pattern, participants, groups);
    return plan.nodes().peers() == null ? rounds.rounds() : rounds.roundsWithRing();
  }

  private List<FlowGroup> spreadOverRails(NodeRound round) {
    Stage stage = round.stage();
    if (stage.load() == null) {
      return spreadOverRails(round.pairings(), round.railShift(), stage.workloads(), null);
    }
    int pairs = (int) measurements(round);
    List<FlowGroup> flows =
        spreadOverRails(
            round.pairings(),
            round.railShift(),
            stage.workloads(),
            Experiment.of(Experiment.Kind.UnderLoad).among(pairs));
    flows.addAll(
        spreadOverRails(
            round.load(),
            0,
            List.of(stage.load()),
            Experiment.of(Experiment.Kind.Load).among(pairs)));
    return flows;
  }

  private List<FlowGroup> spreadOverRails(
      List<NodePairing> pairings,
      int railShift,
      List<Integer> workloads,
      @Nullable Experiment experiment) {
    var flows = new ArrayList<FlowGroup>();
    for (NodePairing pairing : pairings) {
      for (int i = 0; i < rails.size(); i++) {
        String rail = rails.get(i);
        var server = new PortId(pairing.server(), rails.get((i + railShift) % rails.size()));
        List<PortPair> pairs =
            pairing.clients().stream()
                .map(node -> new PortPair(new PortId(node, rail), server))
                .toList();
        flows.add(new FlowGroup(pairs, workloads, experiment));
      }
    }
    return flows;
  }
}
