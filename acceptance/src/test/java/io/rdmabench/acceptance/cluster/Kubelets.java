package io.rdmabench.acceptance.cluster;

import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.PodStatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.rdmabench.crds.encoding.Json;
import io.rdmabench.crds.run.RunRef;
import io.rdmabench.crds.run.RunRef.Role;
import io.rdmabench.crds.run.RunnerOptions;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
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
  private final ControlPlane controlPlane;
  private final KubernetesClient admin;
  private final Map<String, Machine> machines = new ConcurrentHashMap<>();
  private final Map<String, Future<?>> containers = new ConcurrentHashMap<>();
  private final Map<String, Path> kubeconfigs = new HashMap<>();
  private final Map<Integer, KubernetesClient> clientsByShard = new HashMap<>();
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final SharedIndexInformer<Pod> informer;

  Kubelets(ControlPlane controlPlane, KubernetesClient admin) {
    this.controlPlane = controlPlane;
    this.admin = admin;
    informer =
        admin
            .pods()
            .inAnyNamespace()
            .withLabel(RunRef.ROLE_LABEL, Role.RUNNER.label())
            .inform(this);
  }

  void register(Machine machine) {
    machines.put(machine.name, machine);
    admin.resource(machine.node()).create();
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
  public synchronized void close() {
    informer.close();
    threads.shutdownNow();
    clientsByShard.values().forEach(KubernetesClient::close);
  }

  /** Says whether this is the first time that the pod is stopped. */
  private boolean stop(Pod pod) {
    return containers
        .computeIfAbsent(pod.getMetadata().getUid(), _ -> new CompletableFuture<>())
        .cancel(true);
  }

  private void run(Pod pod, Machine machine) {
    machine.pods.add(pod);
    if (machine.stuck != null) {
      report(pod, "Pending", new ContainerStateBuilder().withWaiting(machine.stuck).build());
      return;
    }
    report(pod, "Running", new ContainerStateBuilder().withNewRunning().endRunning().build());
    try {
      RunnerOptions options = optionsOf(pod);
      KubernetesClient client = clientOf(pod, options);
      machine.runner = new SimulatedRunner(machines::get);
      machine.runner.follow(client, options);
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

  /**
   * A client with the pod's own rights. One for each of a thousand runners would swamp this JVM.
   */
  private synchronized KubernetesClient clientOf(Pod pod, RunnerOptions options) {
    Path kubeconfig =
        kubeconfigs.computeIfAbsent(
            pod.getSpec().getServiceAccountName(),
            account -> controlPlane.kubeconfigOf(pod.getMetadata().getNamespace(), account));
    return clientsByShard.computeIfAbsent(options.shard(), _ -> ControlPlane.client(kubeconfig));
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
