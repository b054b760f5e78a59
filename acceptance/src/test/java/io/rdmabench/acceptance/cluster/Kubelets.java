package io.rdmabench.acceptance.cluster;

import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.PodStatusBuilder;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.model.store.RunnerOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Plays the kubelet of every machine: starts a simulated runner for each pod that the scheduler
 * binds, and reports how it fares.
 */
final class Kubelets implements ResourceEventHandler<Pod>, AutoCloseable {

  private static final Future<?> STOPPED = CompletableFuture.completedFuture(null);

  private final KubernetesClient admin;
  private final Map<String, Machine> machines = new ConcurrentHashMap<>();
  private final Map<String, Future<?>> containers = new ConcurrentHashMap<>();
  private final PodClients clients;
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final SharedIndexInformer<Pod> informer;
  private final LogServer logs;

  Kubelets(ControlPlane controlPlane, KubernetesClient admin) {
    clients = new PodClients(controlPlane, admin);
    this.admin = admin;
    logs = new LogServer(controlPlane.folder(), threads, this::logOf);
    informer =
        admin
            .pods()
            .inAnyNamespace()
            .withLabel(RunRef.ROLE_LABEL, Role.RUNNER.label())
            .inform(this);
  }

  /**
   * The test cluster has no Job controller, so a test runs a Job's command itself, and then ends
   * it.
   */
  static void complete(Resource<Job> job) {
    job.subresource("status")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            """
            {"status": {"succeeded": 1, "startTime": "%1$s", "completionTime": "%1$s", "conditions": [
              {"type": "SuccessCriteriaMet", "status": "True"}, {"type": "Complete", "status": "True"}]}}
            """
                .formatted(Instant.now()));
  }

  void register(Machine machine) {
    machines.put(machine.name, machine);
    admin.resource(machine.node(logs.port())).create();
  }

  @Override
  public void onAdd(Pod pod) {
    if (pod.getSpec().getNodeName() == null) {
      return;
    }
    Machine machine = machines.get(pod.getSpec().getNodeName());
    if (!pod.isMarkedForDeletion()) {
      containers.computeIfAbsent(
          pod.getMetadata().getUid(), _ -> threads.submit(() -> run(pod, machine)));
    } else if (stop(pod) && !machine.keepsPods) {
      threads.execute(() -> admin.resource(pod).withGracePeriod(0).delete());
    }
  }

  @Override
  public void onUpdate(Pod before, Pod pod) {
    onAdd(pod);
  }

  @Override
  public void onDelete(Pod pod, boolean finalStateUnknown) {
    stop(pod);
  }

  @Override
  public void close() {
    informer.close();
    logs.close();
    threads.shutdownNow();
    clients.close();
  }

  private Optional<String> logOf(String podKey) {
    return Optional.ofNullable(informer.getStore().getByKey(podKey))
        .map(pod -> machines.get(pod.getSpec().getNodeName()).log);
  }

  /** Says whether this is the first time that the pod is stopped. */
  private boolean stop(Pod pod) {
    Future<?> container = containers.put(pod.getMetadata().getUid(), STOPPED);
    if (container != null) {
      container.cancel(true);
    }
    return container != STOPPED;
  }

  private void run(Pod pod, Machine machine) {
    machine.pods.add(pod);
    if (machine.stuck != null) {
      report(pod, "Pending", new ContainerStateBuilder().withWaiting(machine.stuck).build());
      return;
    }
    try {
      while (machine.pulls) {
        Thread.sleep(Duration.ofMillis(50));
      }
      report(pod, "Running", new ContainerStateBuilder().withNewRunning().endRunning().build());
      if (pod.getSpec()
          .getContainers()
          .getFirst()
          .getArgs()
          .contains(RunnerOptions.CLEAN_UP_ARGUMENT)) {
        // The real one cannot take over a record whose writer still lives.
        while (containers.get(machine.pods.getFirst().getMetadata().getUid()) != STOPPED) {
          Thread.sleep(Duration.ofMillis(50));
        }
        report(
            pod,
            "Succeeded",
            new ContainerStateBuilder()
                .withNewTerminated()
                .withExitCode(0)
                .endTerminated()
                .build());
        return;
      }
      RunnerOptions options = optionsOf(pod);
      machine.client = clients.of(pod, options.shard());
      machine.runner = new SimulatedRunner(machines::get);
      machine.runner.follow(machine.client, options);
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException e) {
      report(
          pod,
          "Failed",
          new ContainerStateBuilder()
              .withNewTerminated()
              .withExitCode(1)
              .withReason("Error")
              .withMessage(e.toString())
              .endTerminated()
              .build());
    }
  }

  private static RunnerOptions optionsOf(Pod pod) {
    return pod.getSpec().getContainers().getFirst().getEnv().stream()
        .filter(variable -> variable.getName().equals(RunnerOptions.VARIABLE))
        .map(variable -> Json.read(variable.getValue(), RunnerOptions.class))
        .findFirst()
        .orElseThrow();
  }

  private void report(Pod pod, String phase, ContainerState state) {
    PodStatus status =
        new PodStatusBuilder()
            .withPhase(phase)
            .addNewContainerStatus()
            .withName("runner")
            .withState(state)
            .endContainerStatus()
            .build();
    admin
        .resource(pod)
        .subresource("status")
        .patch(PatchContext.of(PatchType.JSON_MERGE), Json.write(Map.of("status", status)));
  }
}
