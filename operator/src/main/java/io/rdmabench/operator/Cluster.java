package io.rdmabench.operator;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.rdmabench.analysis.Candidate;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.crds.run.RunRef;
import io.rdmabench.crds.spec.BenchmarkSpec;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.InstantSource;
import org.eclipse.microprofile.config.ConfigProvider;

/** What all runs and schedules share. */
@Singleton
public final class Cluster {
  private final KubernetesClient client;
  private final Installation installation;
  private final InstantSource clock;
  private final String version;
  private final Benchmarks benchmarks = new Benchmarks();
  private final Watched<RdmaBenchmarkSchedule> schedules = new Watched<>();
  private final RunQueue queue = new RunQueue(benchmarks::all);
  private final Passes passes = new Passes();
  private final Tenants tenants;
  private final Digests digests;
  private volatile boolean leading;

  @Inject
  Cluster(KubernetesClient client) {
    this(
        client,
        Installation.fromEnvironment(),
        InstantSource.system(),
        ConfigProvider.getConfig().getValue("quarkus.application.version", String.class));
  }

  Cluster(KubernetesClient client, Installation installation, InstantSource clock, String version) {
    this.client = client;
    this.installation = installation;
    this.clock = clock;
    this.version = version;
    leading = installation.replicas() < 2;
    tenants = new Tenants(client, installation);
    digests = new Digests(benchmark -> new RunObjects(client, refOf(benchmark)));
  }

  public KubernetesClient client() {
    return client;
  }

  public Installation installation() {
    return installation;
  }

  /** The operator's only source of the time. */
  public InstantSource clock() {
    return clock;
  }

  /** The operator's own. */
  String version() {
    return version;
  }

  public Events eventsOf(HasMetadata resource) {
    return new Events(client, clock, resource);
  }

  public Benchmarks benchmarks() {
    return benchmarks;
  }

  public Watched<RdmaBenchmarkSchedule> schedules() {
    return schedules;
  }

  public Digests digests() {
    return digests;
  }

  public Passes passes() {
    return passes;
  }

  /** Whether this replica is the one that acts. */
  public boolean isLeading() {
    return leading;
  }

  void setLeading(boolean leading) {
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
  public Candidate candidate(Node node, Plan plan) {
    return Nodes.candidate(node, tenants, plan);
  }

  RunRef refOf(RdmaBenchmark benchmark) {
    return new RunRef(
        Benchmarks.nameOf(benchmark), benchmark.getMetadata().getUid(), installation.namespace());
  }

  Tenants tenants() {
    return tenants;
  }

  RunQueue queue() {
    return queue;
  }
}
