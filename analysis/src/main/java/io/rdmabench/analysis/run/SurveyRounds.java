package io.rdmabench.analysis.run;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static org.apache.commons.lang3.ObjectUtils.min;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.fabric.FabricPort;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.protocol.Round;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.protocol.SurveyStep;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.workload.PortId;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Chooses the nodes that ask the InfiniBand switches. One node asks for all, and another only if
 * some ports are in subnets that the first did not see.
 */
record SurveyRounds(RunState state) {
  private static final int MAX_ROUNDS = 4;

  /**
   * A run between two nodes is often a quick look, so it asks only once it has a fault to locate.
   */
  private static final int MIN_NODES = 3;

  private static final int MAX_FRUITLESS = 2;
  private static final int SHARES_OF_TIME_LEFT = 8;
  private static final Duration TIME_TO_STORE = Duration.ofSeconds(60);

  /** The next round before the tests. */
  Optional<Round> nextOpening() {
    return state.checkpoint().participants().size() < MIN_NODES && !state.plan().isInspectOnly()
        ? Optional.empty()
        : nextDiscovery(false);
  }

  /**
   * The round after the tests: it reads the counters again, or finds the switch ports of a fault.
   */
  Optional<Round> closing(BooleanSupplier hasFaults) {
    List<SurveyStep> recounts =
        state
            .checkpoint()
            .withoutExcluded(
                state.surveys().stream()
                    .filter(each -> !each.nodes().isEmpty())
                    .map(SubnetSurvey::node)
                    .distinct()
                    .toList())
            .stream()
            .map(node -> new SurveyStep(node, List.of(), true, timeLimit().toMillis()))
            .toList();
    if (!recounts.isEmpty()) {
      return Optional.of(new Round.Survey(header(recounts), recounts, true));
    }
    return state.surveys().isEmpty() && hasFaults.getAsBoolean()
        ? nextDiscovery(true)
        : Optional.empty();
  }

  private Optional<Round> nextDiscovery(boolean closing) {
    RunCheckpoint checkpoint = state.checkpoint();
    if (!state.plan().asksSwitches()
        || (!closing && checkpoint.nextRoundNumber() > MAX_ROUNDS)
        || fruitlessRounds() >= MAX_FRUITLESS) {
      return Optional.empty();
    }
    Set<String> asked = new HashSet<>(checkpoint.excludedNodes());
    state.surveys().forEach(survey -> asked.add(survey.node()));
    Fabric fabric = state.fabric();
    return state.hosts().stream()
        .filter(host -> !asked.contains(host.node()))
        .map(host -> new Unmapped(host.node(), unmappedPorts(host, fabric)))
        .filter(each -> !each.ports().isEmpty())
        .max(
            comparing(Unmapped::canAsk).thenComparingInt(each -> closing ? 0 : each.ports().size()))
        .map(each -> List.of(each.step(timeLimit())))
        .map(steps -> new Round.Survey(header(steps), steps, closing));
  }

  private record Unmapped(String node, List<Port> ports) {
    /** A virtual function may not ask. */
    boolean canAsk() {
      return !ports.stream().allMatch(Port::isVirtualFunction);
    }

    SurveyStep step(Duration limit) {
      return new SurveyStep(
          node,
          ports.stream().map(port -> new SurveyStep.LocalPort(port.device(), port.port())).toList(),
          false,
          limit.toMillis());
    }
  }

  /** Only the subnets of the run's own ports are asked. */
  private List<Port> unmappedPorts(Host host, Fabric fabric) {
    Stream<Port> ports =
        state.plan().isInspectOnly()
            ? host.carryingUserTraffic().ports().stream()
            : fabric.rails().stream()
                .flatMap(
                    rail -> Stream.ofNullable(fabric.ports().get(new PortId(host.node(), rail))))
                .map(FabricPort::port);
    return ports
        .map(host::physicalPortOf)
        .filter(
            port ->
                port.guid().isPresent()
                    && port.hasLink()
                    && fabric.switches().adapterOf(host, port).isEmpty())
        .distinct()
        .toList();
  }

  /**
   * How many nodes have found no switch. Finding only known ones counts in full, since a further
   * node would too.
   */
  private int fruitlessRounds() {
    var known = new HashSet<String>();
    int fruitless = 0;
    for (List<SubnetSurvey> round :
        state.surveys().stream()
            .collect(groupingBy(SubnetSurvey::round, TreeMap::new, toList()))
            .values()) {
      List<String> found =
          round.stream()
              .flatMap(survey -> survey.nodes().stream())
              .filter(TopologyNode::isSwitch)
              .map(TopologyNode::id)
              .toList();
      fruitless += known.addAll(found) ? 0 : found.isEmpty() ? 1 : MAX_FRUITLESS;
    }
    return fruitless;
  }

  /** Of a timeout that the user has set, the tests keep most. */
  private Duration timeLimit() {
    Duration share =
        Duration.between(state.runners().now(), state.checkpoint().deadline())
            .dividedBy(SHARES_OF_TIME_LEFT);
    return state.plan().timeout() == null
        ? SurveyStep.TIME_LIMIT
        : min(share, SurveyStep.TIME_LIMIT);
  }

  private Round.Header header(List<SurveyStep> steps) {
    Instant now = state.runners().now();
    return new Round.Header(
        state.checkpoint().nextRoundNumber(),
        now,
        now.plus(timeLimit()).plus(TIME_TO_STORE),
        steps.stream().map(SurveyStep::node).toList());
  }
}
