package io.rdmabench.analysis.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.host.Card;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.measurement.Problem;
import io.rdmabench.model.protocol.Selection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Hosts and specs for tests. */
public final class MadeUp {
  /** What 4X NDR InfiniBand carries at MTU 4096, in a slot that is fast enough. */
  static final double NDR_CEILING_GBPS = 400.0 * 4096 / 4122;

  private MadeUp() {}

  public static Plan plan(String spec) {
    return plan(spec, Policy.DEFAULT);
  }

  public static Plan plan(String spec, Policy policy) {
    String file =
        "apiVersion: rdmabench.io/v1alpha1\nkind: RdmaBenchmark\nspec:\n" + spec.indent(2);
    return Planner.plan(ResourceFile.read(file.getBytes(UTF_8)).specOrEmpty(), policy);
  }

  /** The chart's defaults, with this resource or none. */
  public static Policy requesting(String resourceName) {
    return new Policy(
        Policy.DEFAULT.startTimeout(),
        Policy.DEFAULT.peerTimeout(),
        resourceName,
        List.of(),
        Policy.DEFAULT.tolerance(),
        Policy.DEFAULT.gpuResources(),
        Policy.DEFAULT.placement());
  }

  public static Selection selection(List<Host> hosts) {
    return new Selection(hosts.stream().map(Host::node).toList(), Map.of(), List.of());
  }

  public static List<String> names(int count) {
    return IntStream.range(0, count).mapToObj(i -> "n" + i).toList();
  }

  /** Nodes n0, n1 and so on, each with ports mlx5_0, mlx5_1 and so on. */
  public static List<Host> cluster(int nodes, int ports) {
    return names(nodes).stream().map(node -> host(node, cards(ports))).toList();
  }

  public static PortDraft[] cards(int count) {
    return IntStream.range(0, count).mapToObj(MadeUp::infiniBand).toArray(PortDraft[]::new);
  }

  public static Host host(String node, PortDraft... ports) {
    return new Host(
        node, Stream.of(ports).map(PortDraft::build).toList(), null, Map.of(), List.of());
  }

  public static PortDraft infiniBand(int number) {
    return new PortDraft(number);
  }

  /**
   * A RoCE port whose GID table holds these, the first a link-local one of version 1, all owned.
   */
  public static PortDraft roce(int number, String... addresses) {
    var draft = new PortDraft(number);
    draft.layer = Port.LinkLayer.Ethernet;
    for (String address : addresses) {
      String[] parts = address.split("/");
      draft.gids.add(new Gid(draft.gids.size(), Gid.Type.RoceV1, parts[0]));
      draft.gids.add(new Gid(draft.gids.size(), Gid.Type.RoceV2, parts[0]));
      draft.addresses.add(
          new IpAddress(
              parts[0], Integer.parseInt(parts[1]), parts.length > 2 ? parts[2] : "eth" + number));
    }
    return draft;
  }

  /** A port to be adjusted. */
  public static final class PortDraft {
    public String device;
    public String pciAddress;
    public String physicalFunction;
    public int port = 1;
    public String model = "2c9:1021";
    public String systemImageGuid;
    public String driver = "mlx5_core";
    public String boardId;
    public Pci.Link uplink;
    public String switchAddress = "0000:02:00.0";
    public Card.Obstacle obstacle;
    public Port.State state = Port.State.Active;
    Port.LinkLayer layer = Port.LinkLayer.InfiniBand;
    public double rateGbps = 400;
    public double gigatransfers = 32;
    public int trainedLanes = 16;
    public PortLink link;
    public Counters counters;
    public int mtuBytes = 4096;
    public boolean software;
    public boolean iwarp;
    public Port.Role role;
    public boolean needsGrh;
    public boolean unrestrictedArp;
    public Pci.Transfers transfers;
    public List<Integer> partitionKeys = List.of(0xffff);
    public Card.Limits limits = new Card.Limits(Sizes.GIB, 131072, 32768, 16, true, true);
    public final List<Gid> gids = new ArrayList<>();
    public final List<IpAddress> addresses = new ArrayList<>();

    private PortDraft(int number) {
      device = "mlx5_" + number;
      pciAddress = "0000:%02x:00.0".formatted(0x10 + number);
    }

    public PortDraft with(Consumer<PortDraft> change) {
      change.accept(this);
      return this;
    }

    private List<Pci.Hop> path() {
      var able = new Pci.Link(gigatransfers, 16);
      var own =
          new Pci.Hop(
              physicalFunction == null ? pciAddress : physicalFunction,
              new Pci.Link(gigatransfers, trainedLanes),
              able,
              null);
      return uplink == null
          ? List.of(own)
          : List.of(
              own,
              new Pci.Hop("0000:03:00.0", able, able, false),
              new Pci.Hop(switchAddress, uplink, able, null));
    }

    Port build() {
      var card =
          new Card(
              model,
              boardId,
              systemImageGuid,
              "28.39",
              driver,
              software,
              iwarp,
              new Pci(pciAddress, 0, path(), null, null, transfers, null, null),
              limits,
              obstacle);
      return new Port(
          device,
          port,
          state,
          layer,
          state == Port.State.Down ? null : rateGbps,
          mtuBytes,
          1,
          gids,
          addresses,
          partitionKeys,
          card,
          link,
          counters,
          role,
          needsGrh,
          unrestrictedArp);
    }
  }

  /** What a runner reports in place of this outcome when it goes wrong. */
  public static Problem problem(Outcome of, Problem.Cause cause) {
    return new Problem(
        of.test(),
        of.messageSizeBytes(),
        of.queuePairs(),
        of.client(),
        of.server(),
        of.round(),
        of.retest(),
        of.experiment(),
        cause,
        "It went wrong.",
        "Look.",
        null,
        null);
  }
}
