package io.rdmabench.operator.schedule;

import io.rdmabench.analysis.schedule.KnownNode;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.operator.config.OperatorConfig;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.kube.EventRecorder;
import io.rdmabench.operator.kube.ScheduleCache;
import io.rdmabench.operator.nodes.NodeInformer;
import io.rdmabench.operator.retention.Retention;
import io.rdmabench.operator.store.ChartNamespace;
import io.rdmabench.operator.store.RunSummaries;
import jakarta.inject.Singleton;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Holds the controller of each schedule. */
@Singleton
public final class ScheduleControllers {
  private final ScheduleCache schedules;
  private final InstantSource clock;
  private final Function<RdmaBenchmarkSchedule, ScheduleController> factory;
  private final Map<String, ScheduleController> byUid = new ConcurrentHashMap<>();

  public ScheduleControllers(
      OperatorConfig config,
      InstantSource clock,
      ChartNamespace namespace,
      BenchmarkCache benchmarks,
      ScheduleCache schedules,
      NodeInformer nodes,
      RunSummaries summaries,
      Retention retention) {
    this.schedules = schedules;
    this.clock = clock;
    var events = new EventRecorder(namespace.client(), clock);

    factory =
        schedule ->
            new ScheduleController(
                config, namespace, benchmarks, summaries, retention, events, nodes, schedule);
  }

  /** The records of a schedule's nodes, from memory. */
  public List<KnownNode> nodesOf(RdmaBenchmarkSchedule schedule) {
    ScheduleController controller = byUid.get(schedule.getMetadata().getUid());
    return controller == null ? List.of() : controller.known();
  }

  /** Starts what is due, and returns whether the schedule is ready. */
  boolean advance(RdmaBenchmarkSchedule schedule) {
    byUid.keySet().retainAll(schedules.uids());
    return byUid
        .computeIfAbsent(schedule.getMetadata().getUid(), _ -> factory.apply(schedule))
        .advance(schedule, clock.instant().truncatedTo(ChronoUnit.SECONDS));
  }
}
