package io.rdmabench.operator;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.rdmabench.crds.spec.Connection;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Bandwidth;
import io.rdmabench.model.measurement.EndpointStats;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.protocol.Assignment;
import io.rdmabench.model.protocol.RunnerState;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.model.store.RunnerOptions;
import io.rdmabench.model.workload.ControlAddress;
import io.rdmabench.model.workload.Step;
import io.rdmabench.model.workload.Workload;
import io.rdmabench.operator.kube.ApiCalls;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Plays one pod's kubelet and runner, a step at a time. It makes its figures up. */
final class ManualRunner {
  private static final double HEALTHY_GBPS = 385;

  private final KubernetesClient client;
  private final Pod pod;
  private final RunnerOptions options;
  private final Function<String, ManualNode> nodes;
  private final List<Measurement> measured = new ArrayList<>();
  private boolean started;
  private int measuredRound;
  private int finishedRound;

  ManualRunner(KubernetesClient client, Pod pod, Function<String, ManualNode> nodes) {
    this.client = client;
    this.pod = pod;
    this.nodes = nodes;
    options =
        pod.getSpec().getContainers().getFirst().getEnv().stream()
            .filter(variable -> variable.getName().equals(RunnerOptions.VARIABLE))
            .map(variable -> Json.read(variable.getValue(), RunnerOptions.class))
            .findFirst()
            .orElseThrow();
  }

  void act(List<ConfigMap> configMaps) {
    ManualNode node = nodes.apply(options.node());
    if (node.hangs) {
      return;
    }
    if (node.stuck != null) {
      report("Pending", new ContainerStateBuilder().withWaiting(node.stuck).build());
    } else if (!started) {
      report("Running", new ContainerStateBuilder().withNewRunning().endRunning().build());
      storeState(0);
      started = true;
    } else {
      String ours = options.run().name(Role.ASSIGNMENT, options.shard());
      configMaps.stream()
          .filter(stored -> stored.getMetadata().getName().equals(ours))
          .map(stored -> Chunk.in(stored).read(Assignment.class).getFirst())
          .filter(assignment -> assignment.round() > finishedRound)
          .forEach(assignment -> follow(assignment, node));
    }
  }

  private void follow(Assignment assignment, ManualNode node) {
    if (node.measuresUntilStopped && !assignment.stop()) {
      return;
    }
    List<Step> steps =
        assignment.steps().stream()
            .filter(step -> step.client().node().equals(node.name))
            .filter(step -> node.measuresUntilStopped || !assignment.forbids(step))
            .toList();
    if (assignment.round() > measuredRound) {
      for (Step step : steps) {
        assignment.workloadsOf(step).forEach(workload -> measured.add(measure(step, workload)));
      }
      measuredRound = assignment.round();
      store(
          Role.RESULTS,
          options.run().name(Role.RESULTS, node.name, 0),
          measured.isEmpty() ? Chunk.in(new ConfigMap()) : Chunk.pack(measured).getFirst());
      storeState(finishedRound);
    }
    if (!node.stalls || steps.isEmpty()) {
      storeState(assignment.round());
    }
  }

  private Measurement measure(Step step, Workload workload) {
    boolean isLatency = workload.settings().measure() == Measure.Latency;
    double gbps =
        HEALTHY_GBPS
            * Math.min(
                nodes.apply(step.client().node()).share, nodes.apply(step.server().node()).share);
    long messages = isLatency ? 250_000 : (long) (gbps / (workload.messageSizeBytes() * 8e-9));
    double sumGbps = gbps * workload.settings().summedDirections();
    var oneWay = new Measurement.Flow(messages, 1, new Bandwidth(gbps, gbps, gbps, 0.1));
    var conditions =
        new EndpointStats(
            99.0, null, 40.0, 0L, 0L, 0, workload.bufferBytes(), 0, 67_108.864, null, null);
    return new Measurement(
        workload.test(),
        workload.messageSizeBytes(),
        workload.queuePairs(),
        step.client(),
        step.server(),
        step.context().round(),
        step.context().retest(),
        step.context().experiment(),
        messages,
        1,
        messages,
        null,
        isLatency ? null : new Bandwidth(sumGbps, sumGbps, sumGbps, 0.1),
        isLatency ? new Latency(Latency.Kind.HalfRoundTrip, 1.8, 2, 2, 2.5, 4, 9) : null,
        workload.settings().bidirectional() ? new Measurement.Directions(oneWay, oneWay) : null,
        null,
        true,
        workload.settings().withEffectiveValues(Connection.Direct, 0, 16),
        step.path(),
        conditions,
        conditions);
  }

  private void storeState(int round) {
    var address = new ControlAddress("127.0.0.1", 1);
    store(
        Role.STATE,
        options.run().name(Role.STATE, options.node()),
        Chunk.of(
            new RunnerState(
                nodes.apply(options.node()).host(), address, round, measured.size(), 1)));
    finishedRound = round;
  }

  private void store(Role role, String name, Chunk chunk) {
    client.resource(chunk.toConfigMap(options.run().metadata(role, name))).patch(ApiCalls.APPLY);
  }

  private void report(String phase, ContainerState state) {
    Object container = Map.of("name", "runner", "state", state);
    client
        .resource(pod)
        .subresource("status")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            Json.write(
                Map.of("status", Map.of("phase", phase, "containerStatuses", List.of(container)))));
  }
}
