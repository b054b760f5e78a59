package io.rdmabench.operator;

import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.host.Card;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import java.util.List;
import java.util.Map;

/** A made-up node with one 400 Gb/s InfiniBand port. A test changes its fields at any time. */
public final class ManualNode {
  /** The chart's default. */
  public static final String RDMA_RESOURCE = "rdma/rdma_shared_device_a";

  public final String name;

  /** The share of a healthy port's bandwidth. */
  public double share = 1;

  /** While set, its runner's container does not start, for this reason. */
  public ContainerStateWaiting stuck;

  /** While set, its runner stores its results but ends no round, unless it is told to stop. */
  public boolean stalls;

  /** While set, its measurements last until it is told to stop, and it stores them only then. */
  public boolean measuresUntilStopped;

  /** While set, its runner reports nothing and ignores its assignments. */
  public boolean hangs;

  public boolean hasCard = true;
  public int mtuBytes = 4096;

  /** Whether its device plugin is up when it joins. */
  public boolean offersResource = true;

  private final int number;

  ManualNode(int number) {
    this.number = number;
    name = "n" + number;
  }

  public Node node() {
    Map<String, Quantity> resources =
        offersResource
            ? Map.of("cpu", new Quantity("64"), RDMA_RESOURCE, new Quantity("63"))
            : Map.of("cpu", new Quantity("64"));
    return new NodeBuilder()
        .withNewMetadata()
        .withName(name)
        .addToLabels("kubernetes.io/arch", "amd64")
        .addToLabels("kubernetes.io/os", "linux")
        .endMetadata()
        .withNewSpec()
        .withUnschedulable(false)
        .endSpec()
        .withNewStatus()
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

  Host host() {
    var limits = new Card.Limits(Sizes.GIB, 131_072, 32_768, 16, true, true);
    var port =
        new Port(
            "mlx5_0",
            1,
            Port.State.Active,
            Port.LinkLayer.InfiniBand,
            400.0,
            mtuBytes,
            number,
            List.of(new Gid(0, Gid.Type.InfiniBand, "fe80::" + number)),
            List.of(),
            List.of(0xffff),
            new Card("MT4129", null, null, "28.39", "mlx5_core", false, false, null, limits, null),
            null,
            null,
            null,
            false,
            false);
    return new Host(name, hasCard ? List.of(port) : List.of(), null, Map.of(), List.of());
  }
}
