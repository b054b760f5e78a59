package io.rdmabench.operator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.operator.benchmark.BenchmarkRuns;
import io.rdmabench.operator.config.OperatorConfig;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/**
 * The operator's own code on an {@link InMemoryApi}, with made-up nodes. Nothing happens between a
 * test's calls, and an hour passes as fast as it can be computed.
 */
public final class ManualCluster {
  public static final String NAMESPACE = "rdmabench";

  private static final Duration TICK = Duration.ofSeconds(1);
  private static final Duration MAX_WAIT = Duration.ofHours(1);

  /** Most tests provoke warnings. The field keeps the logger, and so its level, alive. */
  private static final Logger LOG = Logger.getLogger("io");

  static {
    LOG.setLevel(Level.SEVERE);
  }

  public final SimulatedClock clock = new SimulatedClock();
  public final InMemoryApi api = new InMemoryApi(clock);

  /** For the test itself. Injected API failures apply to it too. */
  public final KubernetesClient client = InMemoryHttp.clientOf(api);

  private final Map<String, ManualNode> nodes = new HashMap<>();
  private final Map<String, ManualRunner> runners = new HashMap<>();
  private OperatorConfig installation;
  private String version = "1.0.0";
  private Function<ManualOperator, Runnable> startMore = _ -> () -> {};
  private ManualOperator operator;
  private BenchmarkRuns runs;
  private Runnable more;
  private boolean connected = true;

  /** The values are the chart's, as name=value. */
  public ManualCluster(String... values) {
    installation = ChartValues.installation(values);
    startOperator();
  }

  public ManualOperator operator() {
    return operator;
  }

  /** A new operator, which remembers nothing, takes the place of any that runs. */
  public void startOperator() {
    operator = new ManualOperator(InMemoryHttp.clientOf(api), installation, clock, version);
    operator.benchmarks.readFrom(() -> api.all(RdmaBenchmark.class).stream(), () -> connected);
    operator.schedules.readFrom(
        () -> api.all(RdmaBenchmarkSchedule.class).stream(), () -> connected);
    operator.queue.readPodsFrom(() -> inRole(Pod.class, Role.RUNNER));
    runs = operator.runs;
    more = startMore.apply(operator);
  }

  public void stopOperator() {
    runs = null;
  }

  /** Restarts the operator with these values. */
  public void upgrade(String newVersion, String... values) {
    version = newVersion;
    installation = ChartValues.installation(values);
    startOperator();
  }

  /** Makes one more reconciler for each operator that starts. It gets a pass with each tick. */
  public void alsoReconcile(Function<ManualOperator, Runnable> start) {
    startMore = start;
    more = start.apply(operator);
  }

  /** While it is away, it answers nobody and the operator's watches are known to be stale. */
  public void setApiServerAway(boolean away) {
    connected = !away;
    api.drop(_ -> away);
  }

  /** They are named n1, n2 and so on. */
  public List<ManualNode> join(int count) {
    return join(count, _ -> {});
  }

  public List<ManualNode> join(int count, Consumer<ManualNode> setUp) {
    return Stream.generate(
            () -> {
              var node = new ManualNode(nodes.size() + 1);
              setUp.accept(node);
              nodes.put(node.name, node);
              client.resource(node.node()).create();
              return node;
            })
        .limit(count)
        .toList();
  }

  /** The spec is the inside of a YAML mapping in braces. */
  public ManualRun submit(String name, String spec) {
    String file =
        "{apiVersion: %s, kind: RdmaBenchmark, metadata: {name: %s}, spec: {%s}}"
            .formatted(RdmaBenchmark.API_VERSION, name, spec);
    client.resource(ResourceFile.read(file.getBytes(UTF_8))).create();
    return new ManualRun(this, name);
  }

  /** Someone else's pod, which holds one unit of a resource. */
  public Pod startJob(ManualNode node, String resource) {
    String pod =
        """
        apiVersion: v1
        kind: Pod
        metadata: {name: job-%1$s, namespace: team}
        spec: {nodeName: %1$s, containers: [{name: train, resources: {limits: {%2$s: 1}}}]}
        """
            .formatted(node.name, resource);
    return (Pod) client.resource(pod).create();
  }

  public void patch(HasMetadata object, String mergePatch) {
    client.resource(object).patch(PatchContext.of(PatchType.JSON_MERGE), mergePatch);
  }

  /** The runners act, the operator makes a pass over each benchmark, and a second goes by. */
  public void tick() {
    List<ConfigMap> assignments = inRole(ConfigMap.class, Role.ASSIGNMENT).toList();
    for (Pod pod : inRole(Pod.class, Role.RUNNER).toList()) {
      ManualRunner runner =
          runners.computeIfAbsent(
              pod.getMetadata().getUid(), _ -> new ManualRunner(client, pod, nodes::get));
      untilNextTick(() -> runner.act(assignments));
    }
    if (runs != null) {
      api.all(RdmaBenchmark.class).forEach(benchmark -> untilNextTick(() -> pass(benchmark)));
      untilNextTick(more);
      untilNextTick(operator.health::advance);
    }
    clock.advance(TICK);
  }

  public void runFor(Duration time) {
    for (Instant end = clock.instant().plus(time); clock.instant().isBefore(end); ) {
      tick();
    }
  }

  public void runUntil(BooleanSupplier condition) {
    for (Instant end = clock.instant().plus(MAX_WAIT); !condition.getAsBoolean(); tick()) {
      assertThat(clock.instant()).as("the time by which it should have happened").isBefore(end);
    }
  }

  /** One pass over the benchmark in this version, which may be out of date. */
  public void pass(RdmaBenchmark benchmark) {
    var _ =
        runs.reconcile(
            benchmark, inRole(Pod.class, Role.RUNNER), inRole(ConfigMap.class, Role.STATE));
  }

  private <T extends HasMetadata> Stream<T> inRole(Class<T> type, Role role) {
    return api.all(type).stream()
        .filter(
            object -> role.label().equals(object.getMetadata().getLabels().get(RunRef.ROLE_LABEL)));
  }

  /** The SDK and the runners both try again after a request has failed. */
  private static void untilNextTick(Runnable work) {
    try {
      work.run();
    } catch (KubernetesClientException e) {
      LOG.log(Level.FINE, "A request failed", e);
    }
  }
}
