package io.rdmabench.analysis.results;

import static java.util.Comparator.comparingInt;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.groupingBy;

import io.rdmabench.analysis.fabric.Ceiling;
import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.SpecThreshold;
import io.rdmabench.analysis.run.RunState;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.results.Thresholds;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import io.rdmabench.model.workload.Workload;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes down the bars that the judge holds a run to, so that a report can show them. */
public final class ThresholdListing {
  private ThresholdListing() {}

  /**
   * One entry for each workload and each ceiling among the ports. Empty before the roster is known.
   */
  public static List<Thresholds> of(RunState state) {
    if (state.ledger().roster().isEmpty()) {
      return List.of();
    }
    Plan plan = state.plan();
    Fabric fabric = Fabric.of(plan, state.hosts(), state.ledger().selection());
    Function<PortId, Optional<Double>> ceilingOf =
        port -> Optional.ofNullable(fabric.port(port).ceiling()).map(Ceiling::payloadGbps);
    Map<String, Optional<Double>> usual = new HashMap<>();
    grouped(fabric.ports().keySet(), PortId::rail)
        .forEach(
            onRail ->
                usual.put(
                    onRail.getFirst().rail(),
                    ceilingOf.apply(
                        Collections.max(grouped(onRail, ceilingOf), comparingInt(List::size))
                            .getFirst())));
    List<Holders> holders =
        grouped(fabric.ports().keySet(), ceilingOf).stream()
            .map(
                alike ->
                    Holders.of(alike, port -> ceilingOf.apply(port).equals(usual.get(port.rail()))))
            .toList();
    return IntStream.range(0, plan.workloads().size())
        .boxed()
        .flatMap(position -> holders.stream().map(some -> of(plan, position, fabric, some)))
        .toList();
  }

  /** The ports of one ceiling. Naming whole rails keeps the marks of a large cluster small. */
  private record Holders(PortId example, List<String> rails, List<PortId> oddPorts) {
    static Holders of(List<PortId> ports, Predicate<PortId> likeItsRail) {
      return new Holders(
          ports.getFirst(),
          ports.stream().filter(likeItsRail).map(PortId::rail).distinct().toList(),
          ports.stream().filter(likeItsRail.negate()).toList());
    }
  }

  private static Collection<List<PortId>> grouped(
      Collection<PortId> ports, Function<PortId, ?> key) {
    return ports.stream()
        .collect(groupingBy(key, LinkedHashMap::new, Collectors.toList()))
        .values();
  }

  private static Thresholds of(Plan plan, int position, Fabric fabric, Holders holders) {
    WorkloadCriteria bars = WorkloadCriteria.of(plan, position, fabric);
    Workload workload = bars.workload();
    var link = new PortPair(holders.example(), holders.example());
    Optional<Double> dueGbps = bars.threshold(link).filter(_ -> !bars.isLatency());
    return new Thresholds(
        workload.test(),
        workload.messageSizeBytes(),
        workload.queuePairs(),
        plan.testOf(position).pattern().type(),
        holders.rails(),
        holders.oddPorts(),
        bars.ceilingGbps(link).map(Figures::rounded).orElse(null),
        dueGbps.map(Figures::rounded).orElse(null),
        lowest(bars, SpecThreshold.Kind.MAX_MEAN_MICROS),
        lowest(bars, SpecThreshold.Kind.MAX_P50_MICROS),
        lowest(bars, SpecThreshold.Kind.MAX_P99_MICROS),
        bars.limits().isEmpty()
            ? dueGbps.map(_ -> Thresholds.Source.Ceiling).orElse(null)
            : Thresholds.Source.Expectation,
        Figures.rounded(
            100 * (bars.isLatency() ? plan.latencyTolerance() : plan.bandwidthTolerance())));
  }

  private static @Nullable Double lowest(WorkloadCriteria bars, SpecThreshold.Kind kind) {
    return bars.limits().stream()
        .filter(limit -> limit.kind() == kind)
        .map(SpecThreshold::value)
        .min(naturalOrder())
        .orElse(null);
  }
}
