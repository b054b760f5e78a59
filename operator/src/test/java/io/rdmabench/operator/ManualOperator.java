package io.rdmabench.operator;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.rdmabench.operator.benchmark.BenchmarkRuns;
import io.rdmabench.operator.config.Leadership;
import io.rdmabench.operator.config.OperatorConfig;
import io.rdmabench.operator.health.NodeMarker;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.kube.EventRecorder;
import io.rdmabench.operator.kube.ScheduleCache;
import io.rdmabench.operator.nodes.DevicePodIndex;
import io.rdmabench.operator.nodes.NodeInformer;
import io.rdmabench.operator.nodes.SyncStatus;
import io.rdmabench.operator.queue.RunQueue;
import io.rdmabench.operator.retention.Retention;
import io.rdmabench.operator.retention.TtlCleaner;
import io.rdmabench.operator.schedule.HealthLoop;
import io.rdmabench.operator.schedule.ScheduleControllers;
import io.rdmabench.operator.store.ChartNamespace;
import io.rdmabench.operator.store.RunSummaries;
import java.time.InstantSource;

/** The operator's beans, wired as Quarkus would wire them. */
public final class ManualOperator {
  public final BenchmarkCache benchmarks = new BenchmarkCache();
  public final ScheduleCache schedules = new ScheduleCache();
  public final RunQueue queue = new RunQueue(benchmarks);
  public final InstantSource clock;
  public final String version;
  public final ChartNamespace namespace;
  public final RunSummaries summaries;
  public final SyncStatus sync;
  public final TtlCleaner ttlCleaner;
  public final BenchmarkRuns runs;
  public final HealthLoop health;
  public final ScheduleControllers scheduleControllers;

  ManualOperator(
      KubernetesClient client, OperatorConfig config, InstantSource clock, String version) {
    this.clock = clock;
    this.version = version;
    var leadership = new Leadership(config);
    var devicePods = new DevicePodIndex(client, config);
    var retention = new Retention(client, benchmarks, schedules);
    var nodes = new NodeInformer(client, devicePods);
    var marker = new NodeMarker(config, client, nodes, clock);
    namespace = new ChartNamespace(client, config);
    summaries = new RunSummaries(namespace);
    sync = new SyncStatus(leadership, benchmarks, schedules, devicePods);
    ttlCleaner = new TtlCleaner(retention, sync, new EventRecorder(client, clock), clock);

    runs =
        new BenchmarkRuns(
            version,
            config,
            clock,
            queue,
            leadership,
            benchmarks,
            devicePods,
            namespace,
            summaries,
            ttlCleaner,
            marker);
    scheduleControllers =
        new ScheduleControllers(
            config, clock, namespace, benchmarks, schedules, nodes, summaries, retention);
    health = new HealthLoop(config, sync, schedules, scheduleControllers, nodes, marker);
  }
}
