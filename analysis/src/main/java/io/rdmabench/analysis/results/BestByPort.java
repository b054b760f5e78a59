package io.rdmabench.analysis.results;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.model.results.Metric;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.ResultSeries;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Each port's best value in one workload, as a client and as a server. The best over all its peers
 * shows what the port itself can do, since a slow peer does not lower it.
 */
public final class BestByPort {
  private final Metric metric;
  private final Map<PortRole, Best> byRole = new LinkedHashMap<>();

  /** A port as a client, or as a server. */
  public record PortRole(PortId port, boolean isClient) {
    public static List<PortRole> endsOf(PortPair pair) {
      return List.of(new PortRole(pair.client(), true), new PortRole(pair.server(), false));
    }
  }

  /**
   * A port's best value in one role, and the pair that gave it.
   *
   * @param hasOnePeer if so, a low value may be the fault of either end
   */
  public record Best(double value, PortPair pair, boolean hasOnePeer) {}

  public BestByPort(Metric metric) {
    this.metric = metric;
  }

  public static BestByPort of(ResultSeries series) {
    var best = new BestByPort(series.metric());
    series.rows().stream()
        .filter(PairResult::hasValue)
        .forEach(row -> best.add(row.pair(), row.value()));
    return best;
  }

  /** Counts a pair's value for both of its ends. */
  public void add(PortPair pair, double value) {
    var first = new Best(value, pair, !pair.client().equals(pair.server()));
    PortRole.endsOf(pair).forEach(role -> byRole.merge(role, first, this::better));
  }

  /** Sets a port's best value, where the pairs behind it are no longer known. */
  public void put(PortRole role, double value) {
    byRole.put(role, new Best(value, new PortPair(role.port(), role.port()), false));
  }

  public Metric metric() {
    return metric;
  }

  public Optional<Best> get(PortRole role) {
    return Optional.ofNullable(byRole.get(role));
  }

  public Set<PortRole> roles() {
    return byRole.keySet();
  }

  public Set<PortId> ports() {
    return roles().stream().map(PortRole::port).collect(toSet());
  }

  private Best better(Best one, Best other) {
    Best best = metric.score(other.value(), one.value()) > 1 ? other : one;
    return new Best(best.value(), best.pair(), false);
  }
}
