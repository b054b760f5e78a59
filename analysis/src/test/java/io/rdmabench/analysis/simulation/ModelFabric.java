package io.rdmabench.analysis.simulation;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.rdmabench.analysis.judge.Reports;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.plan.Planner;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.analysis.select.GoodPeers;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.protocol.SurveyStep;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.topology.FlowRoute;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PathAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Machines and switches whose flows share links max-min fairly. On RoCE a queue pair's path is a
 * hash of its ends and its flow label. On InfiniBand there is one path for each destination.
 */
public final class ModelFabric implements Network {
  /** What a healthy part gets of its ceiling. */
  private static final double EFFICIENCY = 0.96;

  private static final int LEAVES_PER_POD = 4;

  /** Within a leaf, within a pod, and between pods. */
  private static final double[] TIER_MICROS = {1.6, 2.6, 3.6};

  public final ModelSwitches switches;

  private final Shape shape;
  private final SplittableRandom random;
  private final long hashSeed;
  private final List<Host> hosts = new ArrayList<>();
  private final Map<String, String> leafOfNode = new HashMap<>();
  private final Map<String, Place> places = new LinkedHashMap<>();
  private final Map<List<Integer>, Link.Duplex> uplinks = new HashMap<>();

  /** A fabric to be adjusted. It starts as one InfiniBand switch for each rail. */
  public static final class Shape {
    public int nodes;
    public int rails;
    public NodeBuild build = NodeBuild.PLAIN;

    /** How many of the nodes are of the older build. */
    public int olderNodes;

    public boolean roce;
    public int nodesPerLeaf = Integer.MAX_VALUE;
    public int uplinksPerLeaf;

    /** An uplink's rate, as a share of a cable's. */
    public double uplinkShare = 1;

    public boolean namesFollowRacks;
    public boolean labelled;

    /** Whether the switches can be asked, or are heard and answer probes. */
    public boolean mapped;

    /** Whether all leaves of a rail have one IP subnet, even if routers are seen. */
    public boolean bridged;

    public double noise = 0.02;

    public Shape(int nodes, int rails) {
      this.nodes = nodes;
      this.rails = rails;
    }

    public Shape with(Consumer<Shape> change) {
      change.accept(this);
      return this;
    }

    public Shape leafSpine(int nodesEach, int uplinksEach) {
      nodesPerLeaf = nodesEach;
      uplinksPerLeaf = uplinksEach;
      return this;
    }

    @Override
    public String toString() {
      String spine =
          nodes <= nodesPerLeaf ? "one switch" : "%d:%d".formatted(nodesPerLeaf, uplinksPerLeaf);
      return "%d x %d %s%s %s, %s%s%s"
          .formatted(
              nodes,
              rails,
              build,
              olderNodes > 0 ? " and older" : "",
              roce ? "RoCE" : "InfiniBand",
              spine,
              namesFollowRacks ? ", in rack order" : "",
              labelled ? ", labelled" : "");
    }
  }

  /** Where a port is, and what it crosses up to its leaf. */
  record Place(
      int number,
      int rail,
      int leaf,
      int position,
      List<Link.Duplex> pcie,
      List<Link.Duplex> cables) {}

  /** The cables from one port to another. Within a leaf there is no spine, and it is -1. */
  record Way(int spine, List<Link> cables) {}

  public ModelFabric(Shape shape, long seed) {
    this.shape = shape;
    random = new SplittableRandom(seed);
    hashSeed = random.nextLong();
    switches = new ModelSwitches(shape, places);
    var positions = new ArrayList<>(IntStream.range(0, shape.nodes).boxed().toList());
    if (!shape.namesFollowRacks) {
      Collections.shuffle(positions, random);
    }
    for (int node = 0; node < shape.nodes; node++) {
      addNode(node, positions.get(node));
    }
  }

  /** A run of the default tests. */
  public Simulation simulation() {
    return simulation("");
  }

  public Simulation simulation(String spec) {
    String all = (shape.labelled ? "nodes: {topologyLabel: leaf}\n" : "") + spec;
    return new Simulation(all.isEmpty() ? "{}" : all, hosts)
        .on(this)
        .inGroups(shape.labelled ? leafOfNode : Map.of());
  }

