package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceClaim;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Measurement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * The ways that a runner gets RDMA. The real API server and scheduler take each pod; the plugins'
 * side follows their manuals.
 */
class PodCases extends Cases {
  private static final String MULTUS_ANNOTATION = "k8s.v1.cni.cncf.io/networks";
  private static final Quantity ONE = new Quantity("1");

  @Test
  void theSharedDevicePluginIsAskedForOneOnTheHostsNetwork() {
    Machine node = nodes(2).getFirst();
    cluster.kubectl(
        "taint", "node", node.name, "nvidia.com/gpu=present:NoSchedule", "team=ml:NoSchedule");
    submit("tolerations: [{key: team, operator: Exists}]", "rails: [{}, {}]").reaches(Phase.Passed);

    Pod pod = node.pods.getFirst();
    assertThat(limitsOf(pod)).isEqualTo(Map.of(Machine.RDMA_RESOURCE, ONE));
    assertThat(pod.getMetadata().getNamespace()).isEqualTo(SimulatedCluster.NAMESPACE);
    assertThat(pod.getMetadata().getAnnotations()).doesNotContainKey(MULTUS_ANNOTATION);
    assertThat(pod.getSpec().getHostNetwork()).isTrue();
    assertThat(pod.getSpec().getActiveDeadlineSeconds()).isPositive();
    assertThat(pod.getSpec().getContainers().getFirst().getSecurityContext().getPrivileged())
        .isTrue();
  }

  @Test
  void underSriovOnlyTheGrantedFunctionIsUsed() {
    Machine node =
        nodes(
                2,
                each -> {
                  each.resources.put("intel.com/sriov-rdma", new Quantity("8"));
                  each.grants.put("PCIDEVICE_INTEL_COM_SRIOV-RDMA", List.of(Machine.pciAddress(1)));
                })
            .getFirst();
    Submission run =
        submit("rails: [{resourceName: intel.com/sriov-rdma, attachment: netops/sriov}]");
    run.reaches(Phase.Passed);

    assertThat(limitsOf(node.pods.getFirst())).isEqualTo(Map.of("intel.com/sriov-rdma", ONE));
    assertThat(run.measurements())
        .flatMap(Measurement::client, Measurement::server)
        .extracting("device")
        .containsOnly("mlx5_1");
  }

  @Test
  void multusIsAskedForAnInterfaceOnEachRail() {
    Machine node =
        nodes(2, each -> each.resources.put("nvidia.com/vf", new Quantity("8"))).getFirst();
    submit(
            """
            rails:
              - {resourceName: nvidia.com/vf, attachment: netops/rail0}
              - {resourceName: nvidia.com/vf, attachment: rail1}
            """)
        .reaches(Phase.Passed);

    Pod pod = node.pods.getFirst();
    assertThat(Json.read(pod.getMetadata().getAnnotations().get(MULTUS_ANNOTATION), Object.class))
        .isEqualTo(
            List.of(
                Map.of("namespace", "netops", "name", "rail0", "interface", "rdma0"),
                Map.of("namespace", "rdmabench", "name", "rail1", "interface", "rdma1")));
    assertThat(limitsOf(pod))
        .as("a function for each attachment")
        .isEqualTo(Map.of("nvidia.com/vf", new Quantity("2")));
    assertThat(pod.getSpec().getHostNetwork())
        .as("Multus passes over a pod on the host's network")
        .isNotEqualTo(true);
  }

  @Test
  void aDraClaimIsMadeFromItsTemplateAndAllocated() {
    List<Machine> nodes = nodes(2, node -> node.resources.remove(Machine.RDMA_RESOURCE));
    nodes.forEach(this::offerDevice);
    cluster.create(
        """
        apiVersion: resource.k8s.io/v1
        kind: DeviceClass
        metadata: {name: %1$s}
        spec: {}
        ---
        apiVersion: resource.k8s.io/v1
        kind: ResourceClaimTemplate
        metadata: {name: %1$s, namespace: rdmabench}
        spec: {spec: {devices: {requests: [{name: nic, exactly: {deviceClassName: %1$s}}]}}}
        """
            .formatted(id));
    submit("rails: [{name: fast, claimTemplate: %s}]".formatted(id)).reaches(Phase.Passed);

    Pod pod = nodes.getFirst().pods.getFirst();
    assertThat(pod.getSpec().getResourceClaims())
        .extracting(PodResourceClaim::getName, PodResourceClaim::getResourceClaimTemplateName)
        .containsExactly(tuple("fast", id));
    assertThat(pod.getSpec().getContainers().getFirst().getResources().getClaims())
        .extracting(ResourceClaim::getName)
        .containsExactly("fast");
    assertThat(pod.getStatus().getResourceClaimStatuses()).hasSize(1);
    assertThat(limitsOf(pod)).isEmpty();
    assertThat(pod.getSpec().getHostNetwork()).isNotEqualTo(true);
  }

  private void offerDevice(Machine node) {
    cluster.create(
        """
        apiVersion: resource.k8s.io/v1
        kind: ResourceSlice
        metadata: {name: %1$s}
        spec:
          driver: nic.example.com
          nodeName: %1$s
          pool: {name: %1$s, generation: 1, resourceSliceCount: 1}
          devices: [{name: nic0}]
        """
            .formatted(node.name));
  }

  private static Map<String, Quantity> limitsOf(Pod pod) {
    return pod.getSpec().getContainers().getFirst().getResources().getLimits();
  }
}
