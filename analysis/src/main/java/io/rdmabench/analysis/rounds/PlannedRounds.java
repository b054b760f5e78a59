package io.rdmabench.analysis.rounds;

import static java.util.Objects.requireNonNullElse;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.model.workload.FlowGroup;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The rounds that a plan's patterns call for. Tests that follow one another with the same pattern
 * share their rounds, and all rails run at once.
 *
 * @param roster the nodes, in the order of the selection
 */
public record PlannedRounds(
    Plan plan, List<String> roster, Map<String, String> groups, List<String> rails) {
  /** What a measurement costs beyond its own duration, as a rule: meeting, warm-up and check. */
  private static final Duration USUAL_OVERHEAD = Duration.ofMillis(500);

  private static final Duration MAX_OVERHEAD = Duration.ofSeconds(20);

  /**
   * One round, before it is spread over the rails. A shift pairs each rail with one that many
   * further on.
   */
  private record NodeRound(List<NodePairing> meetings, int shift, List<Integer> workloads) {}

  private record PatternWorkloads(PatternSpec pattern, List<Integer> workloads) {}

  /**
   * How large a run is, if every node has every rail.
   *
   * @param usualTime what it should take, retests apart
   * @param timeLimit what it may take before a runner must be thought dead
   */
  public record RunTotals(long rounds, long measurements, Duration usualTime, Duration timeLimit) {}

  /**
   * Each round's bouts, in order. Those of a port that is not in the run are for the caller to
   * drop.
   */
  public Stream<List<FlowGroup>> roundsFrom(int skipped) {
    return heats().skip(skipped).map(this::bouts);
  }

  /** The measurements that each workload is due, by its position, on the links that count. */
  public long[] measurementsPerWorkload(Predicate<PortPair> counts) {
    long[] planned = new long[plan.workloads().size()];
    roundsFrom(0)
        .flatMap(List::stream)
        .forEach(
            bout -> {
              long links = bout.links().stream().filter(counts).count();
              bout.workloads().forEach(workload -> planned[workload] += links);
            });
    return planned;
  }

  public RunTotals totals() {
    Map<List<Integer>, RunTotals> oneRound = new HashMap<>();
    return heats()
        .map(
            heat -> {
              RunTotals times =
                  oneRound.computeIfAbsent(
                      heat.workloads(),
                      workloads ->
                          new RunTotals(1, 0, usualTime(workloads), timeLimit(plan, workloads)));
              return new RunTotals(1, measurements(heat), times.usualTime(), times.timeLimit());
            })
        .reduce(
            new RunTotals(0, 0, Duration.ZERO, Duration.ZERO),
            (a, b) ->
                new RunTotals(
                    a.rounds() + b.rounds(),
                    a.measurements() + b.measurements(),
                    a.usualTime().plus(b.usualTime()),
                    a.timeLimit().plus(b.timeLimit())));
  }

  /**
   * How long a step may take. A peer can cost its timeout at each end of the one workload that
   * loses it.
   */
  public static Duration timeLimit(Plan plan, List<Integer> workloads) {
    return workloads.stream()
        .map(position -> plan.workloads().get(position).timeLimit().plus(MAX_OVERHEAD))
        .reduce(plan.policy().peerTimeout().multipliedBy(4), Duration::plus);
  }

  /** It stops counting there, since there may be billions. */
  long measurementsUpTo(long most) {
    var sum = new AtomicLong();
    return heats().anyMatch(heat -> sum.addAndGet(measurements(heat)) >= most) ? most : sum.get();
  }

  private long measurements(NodeRound heat) {
    long pairs = heat.meetings().stream().mapToLong(meeting -> meeting.clients().size()).sum();
    return pairs * rails.size() * heat.workloads().size();
  }

  private Duration usualTime(List<Integer> workloads) {
    return workloads.stream()
        .map(
            position ->
                USUAL_OVERHEAD.plusMillis(
                    requireNonNullElse(
                        plan.workloads().get(position).settings().durationMillis(), 0L)))
        .reduce(Duration.ZERO, Duration::plus);
  }

  private Stream<NodeRound> heats() {
    return stages().stream()
        .flatMap(
            stage ->
                new PatternRounds(stage.pattern(), roster, groups)
                    .rounds()
                    .flatMap(
                        meetings ->
                            IntStream.range(0, stage.pattern().crossesRails() ? rails.size() : 1)
                                .mapToObj(
                                    shift -> new NodeRound(meetings, shift, stage.workloads()))));
  }

  private List<PatternWorkloads> stages() {
    var stages = new ArrayList<PatternWorkloads>();
    for (TestPlan test : plan.tests()) {
      if (test.isIncast()) {
        // The flows of an incast start together, and only the start of a round brings them
        // together.
        test.workloads()
            .forEach(
                workload -> stages.add(new PatternWorkloads(test.pattern(), List.of(workload))));
      } else if (!stages.isEmpty() && stages.getLast().pattern().equals(test.pattern())) {
        stages.add(
            new PatternWorkloads(
                test.pattern(),
                Stream.concat(stages.removeLast().workloads().stream(), test.workloads().stream())
                    .toList()));
      } else {
        stages.add(new PatternWorkloads(test.pattern(), test.workloads()));
      }
    }
    return stages;
  }

  private List<FlowGroup> bouts(NodeRound heat) {
    return heat.meetings().stream()
        .flatMap(
            meeting ->
                IntStream.range(0, rails.size())
                    .mapToObj(
                        rail -> {
                          var server =
                              new PortId(
                                  meeting.server(),
                                  rails.get((rail + heat.shift()) % rails.size()));
                          return new FlowGroup(
                              meeting.clients().stream()
                                  .map(
                                      client ->
                                          new PortPair(new PortId(client, rails.get(rail)), server))
                                  .toList(),
                              heat.workloads());
                        }))
        .toList();
  }
}