  /** The report of a run of this spec, on those of the hosts that it takes. */
  public Report report(BenchmarkSpec spec) {
    Plan plan = Planner.plan(spec, Policy.DEFAULT);
    Map<String, Host> byName = hosts.stream().collect(toMap(Host::node, host -> host));
    List<String> tested =
        requireNonNullElse(plan.nodes().names(), hosts.stream().map(Host::node).toList());
    List<Host> taken =
        new GoodPeers(plan)
            .around(tested, plan.nodes().peersOrNone(), _ -> "").stream().map(byName::get).toList();
    Simulation simulation = new Simulation(plan, taken).on(this);
    Verdict verdict = simulation.run();
    return Reports.of(
        new Report.Benchmark("model", null, null, null, spec, null),
        verdict,
        simulation.outcomes,
        taken);
  }

  public List<Host> hosts() {
    return hosts;
  }

  /** Such as {@code n3/mlx5_1}. */
  public List<String> ports() {
    return List.copyOf(places.keySet());
  }

  /** A port's cable, or the members of its bond. */
  public List<Link.Duplex> cables(String port) {
    return places.get(port).cables();
  }

  public Link.Duplex cable(String port) {
    return cables(port).getFirst();
  }

  public Link.Duplex uplink(int rail, int leaf, int spine) {
    double gbps = shape.uplinkShare * payloadGbps(shape.build.cableGbps());
    return uplinks.computeIfAbsent(List.of(rail, leaf, spine), _ -> Link.Duplex.of(gbps));
  }

  @Override
  public List<Carried> carry(List<Simulation.Flow> flows) {
    var paths = new ArrayList<List<Link>>();
    var pathsOfFlow = new ArrayList<List<List<Link>>>();
    for (Simulation.Flow flow : flows) {
      List<List<Link>> own = pathsOf(flow);
      pathsOfFlow.add(own);
      paths.addAll(flow.workload().settings().measure() == Measure.Latency ? List.of() : own);
    }
    double[] gbps = Link.share(paths, random);
    var carried = new ArrayList<Carried>();
    int next = 0;
    for (int i = 0; i < flows.size(); i++) {
      boolean isLatency = flows.get(i).workload().settings().measure() == Measure.Latency;
      List<List<Link>> own = pathsOfFlow.get(i);
      boolean stalls = own.stream().flatMap(List::stream).anyMatch(link -> link.stalls);
      double luck = random.nextGaussian(1, shape.noise);
      double factor = Math.min(luck, 1 / EFFICIENCY) * (stalls ? 0.95 : 1);
      var rates = new ArrayList<Double>();
      for (int path = 0; path < own.size(); path++) {
        rates.add(isLatency ? 0.01 : gbps[next++] * factor);
      }
      carried.add(new Carried(rates, TIER_MICROS[tierOf(flows.get(i))] / luck, stalls));
    }
    return carried;
  }

  @Override
  public List<SubnetSurvey> survey(SurveyStep step, int round) {
    return switches.survey(step, round);
  }

  @Override
  public List<FlowRoute> trace(Endpoint from, Endpoint to, PathAttributes path, int otherLabels) {
    Place sender = places.get(from.label());
    Place receiver = places.get(to.label());
    return switches.trace(
        sender, receiver, path.flowLabel(), otherLabels, label -> wayOf(sender, receiver, label));
  }

  /** One for each queue pair, or none if any of them gets no answer. */
  private List<List<Link>> pathsOf(Simulation.Flow flow) {
    Place from = places.get(flow.from().label());
    Place to = places.get(flow.to().label());
    long packetBytes = Math.min(flow.workload().messageSizeBytes(), flow.path().mtuBytes());
    var paths = new ArrayList<List<Link>>();
    for (int queuePair = 0; queuePair < flow.workload().queuePairs(); queuePair++) {
      int label = flow.path().flowLabelOf(queuePair);
      List<Link> data = route(from, to, label);
      if (data.stream().anyMatch(link -> link.gbps == 0 || link.mtuBytes < packetBytes)
          || route(to, from, label).stream().anyMatch(link -> link.gbps == 0)) {
        return List.of();
      }
      paths.add(data);
    }
    return paths;
  }

