package io.rdmabench.acceptance.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.rdmabench.acceptance.Command;
import io.rdmabench.acceptance.InProcess;
import io.rdmabench.acceptance.Specs;
import io.rdmabench.crds.RdmaBenchmark;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The chart, installed by Helm on a real control plane, and its operator. Only the nodes are made
 * up: their kubelets, their cards and their figures.
 */
public final class SimulatedCluster implements AutoCloseable {
  public static final String NAMESPACE = "rdmabench";

  private final ControlPlane controlPlane;
  private final KubernetesClient admin;
  private SharedIndexInformer<RdmaBenchmark> benchmarks;
  private Kubelets kubelets;
  private OperatorProcess operator;

  /** The values are the chart's, as name=value. */
  public SimulatedCluster(Path folder, String... values) {
    controlPlane = new ControlPlane(folder);
    admin = ControlPlane.client(controlPlane.adminKubeconfig());
    try {
      helm("install", "rdmabench", "helm/rdmabench", "--create-namespace")
          .with("--set=image.registry=registry.invalid")
          .with(Stream.of(values).map(value -> "--set=" + value).toArray())
          .run()
          .ok();
      controlPlane.startControllers();
      benchmarks = admin.resources(RdmaBenchmark.class).inform();
      kubelets = new Kubelets(controlPlane, admin);
      startOperator();
    } catch (RuntimeException | AssertionError e) {
      close();
      throw e;
    }
  }

  public ControlPlane controlPlane() {
    return controlPlane;
  }

  public KubernetesClient admin() {
    return admin;
  }

  /** Runs a kubectl command that must succeed. */
  public String kubectl(Object... arguments) {
    return controlPlane.kubectl(arguments).run().ok();
  }

  Command helm(Object... arguments) {
    return controlPlane.asAdmin(Command.of("helm", "--namespace", NAMESPACE).with(arguments));
  }

  public Command.Result apply(String yaml, String... flags) {
    return controlPlane.kubectl("apply", "-f", "-").with((Object[]) flags).input(yaml).run();
  }

  /** Costs far less than kubectl. */
  public Submission submit(String name, String spec) {
    var resource =
        admin.getKubernetesSerialization().unmarshal(Specs.resource(name, spec), JsonNode.class);
    admin.raw(
        "/apis/rdmabench.io/v1alpha1/rdmabenchmarks?fieldValidation=Strict", "POST", resource);
    return new Submission(this, name);
  }

  /** Creates or updates each document of the YAML. */
  void create(String yaml) {
    admin.resourceList(yaml).serverSideApply();
  }

  /** The benchmark as a watch last saw it. */
  Optional<RdmaBenchmark> watched(String name) {
    return Optional.ofNullable(benchmarks.getStore().getByKey(name));
  }

  Stream<RdmaBenchmark> watched() {
    return benchmarks.getStore().list().stream();
  }

  public void join(List<Machine> machines) {
    machines.forEach(kubelets::register);
  }

  /** Plays the Job controller and the kubelet, with a hook's own command and account. */
  void runHook(String name, Consumer<PodSpec> beforeItEnds) {
    var job = admin.batch().v1().jobs().inNamespace(NAMESPACE).withName(name);
    PodSpec pod = Eventually.get(job::get, Objects::nonNull).getSpec().getTemplate().getSpec();
    InProcess.run(
            Stream.concat(
                    pod.getContainers().getFirst().getCommand().stream().skip(1),
                    Stream.of(
                        "--kubeconfig",
                        controlPlane.kubeconfigOf(NAMESPACE, pod.getServiceAccountName())))
                .toArray())
        .ok();
    beforeItEnds.accept(pod);
    Kubelets.complete(job);
  }

  OperatorProcess operator() {
    return operator;
  }

  void startOperator() {
    operator = new OperatorProcess(controlPlane, operatorPod());
    operator.awaitProbes();
  }

  PodSpec operatorPod() {
    return admin
        .apps()
        .deployments()
        .inNamespace(NAMESPACE)
        .withName("rdmabench-operator")
        .require()
        .getSpec()
        .getTemplate()
        .getSpec();
  }

  @Override
  public void close() {
    if (operator != null) {
      operator.close();
    }
    if (kubelets != null) {
      kubelets.close();
    }
    admin.close();
    controlPlane.close();
  }
}
