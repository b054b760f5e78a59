package io.rdmabench.analysis.results;

import static java.util.Comparator.comparingInt;
import static java.util.Comparator.naturalOrder;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.analysis.ceiling.Ceiling;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.plan.SpecThreshold;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.results.Thresholds;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.Workload;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Lists a run's thresholds in the form that is stored and reported. */
final class ThresholdListing {
  private ThresholdListing() {}

  /**
   * The ports that have one ceiling. Naming whole rails keeps the list of a large cluster small.
   *
   * @param rails those on which most ports have it
   * @param otherPorts those that have it on any other rail
   */
  private record SameCeiling(
      @Nullable Ceiling ceiling, List<String> rails, List<PortId> otherPorts) {}

  /** One entry for each workload and each ceiling among the ports. */
  static List<Thresholds> of(List<WorkloadCriteria> workloads, Fabric fabric) {
    var byTest = new HashMap<String, List<SameCeiling>>();
    var all = new ArrayList<Thresholds>();
    for (WorkloadCriteria criteria : workloads) {
      byTest
          .computeIfAbsent(criteria.test().name(), _ -> ceilings(criteria, fabric))
          .forEach(ports -> all.add(of(criteria, ports)));
    }
    return all;
  }

  private static List<SameCeiling> ceilings(WorkloadCriteria criteria, Fabric fabric) {
    Function<PortId, Optional<Double>> ceilingOf =
        port -> Optional.ofNullable(criteria.shareOf(port)).map(Ceiling::payloadGbps);
    Set<PortId> typical = new HashSet<>();
    for (List<PortId> rail : grouped(fabric.ports().keySet(), PortId::rail)) {
      typical.addAll(Collections.max(grouped(rail, ceilingOf), comparingInt(List::size)));
    }
    var ceilings = new ArrayList<SameCeiling>();
    for (List<PortId> ports : grouped(fabric.ports().keySet(), ceilingOf)) {
      List<String> rails =
          ports.stream().filter(typical::contains).map(PortId::rail).distinct().toList();
      List<PortId> others = ports.stream().filter(not(typical::contains)).toList();
      ceilings.add(new SameCeiling(criteria.shareOf(ports.getFirst()), rails, others));
    }
    return ceilings;
  }

  private static Collection<List<PortId>> grouped(
      Collection<PortId> ports, Function<PortId, ?> key) {
    return ports.stream()
        .collect(groupingBy(key, LinkedHashMap::new, Collectors.toList()))
        .values();
  }

  private static Thresholds of(WorkloadCriteria criteria, SameCeiling ports) {
    Workload workload = criteria.workload();
    Double ceilingGbps = criteria.ceilingGbps(ports.ceiling());
    Optional<Double> minGbps = criteria.threshold(ceilingGbps).filter(_ -> !criteria.isLatency());
    return new Thresholds(
        workload.test(),
        workload.messageSizeBytes(),
        workload.queuePairs(),
        criteria.test().pattern().type(),
        ports.rails(),
        ports.otherPorts(),
        ceilingGbps == null ? null : Figures.rounded(ceilingGbps),
        minGbps.map(Figures::rounded).orElse(null),
        lowest(criteria, SpecThreshold.Kind.MAX_MEAN_MICROS),
        lowest(criteria, SpecThreshold.Kind.MAX_P50_MICROS),
        lowest(criteria, SpecThreshold.Kind.MAX_P99_MICROS),
        criteria.expectations().isEmpty()
            ? minGbps.map(_ -> Thresholds.Source.Ceiling).orElse(null)
            : Thresholds.Source.Expectation,
        Figures.rounded(100 * criteria.tolerance()));
  }

  private static @Nullable Double lowest(WorkloadCriteria criteria, SpecThreshold.Kind kind) {
    return criteria.expectations().stream()
        .filter(expected -> expected.kind() == kind)
        .map(SpecThreshold::value)
        .min(naturalOrder())
        .orElse(null);
  }
}
