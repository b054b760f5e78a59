package io.rdmabench.analysis.health;

import static java.util.Comparator.comparingDouble;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.spec.Operation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.results.Grade;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Settings;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a run measured on some of its nodes: one row for each kind of traffic on each port. */
final class NodeTraffic {
  private final Map<WorkloadId, Settings> settings = new HashMap<>();
  private final Map<String, Map<List<Object>, PortRow>> byNode = new HashMap<>();

  /**
   * A row, as one of its two ports saw it.
   *
   * @param settings absent for storage
   */
  record PortRow(
      Endpoint port,
      PairResult row,
      @Nullable Settings settings,
      boolean isLoopback,
      Set<Finding.Direction> directions) {
    boolean passes() {
      return row.hasValue() && !row.grade().isAbnormal();
    }
  }

  NodeTraffic(Plan plan, ResultTable table, Set<String> nodes) {
    plan.workloads()
        .forEach(workload -> settings.put(WorkloadId.of(workload), workload.settings()));
    if (!nodes.isEmpty()) {
      table.series().stream()
          .sorted(ResultTable.HEADLINE_FIRST)
          .forEach(series -> series.rows().forEach(row -> add(series, row, nodes)));
    }
  }

  /** The most telling workloads come first. */
  Stream<PortRow> of(String node) {
    return byNode.getOrDefault(node, Map.of()).values().stream();
  }

  private void add(ResultSeries series, PairResult row, Set<String> nodes) {
    Settings own = settings.get(row.workload());
    for (Endpoint end : List.of(row.client(), row.server())) {
      if (nodes.contains(end.node())) {
        boolean isLoopback = own != null && !series.isIncast() && row.client().equals(row.server());
        var seen =
            new PortRow(end, row, own, isLoopback, directionsAt(end, row, own, series.isIncast()));
        byNode
            .computeIfAbsent(end.node(), _ -> new LinkedHashMap<>())
            .merge(
                List.of(
                    row.workload(),
                    end.rail(),
                    seen.directions(),
                    seen.passes(),
                    row.grade().fails(),
                    row.grade() == Grade.Recovered),
                seen,
                BinaryOperator.maxBy(comparingDouble(each -> each.row().score())));
      }
    }
  }

  private static Set<Finding.Direction> directionsAt(
      Endpoint end, PairResult row, @Nullable Settings settings, boolean isIncast) {
    boolean isOnePort = row.client().equals(row.server());
    if (settings == null
        || settings.bidirectional()
        || row.metric().isLatency()
        || (isOnePort && !isIncast)) {
      return EnumSet.allOf(Finding.Direction.class);
    }
    boolean isClient = !isOnePort && end.equals(row.client());
    return EnumSet.of(
        isClient == (settings.operation() == Operation.Read)
            ? Finding.Direction.Inbound
            : Finding.Direction.Outbound);
  }
}
