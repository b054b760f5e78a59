package io.rdmabench.operator.schedule;

import static java.util.stream.Collectors.toSet;

import io.rdmabench.analysis.schedule.KnownNode;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.operator.Cluster;
import jakarta.inject.Singleton;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The scheduler of each schedule. */
@Singleton
public final class ScheduleControllers {
  private final Cluster cluster;
  private final NodeInformer nodes;
  private final Map<String, ScheduleController> byUid = new ConcurrentHashMap<>();

  ScheduleControllers(Cluster cluster) {
    this.cluster = cluster;
    nodes = new NodeInformer(cluster);
  }

  /** The records of a schedule's nodes, from memory. */
  public List<KnownNode> nodesOf(RdmaBenchmarkSchedule schedule) {
    ScheduleController scheduler = byUid.get(schedule.getMetadata().getUid());
    return scheduler == null ? List.of() : scheduler.known();
  }

  /** Starts what is due, and says whether it could. */
  boolean advance(RdmaBenchmarkSchedule schedule) {
    byUid
        .keySet()
        .retainAll(
            cluster.schedules().all().map(any -> any.getMetadata().getUid()).collect(toSet()));
    return byUid
        .computeIfAbsent(
            schedule.getMetadata().getUid(), _ -> new ScheduleController(cluster, nodes, schedule))
        .advance(schedule, cluster.clock().instant().truncatedTo(ChronoUnit.SECONDS));
  }
}
