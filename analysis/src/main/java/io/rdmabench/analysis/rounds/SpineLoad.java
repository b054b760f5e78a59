package io.rdmabench.analysis.rounds;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.FlowGroup;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Settings;
import io.rdmabench.model.workload.Workload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/**
 * The rounds in which every node sends and receives at once, with a peer far from it. A ring does
 * not load the spine: half of its nodes only receive, and neighbours by name often share a leaf.
 *
 * @param nodes those that are still in the run
 */
public record SpineLoad(Plan plan, Fabric fabric, List<String> nodes) {
  private static final int MIN_NODES = 4;

  /** Up to here there may be only two leaves, which few orders of the nodes separate well. */
  private static final int MAX_NODES_OF_SMALL_FABRIC = 32;

  /** The position of the workload that loads it. Empty if the plan does not call for a load. */
  public Optional<Integer> workload() {
    boolean isLimited =
        plan.tests().stream().anyMatch(test -> test.pattern().maxConcurrentPairs() != null);
    boolean hasCards = fabric.ports().values().stream().allMatch(port -> port.ceiling() != null);
    if (nodes.size() < MIN_NODES || isLimited || !hasCards) {
      return Optional.empty();
    }
    return plan.tests().stream()
        .filter(test -> crossesSpine(test.pattern()))
        .flatMap(test -> test.workloads().stream())
        .filter(position -> canLoad(plan.workloads().get(position)))
        .min(comparing(position -> settingsOf(position).operation() != Operation.Write));
  }

  public List<List<FlowGroup>> rounds() {
    return workload().stream()
        .flatMap(position -> orders().stream().map(order -> round(order, position)))
        .filter(not(List::isEmpty))
        .toList();
  }

  private static boolean crossesSpine(PatternSpec pattern) {
    return (pattern.type() == PatternSpec.Type.Ring || pattern.type() == PatternSpec.Type.AllPairs)
        && pattern.scopeOrAny() != PatternSpec.Scope.WithinGroup;
  }

  private static boolean canLoad(Workload workload) {
    return workload.canFillLink()
        && workload.settings().transport().reliable()
        && !workload.settings().bidirectional();
  }

  private Settings settingsOf(int position) {
    return plan.workloads().get(position).settings();
  }

  /**
   * In each order, the first half meets the second. The first separates topology groups, and racks
   * that are named in turn. A shuffle separates most nodes whatever they are called.
   */
  private List<List<String>> orders() {
    List<String> byGroup =
        nodes.stream()
            .sorted(comparing(node -> fabric.groupOf(new PortId(node, fabric.rails().getFirst()))))
            .toList();
    var orders = new ArrayList<>(List.of(byGroup, shuffled(1)));
    // Four rounds would be too many beside those of a single workload.
    if (nodes.size() <= MAX_NODES_OF_SMALL_FABRIC && plan.workloads().size() > 1) {
      var byQuarters = new ArrayList<>(byGroup);
      Collections.rotate(
          byQuarters.subList(nodes.size() / 4, 3 * nodes.size() / 4), nodes.size() / 4);
      orders.addAll(List.of(byQuarters, shuffled(2)));
    }
    return orders;
  }

  private List<String> shuffled(long seed) {
    var order = new ArrayList<>(nodes);
    Collections.shuffle(order, new Random(seed));
    return order;
  }

  private List<FlowGroup> round(List<String> order, int position) {
    int half = order.size() / 2;
    var pairs = new ArrayList<PortPair>();
    for (int i = 0; i < half; i++) {
      for (String rail : fabric.rails()) {
        pairs.add(
            new PortPair(new PortId(order.get(i), rail), new PortId(order.get(half + i), rail)));
      }
    }
    pairs.removeIf(not(fabric::has));
    Experiment load = Experiment.of(Experiment.Kind.SpineLoad).inBothWays(true).among(pairs.size());
    return pairs.stream()
        .map(pair -> new FlowGroup(List.of(pair), List.of(position), load))
        .toList();
  }
}
