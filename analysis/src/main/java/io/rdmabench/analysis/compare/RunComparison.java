package io.rdmabench.analysis.compare;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.model.comparison.HostChange;
import io.rdmabench.model.comparison.Slowdown;
import io.rdmabench.model.comparison.Trend;
import io.rdmabench.model.comparison.Uncompared;
import io.rdmabench.model.finding.Words;
import io.rdmabench.model.host.Host;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A later run held against an earlier one. Node and rail identify a port, and {@link WorkloadKey} a
 * workload.
 *
 * @param trends one for each workload that could be compared
 * @param slower the worst first
 * @param omittedSlower readings of further slow pairs, beyond those listed
 * @param hostChanges on the nodes that both runs have
 */
public record RunComparison(
    List<Trend> trends,
    List<Slowdown> slower,
    long omittedSlower,
    List<Uncompared> uncompared,
    List<HostChange> hostChanges) {

  /**
   * The tolerances are fractions: how much lower a bandwidth may be, and how much higher a latency.
   */
  public static RunComparison of(
      ComparedRun earlier, ComparedRun later, double bandwidthTolerance, double latencyTolerance) {
    var numbers = new PortNumbers();
    return of(
        new ComparedFigures(earlier, numbers),
        new ComparedFigures(later, numbers),
        new Tolerance(bandwidthTolerance, latencyTolerance));
  }

  static RunComparison of(ComparedFigures before, ComparedFigures after, Tolerance tolerance) {
    var trends = new ArrayList<Trend>();
    var slowdowns = new Slowdowns();
    var missingEarlier = new BitSet();
    var missingLater = new BitSet();
    Map<Readings, Readings> matches = match(before, after);
    matches.forEach(
        (is, was) -> {
          var workload = new WorkloadComparison(was, is, after);
          workload.trend().ifPresent(trends::add);
          workload.findSlowdowns(tolerance, slowdowns);
          BitSet portsBefore = was.ports();
          BitSet portsAfter = is.ports();
          Set<Integer> compared = workload.comparedPorts();
          portsAfter.stream().filter(port -> !compared.contains(port)).forEach(missingEarlier::set);
          portsBefore.andNot(portsAfter);
          missingLater.or(portsBefore);
        });
    var storage = new StorageComparison(before.run, after.run);
    storage.findSlowdowns(tolerance, slowdowns);
    var gaps = new ComparisonGaps(before, after, matches);
    return new RunComparison(
        Stream.concat(trends.stream(), storage.trends()).toList(),
        slowdowns.worstFirst(),
        slowdowns.omitted(),
        Stream.of(
                gaps.ofPorts(missingEarlier, missingLater),
                gaps.ofWorkloads(),
                gaps.ofFailedPairs(),
                storage.gaps())
            .flatMap(Function.identity())
            .sorted(comparing(Uncompared::kind))
            .toList(),
        Stream.concat(storage.transportChanges(), hostChanges(before, after).stream()).toList());
  }

  /**
   * How many ports were compared, summed over the workloads. At 0 the runs have nothing in common.
   */
  public long compared() {
    return trends.stream().mapToLong(Trend::compared).sum();
  }

  public List<HostChange> changesOn(String node) {
    return hostChanges.stream().filter(change -> change.node().equals(node)).toList();
  }

  /**
   * Each later workload with its like: that of its own test, or else one that no test of that name
   * has taken.
   */
  private static Map<Readings, Readings> match(ComparedFigures earlier, ComparedFigures later) {
    Map<WorkloadKey, List<Readings>> free =
        earlier.workloads().stream()
            .collect(groupingBy(was -> was.like, toCollection(ArrayList::new)));
    var found = new HashMap<Readings, Readings>();
    for (boolean byName : List.of(true, false)) {
      for (Readings is : later.workloads()) {
        List<Readings> alike = free.getOrDefault(is.like, List.of());
        alike.stream()
            .filter(was -> !found.containsKey(is) && (!byName || was.test.equals(is.test)))
            .findFirst()
            .ifPresent(
                was -> {
                  found.put(is, was);
                  alike.remove(was);
                });
      }
    }
    return later.workloads().stream()
        .filter(found::containsKey)
        .collect(
            toMap(
                is -> is,
                is -> requireNonNull(found.get(is)),
                (first, _) -> first,
                LinkedHashMap::new));
  }

  private static List<HostChange> hostChanges(ComparedFigures earlier, ComparedFigures later) {
    Map<String, Host> before =
        earlier.run.hosts().stream().collect(toMap(Host::node, host -> host, (first, _) -> first));
    return later.run.hosts().stream()
        .sorted(comparing(Host::node, Words.NATURAL_ORDER))
        .flatMap(
            is ->
                Stream.ofNullable(before.get(is.node()))
                    .flatMap(
                        was ->
                            HostDiff.between(
                                was,
                                is,
                                port -> earlier.railOf(was, port),
                                port -> later.railOf(is, port))))
        .toList();
  }
}