  private List<Link> route(Place from, Place to, int flowLabel) {
    var links = new ArrayList<Link>();
    from.pcie().forEach(link -> links.add(link.up()));
    links.addAll(wayOf(from, to, flowLabel).cables());
    to.pcie().forEach(link -> links.add(link.down()));
    return links;
  }

  private Way wayOf(Place from, Place to, int flowLabel) {
    var hash =
        new SplittableRandom(
            hashSeed + ((long) from.number() << 40) + ((long) to.number() << 20) + flowLabel);
    var links = new ArrayList<Link>();
    int spine = -1;
    links.add(from.cables().get(hash.nextInt(from.cables().size())).up());
    if (from.leaf() != to.leaf()) {
      spine =
          shape.roce ? hash.nextInt(shape.uplinksPerLeaf) : to.position() % shape.uplinksPerLeaf;
      links.add(uplink(from.rail(), from.leaf(), spine).up());
      links.add(uplink(to.rail(), to.leaf(), spine).down());
    }
    links.add(to.cables().get(hash.nextInt(to.cables().size())).down());
    return new Way(spine, links);
  }

  private int tierOf(Simulation.Flow flow) {
    int from = places.get(flow.from().label()).leaf();
    int to = places.get(flow.to().label()).leaf();
    return from == to ? 0 : from / LEAVES_PER_POD == to / LEAVES_PER_POD ? 1 : 2;
  }

  private void addNode(int number, int position) {
    String node = "n" + number;
    NodeBuild build = position < shape.olderNodes ? NodeBuild.OLDER : shape.build;
    int leaf = position / shape.nodesPerLeaf;
    var drafts = new ArrayList<MadeUp.PortDraft>();
    Place last = null;
    for (int rail = 0; rail < shape.rails; rail++) {
      MadeUp.PortDraft draft =
          shape.roce
              ? MadeUp.roce(rail, addressOf(rail, number, position))
              : MadeUp.infiniBand(rail);
      build.describe(draft, rail);
      drafts.add(draft);
      boolean isSecond = build.pairsPorts() && rail % 2 == 1;
      var pcie = new ArrayList<>(List.of(Link.Duplex.of(EFFICIENCY * build.slot().payloadGbps())));
      if (build.pairsPorts() && build != NodeBuild.SOCKET_DIRECT) {
        pcie.add(
            isSecond
                ? last.pcie().getLast()
                : Link.Duplex.of(EFFICIENCY * build.slot().payloadGbps()));
      }
      boolean sharesCable = isSecond && build == NodeBuild.SOCKET_DIRECT;
      List<Link.Duplex> cables =
          sharesCable
              ? last.cables()
              : Stream.generate(() -> Link.Duplex.of(payloadGbps(build.cableGbps())))
                  .limit(build == NodeBuild.BOND ? 2 : 1)
                  .toList();
      last = new Place(places.size(), sharesCable ? rail - 1 : rail, leaf, position, pcie, cables);
      places.put(node + "/" + draft.device, last);
      if (shape.mapped) {
        switches.connect(node, draft, last);
      }
    }
    leafOfNode.put(node, "leaf" + leaf);
    hosts.add(MadeUp.host(node, drafts.toArray(MadeUp.PortDraft[]::new)));
  }

  /** Where routers are seen, each leaf routes a subnet of its own. */
  private String addressOf(int rail, int number, int position) {
    return shape.mapped && shape.uplinksPerLeaf > 0 && !shape.bridged
        ? "10.%d.%d.%d/24"
            .formatted(rail, position / shape.nodesPerLeaf, 1 + position % shape.nodesPerLeaf)
        : "10.%d.%d.%d/16".formatted(rail, number / 250, 1 + number % 250);
  }

  private double payloadGbps(double linkGbps) {
    return EFFICIENCY * linkGbps * 4096 / (4096 + (shape.roce ? 82 : 26));
  }
}
