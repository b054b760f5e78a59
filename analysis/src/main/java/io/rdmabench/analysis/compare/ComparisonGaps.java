package io.rdmabench.analysis.compare;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import io.rdmabench.model.comparison.Uncompared;
import io.rdmabench.model.comparison.Uncompared.GapKind;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.workload.Endpoint;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the parts of each run that the other has no like for.
 *
 * @param matches the earlier workload of each later one that has one
 */
record ComparisonGaps(
    ComparedFigures earlier, ComparedFigures later, Map<Readings, Readings> matches) {
  /** One entry for each test that has such workloads. */
  Stream<Uncompared> ofWorkloads() {
    Map<String, List<Readings>> onlyEarlier = unmatched(earlier, Set.copyOf(matches.values()));
    var gaps = new ArrayList<Uncompared>();
    unmatched(later, matches.keySet())
        .forEach(
            (test, added) -> {
              List<Readings> dropped = onlyEarlier.getOrDefault(test, List.of());
              Optional<List<String>> changes =
                  added.stream()
                      .flatMap(
                          is ->
                              dropped.stream()
                                  .filter(was -> was.label().equals(is.label()))
                                  .map(was -> was.like.changesTo(is.like)))
                      .findFirst();
              if (changes.isPresent()) {
                onlyEarlier.remove(test);
                gaps.add(
                    new Uncompared(
                        GapKind.OtherSettings,
                        test,
                        null,
                        "%s ran with other settings: %s."
                            .formatted(test, Words.list(changes.get()))));
              } else {
                gaps.add(onlyIn(later, GapKind.OnlyLater, added));
              }
            });
    onlyEarlier
        .values()
        .forEach(
            dropped ->
                gaps.add(
                    onlyIn(
                        earlier,
                        dropped.stream()
                                .map(Readings::label)
                                .anyMatch(later.plannedLabels::contains)
                            ? GapKind.Lost
                            : GapKind.OnlyEarlier,
                        dropped)));
    return gaps.stream();
  }

  Stream<Uncompared> ofFailedPairs() {
    return later.failedPairs().entrySet().stream()
        .map(
            workload ->
                new Uncompared(
                    GapKind.Lost,
                    null,
                    null,
                    "In %s, %s gave no figure for %s."
                        .formatted(
                            later.run.name(),
                            workload.getKey(),
                            Words.list(workload.getValue(), 3))));
  }

  /**
   * One entry for each node and kind, given the ports that some shared workload lacks in one run.
   */
  Stream<Uncompared> ofPorts(BitSet missingEarlier, BitSet missingLater) {
    Set<String> nodes = later.run.hosts().stream().map(Host::node).collect(toSet());
    Set<String> rails = later.ports.values().stream().map(Endpoint::rail).collect(toSet());
    Set<Endpoint> dead = deadPorts();
    Map<Boolean, List<Endpoint>> byLost =
        Stream.concat(missingLater.stream().mapToObj(earlier::port), dead.stream())
            .collect(
                partitioningBy(
                    end ->
                        dead.contains(end)
                            || (nodes.contains(end.node()) && rails.contains(end.rail()))));
    return Stream.of(
            byNode(
                GapKind.Lost,
                requireNonNull(byLost.get(true)),
                "has figures in %s that are missing from %s"
                    .formatted(earlier.run.name(), later.run.name())),
            byNode(
                GapKind.OnlyLater,
                missingEarlier.stream().mapToObj(later::port).toList(),
                "has no figures to match in " + earlier.run.name()),
            byNode(
                GapKind.OnlyEarlier,
                requireNonNull(byLost.get(false)),
                "was not measured in " + later.run.name()))
        .flatMap(Function.identity());
  }

  /** A rail that is down everywhere is not in the later run at all, and found rails close ranks. */
  private Set<Endpoint> deadPorts() {
    Map<String, List<Endpoint>> before =
        earlier.ports.values().stream().collect(groupingBy(Endpoint::node));
    Map<String, Long> left =
        later.ports.values().stream().collect(groupingBy(Endpoint::node, counting()));
    return later.run.hosts().stream()
        .filter(host -> !host.isOpaque())
        .flatMap(
            host -> {
              List<Endpoint> had = before.getOrDefault(host.node(), List.of());
              return had.stream()
                  .filter(
                      end ->
                          had.size() > left.getOrDefault(host.node(), 0L)
                              && host.ports().stream()
                                  .noneMatch(
                                      port ->
                                          port.state() == Port.State.Active
                                              && port.device().equals(end.device())
                                              && port.port() == end.port()));
            })
        .collect(toSet());
  }

  private static Stream<Uncompared> byNode(GapKind kind, List<Endpoint> ports, String predicate) {
    return ports.stream()
        .collect(
            groupingBy(
                Endpoint::node,
                () -> new TreeMap<>(Words.NATURAL_ORDER),
                mapping(Endpoint::rail, toCollection(() -> new TreeSet<>(Words.NATURAL_ORDER)))))
        .entrySet()
        .stream()
        .map(
            node ->
                new Uncompared(
                    kind,
                    null,
                    node.getKey(),
                    "%s (%s) %s."
                        .formatted(node.getKey(), Words.list(node.getValue()), predicate)));
  }

  private static Map<String, List<Readings>> unmatched(
      ComparedFigures digest, Set<Readings> matched) {
    return digest.workloads().stream()
        .filter(readings -> !matched.contains(readings))
        .collect(groupingBy(readings -> readings.test, LinkedHashMap::new, Collectors.toList()));
  }

  private static Uncompared onlyIn(ComparedFigures digest, GapKind kind, List<Readings> workloads) {
    return new Uncompared(
        kind,
        workloads.getFirst().test,
        null,
        "Only %s has %s."
            .formatted(
                digest.run.name(),
                Words.list(workloads.stream().map(Readings::label).distinct().toList(), 2)));
  }
}
