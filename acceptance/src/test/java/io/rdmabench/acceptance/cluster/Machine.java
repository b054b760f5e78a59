package io.rdmabench.acceptance.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.host.Card;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.model.topology.TopologyNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A made-up node with 400 Gb/s InfiniBand ports. Set it up before it joins a cluster. */
public final class Machine {
  /** The chart's default. */
  static final String RDMA_RESOURCE = "rdma/rdma_shared_device_a";

  final String name;
  final Map<String, String> labels = new HashMap<>(Map.of("kubernetes.io/arch", "amd64"));
  final Map<String, Quantity> resources =
      new HashMap<>(
          Map.of(
              "cpu",
              new Quantity("64"),
              "memory",
              new Quantity("512Gi"),
              "pods",
              new Quantity("110"),
              RDMA_RESOURCE,
              new Quantity("63")));

  /** What the SR-IOV device plugin would put in the runner's environment. */
  final Map<String, List<String>> grants = new HashMap<>();

  /** If set, each unit of the RDMA resource is one card, which the plugin names. */
  boolean hasPool;

  /** The share of a healthy port's bandwidth, by device. */
  final Map<String, Double> slowDevices = new ConcurrentHashMap<>();

  /** The width that the PCIe link of its first card has trained at. */
  int firstCardLanes = 16;

  /** If set, its ports speak RoCE, and this gives the address of each. */
  IntFunction<IpAddress> roceAddresses;

  /** If set, its ports have GUIDs, and this is what its runner discovers. */
  volatile List<TopologyNode> subnet;

  /** If set, the runner's container never starts, for this reason. */
  ContainerStateWaiting stuck;

  /** While set, its runner does not start. */
  volatile boolean pulls;

  /** While set, its runner stays in the step after the first measurement of it. */
  volatile boolean stalls;

  /** While set, a pod that is deleted stays, as on a node that has gone down. */
  volatile boolean keepsPods;

  /** The pods that were bound to it. */
  final List<Pod> pods = new CopyOnWriteArrayList<>();

  volatile SimulatedRunner runner;

  /** With the token of its runner. */
  volatile KubernetesClient client;

  /**
   * What its kubelet serves as the runner's log. Without one, the kubelet answers with an error.
   */
  volatile String log = "The runner is ready.\n";

  private final int portCount;

  public Machine(String name, int portCount) {
    this.name = name;
    this.portCount = portCount;
  }

  static String pciAddress(int port) {
    return "0000:%02x:00.0".formatted(0x18 + 0x10 * port);
  }

  String guid(int port) {
    return TopologyNode.guid(Objects.hash(name, port));
  }

  void awaitStall() {
    Eventually.holds(
        () -> assertThat(runner != null && runner.isStalled()).as("%s has stalled", name).isTrue());
  }

  Node node(int kubeletPort) {
    return new NodeBuilder()
        .withNewMetadata()
        .withName(name)
        .withLabels(labels)
        .endMetadata()
        .withNewStatus()
        .addNewAddress("127.0.0.1", "InternalIP")
        .withNewDaemonEndpoints()
        .withNewKubeletEndpoint(kubeletPort)
        .endDaemonEndpoints()
        .withNewNodeInfo()
        .withBootID("first")
        .endNodeInfo()
        .withCapacity(resources)
        .withAllocatable(resources)
        .addNewCondition()
        .withType("Ready")
        .withStatus("True")
        .endCondition()
        .endStatus()
        .build();
  }

  Host host(Map<String, Long> requestedUnits) {
    if (hasPool) {
      grants.put(
          "PCIDEVICE_RDMA_RDMA_SHARED_DEVICE_A",
          IntStream.range(0, requestedUnits.get(RDMA_RESOURCE).intValue())
              .mapToObj(Machine::pciAddress)
              .toList());
    }
    return host();
  }

  Host host() {
    return new Host(
        name, IntStream.range(0, portCount).mapToObj(this::port).toList(), null, grants, List.of());
  }

  private Port port(int number) {
    var card =
        new Card(
            "MT4129",
            "MT_0000000838",
            null,
            "28.39.1002",
            "mlx5_core",
            false,
            false,
            pci(number),
            new Card.Limits(Sizes.GIB, 131_072, 32_768, 16, true, true),
            null);
    if (roceAddresses != null) {
      IpAddress own = roceAddresses.apply(number);
      return new Port(
          "mlx5_" + number,
          1,
          Port.State.Active,
          Port.LinkLayer.Ethernet,
          400.0,
          4096,
          0,
          List.of(new Gid(3, Gid.Type.RoceV2, own.value())),
          List.of(own),
          List.of(0xffff),
          card,
          null,
          null,
          null,
          false,
          false);
    }
    int id = Objects.hash(name, number);
    var gid =
        new Gid(0, Gid.Type.InfiniBand, "fe80::a088:c203:%x:%x".formatted(id >>> 16, id & 0xffff));
    return new Port(
        "mlx5_" + number,
        1,
        Port.State.Active,
        Port.LinkLayer.InfiniBand,
        400.0,
        4096,
        1 + (id & 0x7fff),
        List.of(gid),
        List.of(),
        List.of(0xffff),
        card,
        new PortLink(
            "LinkUp",
            4,
            PortLink.Speed.NDR,
            PortLink.Speed.NDR,
            null,
            null,
            null,
            null,
            subnet == null ? null : guid(number),
            List.of()),
        null,
        null,
        false,
        false);
  }

  /** Behind a PCIe switch. */
  private Pci pci(int number) {
    var able = new Pci.Link(32, 16);
    var trained = new Pci.Link(32, number == 0 ? firstCardLanes : 16);
    return new Pci(
        pciAddress(number),
        number / 4,
        IntStream.range(0, 4)
            .mapToObj(
                hop ->
                    new Pci.Hop(
                        "0000:%02x:00.0".formatted(0x18 + 0x10 * number - hop),
                        hop < 2 ? trained : able,
                        able,
                        null))
            .toList(),
        "identity",
        new Pci.Interrupts(64, 56),
        null,
        null,
        null);
  }
}
