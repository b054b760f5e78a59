package io.rdmabench.analysis.compare;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.storage.StorageMeasurement;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One side of a comparison.
 *
 * @param name what to call it in a message
 * @param spec tells which tests were incasts, and which kept to a scope
 * @param outcomes read once, in any order
 */
public record ComparedRun(
    String name,
    BenchmarkSpec spec,
    List<Host> hosts,
    Stream<? extends Outcome> outcomes,
    List<StorageMeasurement> storage) {

  /**
   * As if these nodes had never been in it, for those whose figures someone's job may have spoilt.
   */
  public ComparedRun without(Set<String> nodes) {
    return new ComparedRun(
        name,
        spec,
        hosts.stream().filter(host -> !nodes.contains(host.node())).toList(),
        outcomes.filter(
            outcome ->
                !nodes.contains(outcome.client().node())
                    && !nodes.contains(outcome.server().node())),
        storage.stream().filter(measured -> !nodes.contains(measured.node())).toList());
  }

  /** The storage tests in which this node had no other client to be held against. */
  public Set<String> testsWithSoleClient(String node) {
    return storage.stream()
        .collect(groupingBy(StorageMeasurement::test, mapping(StorageMeasurement::node, toSet())))
        .entrySet()
        .stream()
        .filter(test -> test.getValue().equals(Set.of(node)))
        .map(Map.Entry::getKey)
        .collect(toSet());
  }

  /** The storage tests that a node has earlier figures in, but none with this count of clients. */
  public Set<String> testsWithOtherClientCount(String node, List<StorageMeasurement> earlier) {
    Map<String, Set<Integer>> before = clientCounts(node, earlier);
    return clientCounts(node, storage).entrySet().stream()
        .filter(
            test ->
                before.containsKey(test.getKey())
                    && Collections.disjoint(before.get(test.getKey()), test.getValue()))
        .map(Map.Entry::getKey)
        .collect(toSet());
  }

  /** Whether the spec allows a storage test one client only. */
  public boolean namesOneClient(String test) {
    return plan().stream()
        .flatMap(whole -> whole.storageTests().stream())
        .anyMatch(planned -> planned.name().equals(test) && planned.clients().size() == 1);
  }

  private static Map<String, Set<Integer>> clientCounts(String node, List<StorageMeasurement> all) {
    return all.stream()
        .filter(measured -> measured.node().equals(node))
        .collect(
            groupingBy(
                StorageMeasurement::test, mapping(StorageMeasurement::clientsAtOnce, toSet())));
  }

  /** Absent for a spec that was refused, which has no measurements either. */
  Optional<Plan> plan() {
    try {
      return Optional.of(Planner.plan(spec, Policy.DEFAULT));
    } catch (InvalidInputException refused) {
      return Optional.empty();
    }
  }
}
