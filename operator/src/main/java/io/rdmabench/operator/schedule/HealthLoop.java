package io.rdmabench.operator.schedule;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.quarkus.runtime.StartupEvent;
import io.rdmabench.analysis.health.HealthSettings;
import io.rdmabench.analysis.health.MarkPolicy;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.schedule.KnownNode;
import io.rdmabench.analysis.schedule.ObservedNode;
import io.rdmabench.analysis.select.NodeScope;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.operator.config.OperatorConfig;
import io.rdmabench.operator.health.NodeMarker;
import io.rdmabench.operator.kube.ScheduleCache;
import io.rdmabench.operator.nodes.NodeInformer;
import io.rdmabench.operator.nodes.SyncStatus;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Looks each second for nodes to hold or to release. It reads only caches. */
@Singleton
public final class HealthLoop {
  private static final Logger LOG = Logger.getLogger(HealthLoop.class);
  private static final Duration INTERVAL = Duration.ofSeconds(1);
  private static final Duration INTERVAL_AFTER_ERROR = Duration.ofSeconds(15);

  private final OperatorConfig config;
  private final SyncStatus sync;
  private final ScheduleCache schedules;
  private final ScheduleControllers controllers;
  private final NodeInformer nodes;
  private final NodeMarker marker;

  public HealthLoop(
      OperatorConfig config,
      SyncStatus sync,
      ScheduleCache schedules,
      ScheduleControllers controllers,
      NodeInformer nodes,
      NodeMarker marker) {
    this.config = config;
    this.sync = sync;
    this.schedules = schedules;
    this.controllers = controllers;
    this.nodes = nodes;
    this.marker = marker;
  }

  void start(@Observes StartupEvent started) {
    if (config.nodeHealth().keepsCondition()) {
      Thread.ofPlatform().name("node health").daemon().start(this::repeat);
    }
  }

  public void advance() {
    if (config.nodeHealth().keepsCondition() && sync.isInSync()) {
      marker.advance(newcomers());
    }
  }

  private void repeat() {
    while (true) {
      Duration pause = INTERVAL;
      try {
        advance();
      } catch (RuntimeException e) {
        LOG.warnf("The nodes could not be marked: %s", e);
        pause = INTERVAL_AFTER_ERROR;
      }
      LockSupport.parkNanos(pause.toNanos());
    }
  }

  /** Null until the schedule has read its nodes. With no schedule to check them, none is held. */
  private MarkPolicy.@Nullable Newcomers newcomers() {
    RdmaBenchmarkSchedule schedule =
        schedules
            .all()
            .filter(each -> each.getMetadata().getName().equals(HealthSettings.NEW_NODE_SCHEDULE))
            .findFirst()
            .orElse(null);
    if (schedule == null || !config.nodeHealth().holdNewNodes()) {
      return MarkPolicy.Newcomers.NONE;
    }
    Plan plan;
    try {
      plan = config.plan(schedule.getSpec().template().specOrEmpty());
    } catch (InvalidInputException saidInItsStatus) {
      return MarkPolicy.Newcomers.NONE;
    }
    List<KnownNode> known = controllers.nodesOf(schedule);
    List<ObservedNode> seen = nodes.observe(plan).orElse(List.of());
    if (known.isEmpty() || seen.isEmpty()) {
      return null;
    }
    Set<String> joined =
        known.stream()
            .filter(node -> node.changedAt() != null && node.leftAt() == null)
            .map(KnownNode::uid)
            .collect(toSet());
    Instant since = Instant.parse(schedule.getMetadata().getCreationTimestamp());
    // Until a node offers its resource, a taint could keep out the pods that provide it.
    Set<String> ready =
        seen.stream()
            .filter(node -> joined.contains(node.uid()) && !node.createdAt().isBefore(since))
            .filter(node -> !plan.resources().isEmpty() && new NodeScope(plan).isUp(node.node()))
            .map(ObservedNode::name)
            .collect(toSet());
    return new MarkPolicy.Newcomers(
        ready, requireNonNullElse(schedule.statusOrEmpty().message(), ""));
  }
}
