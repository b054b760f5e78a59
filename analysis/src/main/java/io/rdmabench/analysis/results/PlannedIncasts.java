package io.rdmabench.analysis.results;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.TestPlan;
import io.rdmabench.analysis.rounds.PlannedRounds;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Adds up the flows that met at one port. Each alone says only how the port shared itself out, so a
 * sum that lacks one is void.
 */
final class PlannedIncasts {
  private final Plan plan;
  private final Map<Meeting, Integer> plannedFlows = new LinkedHashMap<>();
  private final Map<Key, Sum> sums = new LinkedHashMap<>();

  private record Meeting(int workload, String sendersRail, PortId target) {
    Meeting(int workload, PortPair flow) {
      this(workload, flow.client().rail(), flow.server());
    }
  }

  private record Key(Meeting meeting, int round, boolean retest) {}

  private static final class Sum {
    final List<PortPair> links = new ArrayList<>();
    FlowSum flows = new FlowSum(0, 0);
    boolean disturbed;
  }

  PlannedIncasts(PlannedRounds schedule) {
    plan = schedule.plan();
    if (plan.tests().stream().anyMatch(TestPlan::isIncast)) {
      schedule
          .roundsFrom(0)
          .flatMap(List::stream)
          .filter(bout -> plan.testOf(bout.workloads().getFirst()).isIncast())
          .forEach(
              bout ->
                  plannedFlows.put(
                      new Meeting(bout.workloads().getFirst(), bout.links().getFirst()),
                      bout.links().size()));
    }
  }

  void add(int workload, PortPair link, Measurement flow, boolean disturbed) {
    Sum sum =
        sums.computeIfAbsent(
            new Key(new Meeting(workload, link), flow.round(), flow.retest()), _ -> new Sum());
    sum.links.add(link);
    sum.disturbed |= disturbed;
    sum.flows = sum.flows.plus(FlowSum.of(flow));
  }

  /** Gives each whole sum with the links that made it. */
  void forEach(BiConsumer<Sample, List<PortPair>> sink) {
    sums.forEach(
        (key, sum) -> {
          if (isWhole(key)) {
            int workload = key.meeting().workload();
            PortId target = key.meeting().target();
            double gbps = sum.flows.gbps(plan.workloads().get(workload).messageSizeBytes());
            sink.accept(
                new Sample(
                    workload,
                    new PortPair(target, target),
                    key.retest(),
                    sum.disturbed,
                    gbps,
                    sum.flows.messagesPerSecond(),
                    null),
                sum.links);
          }
        });
  }

  /** Gives each target that has no whole sum, with its workload. */
  void forEachUnsummed(BiConsumer<Integer, PortId> sink) {
    Set<Meeting> summed =
        sums.keySet().stream()
            .filter(key -> !key.retest() && isWhole(key))
            .map(Key::meeting)
            .collect(toSet());
    plannedFlows.keySet().stream()
        .filter(meeting -> !summed.contains(meeting))
        .forEach(meeting -> sink.accept(meeting.workload(), meeting.target()));
  }

  private boolean isWhole(Key key) {
    return requireNonNull(sums.get(key)).links.size()
        >= plannedFlows.getOrDefault(key.meeting(), 0);
  }
}
