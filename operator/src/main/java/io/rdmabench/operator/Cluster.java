package io.rdmabench.operator;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.select.NodeInfo;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.operator.config.OperatorConfig;
import io.rdmabench.operator.kube.BenchmarkCache;
import io.rdmabench.operator.kube.EventRecorder;
import io.rdmabench.operator.kube.ReconcileCounter;
import io.rdmabench.operator.kube.ResourceCache;
import io.rdmabench.operator.nodes.ClusterNodes;
import io.rdmabench.operator.nodes.DevicePodIndex;
import io.rdmabench.operator.queue.RunQueue;
import io.rdmabench.operator.store.RunObjects;
import io.rdmabench.operator.store.RunSummaries;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.InstantSource;
import org.eclipse.microprofile.config.ConfigProvider;

/** What all runs and schedules share. */
@Singleton
public final class Cluster {
  private final KubernetesClient client;
  private final OperatorConfig installation;
  private final InstantSource clock;
  private final String version;
  private final BenchmarkCache benchmarks = new BenchmarkCache();
  private final ResourceCache<RdmaBenchmarkSchedule> schedules = new ResourceCache<>();
  private final RunQueue queue = new RunQueue(benchmarks::all);
  private final ReconcileCounter passes = new ReconcileCounter();
  private final DevicePodIndex tenants;
  private final RunSummaries digests;
  private volatile boolean leading;

  @Inject
  Cluster(KubernetesClient client) {
    this(
        client,
        OperatorConfig.fromEnvironment(),
        InstantSource.system(),
        ConfigProvider.getConfig().getValue("quarkus.application.version", String.class));
  }

  Cluster(
      KubernetesClient client, OperatorConfig installation, InstantSource clock, String version) {
    this.client = client;
    this.installation = installation;
    this.clock = clock;
    this.version = version;
    leading = installation.replicas() < 2;
    tenants = new DevicePodIndex(client, installation);
    digests = new RunSummaries(benchmark -> new RunObjects(client, refOf(benchmark)));
  }

  public KubernetesClient client() {
    return client;
  }

  public OperatorConfig installation() {
    return installation;
  }

  /** The operator's only source of the time. */
  public InstantSource clock() {
    return clock;
  }

  /** The operator's own. */
  public String version() {
    return version;
  }

  public EventRecorder eventsOf(HasMetadata resource) {
    return new EventRecorder(client, clock, resource);
  }

  public BenchmarkCache benchmarks() {
    return benchmarks;
  }

  public ResourceCache<RdmaBenchmarkSchedule> schedules() {
    return schedules;
  }

  public RunSummaries digests() {
    return digests;
  }

  public ReconcileCounter passes() {
    return passes;
  }

  /** Whether this replica is the one that acts. */
  public boolean isLeading() {
    return leading;
  }

  public void setLeading(boolean leading) {
    this.leading = leading;
  }

  /** Whether this replica leads, and its caches show all benchmarks, schedules and pods. */
  public boolean isKnown() {
    return leading && benchmarks.isCurrent() && schedules.isCurrent() && tenants.hasSynced();
  }

  /** The plan that this installation makes of a spec. */
  public Plan plan(BenchmarkSpec spec) {
    return installation.plan(spec);
  }

  /** A node, as a run of this plan would see it. */
  public NodeInfo candidate(Node node, Plan plan) {
    return ClusterNodes.candidate(node, tenants, plan);
  }

  public RunRef refOf(RdmaBenchmark benchmark) {
    return new RunRef(
        BenchmarkCache.nameOf(benchmark),
        benchmark.getMetadata().getUid(),
        installation.namespace());
  }

  public DevicePodIndex tenants() {
    return tenants;
  }

  public RunQueue queue() {
    return queue;
  }
}
