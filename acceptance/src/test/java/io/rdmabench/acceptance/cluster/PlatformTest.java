package io.rdmabench.acceptance.cluster;

import static io.rdmabench.acceptance.cluster.SimulatedCluster.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.rdmabench.acceptance.Command;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Each file of examples/values is installed, examined, run and uninstalled, on nodes that have its
 * platform's resources, labels and taints.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Execution(ExecutionMode.SAME_THREAD)
class PlatformTest extends Cases {
  private static final String GPU_TAINT = "nvidia.com/gpu=present:NoSchedule";

  private static SimulatedCluster own;

  private final List<Machine> rdmaNodes = new ArrayList<>();

  PlatformTest() {
    super(own);
  }

  @BeforeAll
  static void start(@TempDir Path folder) {
    own = new SimulatedCluster(folder);
    removeChart();
  }

  @AfterEach
  void leaveNoChart() {
    removeChart();
  }

  @AfterAll
  static void remove() {
    if (own != null) {
      own.close();
    }
  }

  @Test
  void openShift() {
    try (var _ = new OpenShift(cluster.controlPlane())) {
      join(2, GPU_TAINT, offering("rdma/rdma_shared_device_ib", 63));
      plainNode("node-role.kubernetes.io/master:NoSchedule");

      Pod runner = installAndRun("openshift", 2);
      uninstall();

      assertThat(runner.getSpec().getHostPID()).isTrue();
    }
  }

  @Test
  void aks() {
    join(2, "sku=gpu:NoSchedule", offering("rdma/shared_ib", 63));
    plainNode("CriticalAddonsOnly=true:NoSchedule");

    Pod runner = installAndRun("aks", 2);
    uninstall();

    assertThat(limitsOf(runner)).isEqualTo(Map.of("rdma/shared_ib", new Quantity("1")));
  }

  @Test
  void gke() {
    List<String> networks =
        IntStream.range(0, 8).mapToObj("networking.gke.io.networks/rdma-%d"::formatted).toList();
    join(8, GPU_TAINT, node -> networks.forEach(network -> offering(network, 1).accept(node)));
    speakRoce("192.168.%d.%d", 24);
    plainNode("kubernetes.io/arch=arm64:NoSchedule");

    Pod runner = installAndRun("gke", 8);
    uninstall();

    assertThat(limitsOf(runner)).containsOnlyKeys(networks);
    assertThat(runner.getSpec().getHostNetwork()).isNotEqualTo(true);
    assertThat(
            Json.read(
                runner.getMetadata().getAnnotations().get("networking.gke.io/interfaces"),
                Object[].class))
        .hasSize(9)
        .contains(Map.of("interfaceName", "eth9", "network", "rdma-7"));
  }

  @Test
  void oke() {
    Map<String, String> shape = Map.of("node.kubernetes.io/instance-type", "BM.GPU.H100.8");
    join(18, GPU_TAINT, node -> node.labels.putAll(shape));
    speakRoce("10.224.%d.%d", 12);
    plainNode("example.com/any:PreferNoSchedule");

    Pod runner = installAndRun("oke", 16);
    uninstall();

    assertThat(limitsOf(runner)).isEmpty();
    assertThat(runner.getSpec().getNodeSelector()).isEqualTo(shape);
  }

  /** Last, since it takes the CRDs away. */
  @Test
  @Order(Integer.MAX_VALUE)
  void theNetworkOperatorAndThenEveryStepOfRemoval() throws IOException {
    join(2, GPU_TAINT, offering("rdma/rdma_shared_device_a", 63));
    cluster.create(
        """
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: mine, namespace: rdmabench, labels: {rdmabench.io/storage-test: "true"}}
        spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Ti}}}
        ---
        apiVersion: v1
        kind: Secret
        metadata: {name: mine, namespace: rdmabench, labels: {rdmabench.io/storage-test: "true"}}
        """);
    installAndRun("network-operator", 2);
    uninstall();
    assertThat(leftInNamespace()).anyMatch(name -> name.contains("-results-"));

    List<String> steps =
        Files.readAllLines(Command.ROOT.resolve("docs/reference/chart.md")).stream()
            .dropWhile(line -> !line.equals("## Removing"))
            .skip(1)
            .takeWhile(line -> !line.startsWith("## "))
            .filter(line -> line.startsWith("    kubectl "))
            .toList();
    steps.forEach(step -> cluster.kubectl(Stream.of(step.strip().split(" +")).skip(1).toArray()));

    assertThat(leftInNamespace())
        .containsExactlyInAnyOrder("persistentvolumeclaim/mine", "secret/mine");
    assertThat(cluster.kubectl("get", "crds", "--output=name")).doesNotContain("rdmabench");
    assertThat(cluster.admin().namespaces().withName(NAMESPACE).require().isMarkedForDeletion())
        .isFalse();
    assertThat(
            cluster
                .admin()
                .persistentVolumeClaims()
                .inNamespace(NAMESPACE)
                .withName("mine")
                .require()
                .isMarkedForDeletion())
        .isFalse();
  }

