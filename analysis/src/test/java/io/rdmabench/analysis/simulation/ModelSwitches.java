package io.rdmabench.analysis.simulation;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.PortCable;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.model.protocol.SurveyStep;
import io.rdmabench.model.topology.FlowRoute;
import io.rdmabench.model.topology.ForwardingTable;
import io.rdmabench.model.topology.LinkRate;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.topology.TopologyPort;
import io.rdmabench.model.workload.PathAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the switches of a {@link ModelFabric} tell. Each rail is a subnet of its own. A planted
 * fault changes no link's rate and no error counter, so only flows and waits can show it.
 */
public final class ModelSwitches {
  private static final int FIRST_UPLINK_PORT = 101;
  private static final long WAIT_TICKS = 50_000_000;

  /** What Linux answers a few seconds after the last search. */
  private static final int ANSWERS_PER_ROUTER = 2;

  private static final int MAX_SILENT_LABELS = 5;

  /** Whether the switches route adaptively, and so give no tables. */
  public boolean adaptive;

  /** If set, no switch answers, for this reason. */
  public String obstacle;

  /** Changes a node before it is reported. */
  public UnaryOperator<TopologyNode> change = node -> node;

  /** What the second reading of the counters finds of a node, or null. */
  public UnaryOperator<TopologyNode> recount = _ -> null;

  private final ModelFabric.Shape shape;
  private final Map<String, ModelFabric.Place> places;
  private final Map<String, Adapter> adapters = new LinkedHashMap<>();

  private record Adapter(String description, ModelFabric.Place place, LinkRate rate) {}

  ModelSwitches(ModelFabric.Shape shape, Map<String, ModelFabric.Place> places) {
    this.shape = shape;
    this.places = places;
  }

  public static String leaf(int rail, int leaf) {
    return "leaf%d-%d".formatted(rail, leaf);
  }

  public static String uplinkPort(int spine) {
    return Integer.toString(FIRST_UPLINK_PORT + spine);
  }

  /** A spine has an address on each of its links. */
  public static String spineAddress(int rail, int leaf, int spine) {
    return "10.%d.%d.%d".formatted(100 + rail, leaf, spine);
  }

  boolean namesUplink(Finding finding, int rail, int leaf, int spine) {
    return finding.peer() != null
        && leaf(rail, leaf).equals(finding.switchName())
        && (shape.roce
            ? finding.hardware().peerSwitch().endsWith("." + spine)
            : uplinkPort(spine).equals(finding.switchPort()));
  }

  /** Gives a port its GUID, or its neighbours. */
  void connect(String node, MadeUp.PortDraft port, ModelFabric.Place place) {
    String name = leaf(place.rail(), place.leaf());
    PortLink.Bond bond = port.link == null ? null : port.link.bond();
    var cables = new ArrayList<PortCable>();
    for (int member = 0; shape.roce && member < place.cables().size(); member++) {
      cables.add(
          new PortCable(
              port.device + "p" + member,
              new PortCable.Neighbour(
                  name, name, "swp%ss%d".formatted(hostPort(place), member), null),
              null));
    }
    String guid = shape.roce ? null : guidOf(place);
    adapters.putIfAbsent(guid, new Adapter(node + " " + port.device, place, rateOf(port.rateGbps)));
    port.link =
        new PortLink(
            "LinkUp",
            null,
            null,
            null,
            bond == null ? null : port.link.networkInterface(),
            null,
            null,
            bond,
            guid,
            cables);
  }

  List<SubnetSurvey> survey(SurveyStep step, int round) {
    if (step.recounts()) {
      List<TopologyNode> risen =
          IntStream.range(0, shape.rails)
              .boxed()
              .flatMap(this::subnet)
              .flatMap(node -> Stream.ofNullable(recount.apply(node)))
              .toList();
      return List.of(new SubnetSurvey(step.node(), "mlx5_0", 1, round, risen, null));
    }
    var rails = new HashSet<Integer>();
    var surveys = new ArrayList<SubnetSurvey>();
    for (SurveyStep.LocalPort port : step.ports()) {
      int rail = places.get(step.node() + "/" + port.device()).rail();
      if (rails.add(rail)) {
        surveys.add(
            new SubnetSurvey(
                step.node(),
                port.device(),
                port.port(),
                round,
                obstacle == null ? subnet(rail).toList() : List.of(),
                obstacle));
      }
    }
    return surveys;
  }

  List<FlowRoute> trace(
      ModelFabric.Place from,
      ModelFabric.Place to,
      Integer flowLabel,
      int otherLabels,
      IntFunction<ModelFabric.Way> ways) {
    if (!shape.mapped || obstacle != null || adaptive) {
      return List.of();
    } else if (flowLabel == null) {
      return List.of(follow(from, to, ways.apply(0)));
    }
    var answers = new HashMap<Integer, Integer>();
    var routes = new ArrayList<FlowRoute>();
    for (int i = 0, silent = 0; i <= otherLabels && silent < MAX_SILENT_LABELS; i++) {
      int label = PathAttributes.flowLabelAfter(flowLabel, i);
      ModelFabric.Way way = ways.apply(label);
      if (answers.merge(way.spine(), 1, Integer::sum) <= ANSWERS_PER_ROUTER) {
        routes.add(new FlowRoute(label, probe(from, to, way)));
        silent = 0;
      } else {
        silent++;
      }
    }
    return routes;
  }

