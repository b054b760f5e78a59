package io.rdmabench.runner.engine.stats;

import static java.util.Objects.requireNonNull;

import io.rdmabench.model.topology.FlowRoute;
import io.rdmabench.model.workload.Experiment;
import io.rdmabench.runner.engine.setup.EndpointTask;
import io.rdmabench.runner.host.ethernet.RouterTrace;
import io.rdmabench.runner.subnet.RouteCounters;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Traces the way on which one end of a measurement sends, if its experiment asks for that. */
public final class RouteSampler {
  /** What tracing may add to a measurement. */
  private static final Duration TIME_LIMIT = Duration.ofSeconds(8);

  private final EndpointTask task;
  private List<FlowRoute> routes = List.of();
  private Optional<RouteCounters> followed = Optional.empty();

  RouteSampler(EndpointTask task) {
    this.task = task;
  }

  public static Duration timeLimitOf(EndpointTask task) {
    return isAskedFor(task) ? TIME_LIMIT : Duration.ZERO;
  }

  /** It comes before the queue pairs, so that a path that fails has a route too. */
  public void probeRouters() {
    if (isAskedFor(task)) {
      routes =
          RouterTrace.of(
              task.self(),
              task.peer(),
              task.path(),
              requireNonNull(task.context().experiment()).otherLabelsTraced());
    }
  }

  /** Only InfiniBand ports have a LID. */
  public void followSwitches(int peerLid) {
    if (isAskedFor(task) && peerLid != 0) {
      followed = RouteCounters.follow(task.self().device(), task.self().port(), peerLid);
    }
  }

  List<FlowRoute> finish() {
    return followed.flatMap(RouteCounters::finish).map(List::of).orElse(routes);
  }

  private static boolean isAskedFor(EndpointTask task) {
    Experiment experiment = task.context().experiment();
    return experiment != null && experiment.kind().isTraced();
  }
}
