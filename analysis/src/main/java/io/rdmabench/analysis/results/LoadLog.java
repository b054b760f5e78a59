package io.rdmabench.analysis.results;

import static java.util.Objects.requireNonNull;

import io.rdmabench.model.host.Counter;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.measurement.Observations;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.model.workload.PortId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Sums up the rounds in which a latency test ran beside a load. */
public final class LoadLog {
  private final Map<Integer, LoadedRound> rounds = new HashMap<>();

  /**
   * What a test met under load.
   *
   * @param loadGbps what the load carried, in the round in which that was least
   * @param atMeasuringPorts how far the pause and congestion counters rose there; absent if no port
   *     has counters, as is the next
   */
  public record Summary(
      double loadGbps,
      @Nullable SortedMap<String, Long> atMeasuringPorts,
      @Nullable SortedMap<String, Long> atLoadPorts) {}

  private static final class LoadedRound {
    final Set<String> tests = new HashSet<>();
    final Map<PortId, SortedMap<String, Long>> measuringPorts = new HashMap<>();
    final Map<PortId, SortedMap<String, Long>> loadPorts = new HashMap<>();
    double loadGbps;
  }

  void add(Outcome outcome) {
    boolean isLoad = outcome.is(Experiment.Kind.Load);
    if (!(outcome instanceof Measurement measured)
        || !(isLoad || outcome.is(Experiment.Kind.UnderLoad))) {
      return;
    }
    LoadedRound round = rounds.computeIfAbsent(outcome.round(), _ -> new LoadedRound());
    if (isLoad) {
      round.loadGbps += requireNonNull(measured.bandwidthGbps()).mean();
    } else {
      round.tests.add(outcome.test());
    }
    var ports = isLoad ? round.loadPorts : round.measuringPorts;
    addCounters(ports, outcome.client(), outcome.clientObservations());
    addCounters(ports, outcome.server(), outcome.serverObservations());
  }

  public Summary summaryOf(String test) {
    List<LoadedRound> own =
        rounds.values().stream().filter(round -> round.tests.contains(test)).toList();
    return new Summary(
        own.stream().mapToDouble(round -> round.loadGbps).min().orElse(0),
        sum(own.stream().flatMap(round -> round.measuringPorts.values().stream()).toList()),
        sum(own.stream().flatMap(round -> round.loadPorts.values().stream()).toList()));
  }

  /** The flows of a port all read the same counters. */
  private static void addCounters(
      Map<PortId, SortedMap<String, Long>> ports, Endpoint end, @Nullable Observations seen) {
    if (seen != null && seen.counters() != null) {
      ports.putIfAbsent(end.id(), seen.counters().of(Counter.Kind.Congestion));
    }
  }

  private static @Nullable SortedMap<String, Long> sum(List<SortedMap<String, Long>> ports) {
    var sums = new TreeMap<String, Long>();
    ports.forEach(rises -> rises.forEach((name, count) -> sums.merge(name, count, Long::sum)));
    return ports.isEmpty() ? null : sums;
  }
}