  private static List<FlowRoute.Hop> probe(
      ModelFabric.Place from, ModelFabric.Place to, ModelFabric.Way way) {
    var addresses = new ArrayList<>(List.of("10.%d.%d.254".formatted(from.rail(), from.leaf())));
    if (way.spine() >= 0) {
      boolean reachesSpine = way.cables().get(1).gbps > 0;
      addresses.add(reachesSpine ? spineAddress(from.rail(), from.leaf(), way.spine()) : null);
      addresses.add(
          reachesSpine && way.cables().get(2).gbps > 0
              ? "10.%d.%d.254".formatted(to.rail(), to.leaf())
              : null);
    }
    return addresses.stream().map(FlowRoute.Hop::router).toList();
  }

  /** Each port waits for credits if a link after it is slower than all up to its own. */
  private FlowRoute follow(ModelFabric.Place from, ModelFabric.Place to, ModelFabric.Way way) {
    var exits = new ArrayList<>(List.of(List.of(guidOf(from), "1")));
    if (way.spine() >= 0) {
      exits.add(List.of(leaf(from.rail(), from.leaf()), uplinkPort(way.spine())));
      exits.add(List.of(spine(from.rail(), way.spine()), Integer.toString(1 + to.leaf())));
    }
    exits.add(List.of(leaf(to.rail(), to.leaf()), hostPort(to)));
    double slowestGbps = way.cables().stream().mapToDouble(link -> link.gbps).min().orElseThrow();
    var hops = new ArrayList<FlowRoute.Hop>();
    boolean waits = true;
    for (int i = 0; i < exits.size(); i++) {
      waits &= way.cables().get(i).gbps > slowestGbps;
      hops.add(
          new FlowRoute.Hop(
              exits.get(i).getFirst(),
              exits.get(i).getLast(),
              counters("port_xmit_wait", waits ? WAIT_TICKS : 300),
              counters("symbol_error", 0)));
    }
    return new FlowRoute(null, hops);
  }

  public static Counters counters(String name, long count) {
    return new Counters(null, null, new TreeMap<>(Map.of(name, count)), new TreeMap<>());
  }

  private Stream<TopologyNode> subnet(int rail) {
    Map<Integer, List<Adapter>> byLeaf =
        adapters.values().stream()
            .filter(each -> each.place().rail() == rail)
            .collect(groupingBy(each -> each.place().leaf(), TreeMap::new, toList()));
    int spines = byLeaf.size() > 1 ? shape.uplinksPerLeaf : 0;
    LinkRate uplinkRate = rateOf(shape.build.cableGbps());
    var nodes = new ArrayList<TopologyNode>();
    byLeaf.forEach(
        (leaf, own) -> {
          var ports = new ArrayList<TopologyPort>();
          for (Adapter adapter : own) {
            String guid = guidOf(adapter.place());
            ports.add(TopologyPort.to(hostPort(adapter.place()), guid, "1", adapter.rate()));
            var port =
                TopologyPort.to("1", leaf(rail, leaf), hostPort(adapter.place()), adapter.rate());
            nodes.add(
                TopologyNode.of(
                    guid,
                    TopologyNode.Kind.Adapter,
                    adapter.description(),
                    List.of(port.withAddress(guid, 1 + adapter.place().position()))));
          }
          IntStream.range(0, spines)
              .forEach(
                  spine ->
                      ports.add(
                          TopologyPort.to(
                              uplinkPort(spine),
                              spine(rail, spine),
                              Integer.toString(1 + leaf),
                              uplinkRate)));
          nodes.add(
              switchOf(
                  leaf(rail, leaf),
                  ports,
                  at ->
                      at / shape.nodesPerLeaf == leaf
                          ? 1 + at % shape.nodesPerLeaf
                          : FIRST_UPLINK_PORT + at % spines));
        });
    for (int spine = 0; spine < spines; spine++) {
      String port = uplinkPort(spine);
      List<TopologyPort> ports =
          byLeaf.keySet().stream()
              .map(
                  leaf ->
                      TopologyPort.to(
                          Integer.toString(1 + leaf), leaf(rail, leaf), port, uplinkRate))
              .toList();
      nodes.add(switchOf(spine(rail, spine), ports, at -> 1 + at / shape.nodesPerLeaf));
    }
    return nodes.stream().map(change);
  }

  /** The function gives the port that leads to the node at each position. */
  private TopologyNode switchOf(String name, List<TopologyPort> ports, IntUnaryOperator exitTo) {
    byte[] table = new byte[1 + shape.nodes];
    IntStream.range(0, shape.nodes)
        .forEach(position -> table[1 + position] = (byte) exitTo.applyAsInt(position));
    return TopologyNode.of(name, TopologyNode.Kind.Switch, name, ports)
        .withForwarding(adaptive ? null : new ForwardingTable(table));
  }

  private static String spine(int rail, int spine) {
    return "spine%d-%d".formatted(rail, spine);
  }

  private String hostPort(ModelFabric.Place place) {
    return Integer.toString(1 + place.position() % shape.nodesPerLeaf);
  }

  private static String guidOf(ModelFabric.Place place) {
    return TopologyNode.guid(((long) place.rail() << 32) + place.position());
  }

  private static LinkRate rateOf(double gbps) {
    return new LinkRate(4, gbps > 200 ? PortLink.Speed.NDR : PortLink.Speed.HDR);
  }
}
