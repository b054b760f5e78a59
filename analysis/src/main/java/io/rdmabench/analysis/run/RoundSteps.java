package io.rdmabench.analysis.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.FlowGroup;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.StepContext;
import io.rdmabench.model.workload.Workload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns the flows of one round into steps, each of which knows what shares its ports. */
final class RoundSteps {
  private final Plan plan;
  private final Fabric fabric;
  private final RunnerSnapshot runners;
  private final int participants;
  private final Map<PortUse, Integer> flows = new HashMap<>();
  private final Map<String, PortId> loadedPortByRail = new HashMap<>();
  private final Set<PortId> loadedPorts = new HashSet<>();
  private final Map<PortId, Integer> ringNodes = new HashMap<>();

  /** Flows wait for each other only if they run the same workloads. */
  private record PortUse(PortId port, List<Integer> workloads) {}

  /** Only the measurable flows are counted, since the runners skip the others. */
  RoundSteps(RunState state, int participants, List<FlowGroup> measurable) {
    this.participants = participants;
    plan = state.plan();
    fabric = state.fabric();
    runners = state.runners();
    for (FlowGroup group : measurable) {
      for (PortPair pair : group.pairs()) {
        for (PortId port : new HashSet<>(List.of(pair.client(), pair.server()))) {
          flows.merge(new PortUse(port, group.workloads()), 1, Integer::sum);
          if (is(group, Experiment.Kind.Load)) {
            loadedPorts.add(port);
            loadedPortByRail.putIfAbsent(port.rail(), pair.server());
          }
        }
      }
    }
    Map<PortId, PortId> next = ringLinks(plan, measurable);
    for (PortId first : next.keySet()) {
      var ring = new LinkedHashSet<PortId>();
      for (PortId port = first; port != null && !ringNodes.containsKey(port) && ring.add(port); ) {
        port = next.get(port);
      }
      ring.forEach(port -> ringNodes.put(port, ring.size()));
    }
  }

  /** Closes each ring of an all-reduce over the ports that can take part. */
  static List<FlowGroup> withClosedRings(
      Plan plan, List<FlowGroup> groups, Predicate<PortId> takesPart) {
    Map<PortId, PortId> next = ringLinks(plan, groups);
    if (next.isEmpty()) {
      return groups;
    }
    var closed = new ArrayList<FlowGroup>();
    for (FlowGroup link : groups) {
      PortId client = link.pairs().getFirst().client();
      PortId server = link.pairs().getFirst().server();
      while (takesPart.test(client) && !takesPart.test(server)) {
        server = requireNonNull(next.get(server));
      }
      closed.add(
          client.equals(server)
              ? link
              : new FlowGroup(
                  List.of(new PortPair(client, server)), link.workloads(), link.experiment()));
    }
    return closed;
  }

  Step stepOf(int round, FlowGroup group, PortPair pair) {
    Experiment experiment = group.experiment();
    var context =
        new StepContext(
            round,
            flowsAt(pair.server(), group),
            flowsAt(pair.client(), group),
            ringOf(group, pair),
            experiment);
    PathAttributes path = fabric.pathOf(pair).withFlowLabel(fabric.flowLabelOf(pair));
    return new Step(
        fabric.port(pair.client()).endpoint(),
        fabric.port(pair.server()).endpoint(),
        experiment == null ? path : experiment.applyTo(path),
        context,
        runners.stateOf(pair.server().node()).address(),
        group.workloads(),
        is(group, Experiment.Kind.UnderLoad) ? loadBeside(pair) : null);
  }

  private int flowsAt(PortId port, FlowGroup group) {
    return flows.getOrDefault(new PortUse(port, group.workloads()), 0);
  }

  /** A retest of one link sends the steps of the usual ring, unless it changes their size. */
  private StepContext.@Nullable Ring ringOf(FlowGroup group, PortPair pair) {
    int position = group.workloads().getFirst();
    Workload workload = plan.workloads().get(position);
    Experiment experiment = group.experiment();
    if (!(experiment == null ? workload : experiment.applyTo(workload)).settings().allReduce()) {
      return null;
    }
    int usual = plan.testOf(position).pattern().largestGroupOf(participants);
    return new StepContext.Ring(
        ringNodes.getOrDefault(pair.client(), usual), workload.messageSizeBytes());
  }

  private Step.@Nullable LoadedPort loadBeside(PortPair pair) {
    PortId port = loadedPortByRail.get(pair.client().rail());
    return port == null
            || (loadedPorts.contains(pair.client()) && loadedPorts.contains(pair.server()))
        ? null
        : new Step.LoadedPort(fabric.port(port).endpoint(), runners.stateOf(port.node()).address());
  }

  /** Each port's successor. Empty unless the round is an all-reduce. */
  private static Map<PortId, PortId> ringLinks(Plan plan, List<FlowGroup> groups) {
    return groups.stream()
        .filter(
            group ->
                Experiment.runsAsPlanned(group.experiment())
                    && plan.workloads().get(group.workloads().getFirst()).settings().allReduce())
        .flatMap(group -> group.pairs().stream())
        .collect(toMap(PortPair::client, PortPair::server));
  }

  private static boolean is(FlowGroup group, Experiment.Kind kind) {
    return group.experiment() != null && group.experiment().kind() == kind;
  }
}