  private static Consumer<Machine> offering(String resource, int units) {
    return node -> node.resources.put(resource, new Quantity(String.valueOf(units)));
  }

  private void join(int ports, String taint, Consumer<Machine> setUp) {
    rdmaNodes.add(node("a", ports, taint, setUp));
    rdmaNodes.add(node("b", ports, taint, setUp));
  }

  /** The format takes the numbers of the port and of the node. */
  private void speakRoce(String format, int prefixLength) {
    for (Machine node : rdmaNodes) {
      int number = rdmaNodes.indexOf(node) + 1;
      node.roceAddresses =
          port -> new IpAddress(format.formatted(port, number), prefixLength, "rdma" + port);
    }
  }

  private void plainNode(String taint) {
    node("plain", 0, taint, node -> node.resources.put("cpu", new Quantity("4")));
  }

  private Machine node(String name, int ports, String taint, Consumer<Machine> setUp) {
    var node = new Machine(id + "-" + name, ports);
    node.labels.put("case", id);
    node.resources.remove(Machine.RDMA_RESOURCE);
    setUp.accept(node);
    cluster.join(List.of(node));
    cluster.kubectl("taint", "node", node.name, taint);
    return node;
  }

  /** Returns a runner's pod. */
  private Pod installAndRun(String platform, int ports) {
    cluster
        .helm(
            "install",
            "rdmabench",
            "helm/rdmabench",
            "--values=examples/values/" + platform + ".yaml")
        .with("--set=image.registry=registry.example.com,exporter.enabled=true")
        .run()
        .ok();
    isAdmitted(cluster.operatorPod());
    isAdmitted(
        cluster
            .admin()
            .apps()
            .daemonSets()
            .inNamespace(NAMESPACE)
            .withName("rdmabench-exporter")
            .require()
            .getSpec()
            .getTemplate()
            .getSpec());
    cluster.startOperator();
    var doctor = new Doctors(cluster.controlPlane());
    doctor.setAvailableOperators(1);
    assertThat(doctor.ask().ok()).contains("Passed   Nodes        2 of 2 nodes");

    Submission run = submitSpec(ONE_TEST);
    run.reaches(Phase.Passed);

    Set<String> measured =
        run.measurements().stream()
            .map(measurement -> measurement.client().node() + " " + measurement.client().device())
            .collect(Collectors.toSet());
    assertThat(measured).hasSize(2 * ports);
    assertThat(cluster.operator().log()).doesNotContain(" ERROR ");
    return rdmaNodes.getFirst().pods.getFirst();
  }

  /** As the controllers would create it, who have no SCC of their own. */
  private void isAdmitted(PodSpec spec) {
    Pod pod =
        new PodBuilder()
            .withNewMetadata()
            .withName(id)
            .withNamespace(NAMESPACE)
            .endMetadata()
            .withSpec(spec)
            .build();
    cluster
        .controlPlane()
        .kubectl(
            "create",
            "-f",
            "-",
            "--dry-run=server",
            "--as=system:serviceaccount:kube-system:daemon-set-controller")
        .input(Json.write(pod))
        .run()
        .ok();
  }

  private void uninstall() {
    try (Command.Running helm = cluster.helm("uninstall", "rdmabench").start()) {
      cluster.runHook(
          "rdmabench-uninstall",
          pod -> {
            isAdmitted(pod);
            cluster.operator().close();
          });
      helm.finish(ControlPlane.TIMEOUT).ok();
    }
    Eventually.holds(
        () ->
            assertThat(
                    cluster.kubectl(
                        "get",
                        "all,serviceaccounts,roles,rolebindings,clusterroles,validatingadmissionpolicies",
                        "--all-namespaces",
                        "--output=name"))
                .doesNotContain("rdmabench"));
  }

  private List<String> leftInNamespace() {
    return cluster
        .kubectl(
            "get",
            "all,configmaps,secrets,leases,persistentvolumeclaims",
            "--namespace",
            NAMESPACE,
            "--output=name")
        .lines()
        .toList();
  }

  private static Map<String, Quantity> limitsOf(Pod pod) {
    return pod.getSpec().getContainers().getFirst().getResources().getLimits();
  }

  private static void removeChart() {
    own.operator().close();
    own.helm("uninstall", "rdmabench", "--no-hooks", "--ignore-not-found").run().ok();
  }
}
