package io.rdmabench.runner.subnet;

import io.rdmabench.model.host.Counters;
import io.rdmabench.model.protocol.SurveyStep.LocalPort;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.RunnerClock;
import io.rdmabench.runner.ffm.umad.MadPorts;
import io.rdmabench.runner.subnet.RouteWalk.End;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Traces the routes from one port, one at a time so that few queries are in flight. */
final class RouteTracer {
  /** It includes the wait for other traces. A query in flight may add its timeout. */
  private static final Duration TIME_LIMIT = Duration.ofMillis(1500);

  private final MadPorts host;
  private final LocalPort port;
  private final RunnerClock clock;
  private @Nullable Origin origin;

  /** The LIDs that gave no counters. To ask them again would delay each measurement. */
  private final Set<Integer> silentLids = new HashSet<>();

  /** Once the switches were hidden they are left alone, since a wrong M_Key raises traps. */
  private boolean isHidden;

  /**
   * A route at one moment.
   *
   * @param counters by the index of each end that gave them
   */
  record Trace(List<End> ends, Map<Integer, Counters> counters) {
    boolean hasSameEnds(Trace other) {
      return ends.stream()
          .map(End::identity)
          .toList()
          .equals(other.ends.stream().map(End::identity).toList());
    }
  }

  RouteTracer(MadPorts host, LocalPort port, RunnerClock clock) {
    this.host = host;
    this.port = port;
    this.clock = clock;
  }

  Optional<Trace> trace(int lid) {
    var budget =
        new QueryBudget(clock, SubnetSurveyor.DEFAULT_QUERIES_PER_SECOND, TIME_LIMIT, () -> false);
    synchronized (this) {
      try {
        return isHidden ? Optional.empty() : trace(lid, budget);
      } catch (MeasurementException e) {
        // The survey of the subnet meets the same obstacle, and reports it.
        return Optional.empty();
      }
    }
  }

  private Optional<Trace> trace(int lid, QueryBudget budget) {
    if (origin == null) {
      origin = Origin.of(host, port);
    }
    Origin from = origin;
    if (from.hasPlanes()) {
      return Optional.empty();
    }
    try (Queries queries = from.directedQueries(budget)) {
      var walk = new RouteWalk(queries);
      Optional<List<End>> route = walk.to(lid);
      isHidden = walk.isHidden();
      return route.map(ends -> new Trace(ends, counters(from, ends, budget)));
    }
  }

  private Map<Integer, Counters> counters(Origin from, List<End> ends, QueryBudget budget) {
    var readings = new HashMap<Integer, Counters>();
    try (Queries queries = from.performanceQueries(budget)) {
      for (End end : ends) {
        if (from.reaches(end.responder()) && !silentLids.contains(end.responder().lid())) {
          PerformanceCounters.ask(
              queries,
              end.responder().lid(),
              List.of(end.port()),
              (_, counters) -> readings.put(ends.indexOf(end), counters));
        }
      }
      queries.awaitAnswers();
      silentLids.addAll(queries.silentLids());
    }
    return readings;
  }
}
