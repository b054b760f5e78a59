package io.rdmabench.analysis.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.analysis.compare.NodeBaseline.Figures;
import io.rdmabench.analysis.compare.NodeBaseline.LinkFigure;
import io.rdmabench.analysis.compare.NodeBaseline.PortFigure;
import io.rdmabench.analysis.compare.Readings.Face;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes each node's baseline from a run, and holds a run against its nodes' baselines. */
public final class NodeBaselines {
  /** Fields of a spec that have no bearing on what is measured on a node. */
  private static final List<String> INCIDENTAL =
      List.of("baseline", "cancel", "nodes", "timeout", "tolerance", "ttlAfterFinished");

  /** Keeps a baseline far below 1 MiB, even after all pairs of a large cluster. */
  private static final int MAX_LINKS = 16_384;

  private final PortNumbers numbers = new PortNumbers();
  private final ComparedFigures digest;
  private final String method;
  private final Map<String, String> uids;
  private final Map<String, Host> hosts;
  private final Map<String, List<Endpoint>> ports;
  private final Map<String, BitSet> peerPorts = new HashMap<>();

  /** By workload, each port's best figure as a server and as a client; NaN where it has none. */
  private final Map<Readings, float[]> bests = new LinkedHashMap<>();

  /**
   * A run held against baselines.
   *
   * @param runs by node, the run that its baseline is from; a node that starts afresh has none
   */
  public record Against(RunComparison comparison, Map<String, String> runs) {
    /** What to call them all in a message. */
    public String name() {
      return nameOf(runs);
    }

    public String runOf(String node) {
      return runs.getOrDefault(node, name());
    }
  }

  private record Workload(String test, WorkloadKey like) {}

  /** The UIDs are those of the run's nodes, as far as they are known. */
  public NodeBaselines(ComparedRun run, Map<String, String> uids) {
    this.uids = uids;
    digest = new ComparedFigures(run, numbers);
    method = methodOf(run.spec());
    hosts = run.hosts().stream().collect(toMap(Host::node, host -> host, (first, _) -> first));
    ports = digest.ports.values().stream().collect(groupingBy(Endpoint::node));
    digest.workloads().forEach(this::index);
  }

  /** Equal for two specs that measure the same things, on whichever nodes. */
  public static String methodOf(BenchmarkSpec spec) {
    ObjectNode measured = Json.MAPPER.<ObjectNode>valueToTree(spec).remove(INCIDENTAL);
    return UUID.nameUUIDFromBytes(Json.write(sorted(measured)).getBytes(UTF_8)).toString();
  }

  /** Absent for a node that is not in the run. */
  public synchronized Optional<NodeBaseline> of(String node, Instant endedAt) {
    List<Endpoint> own = ports.getOrDefault(node, List.of());
    Set<String> peers = peersOf(node);
    int linksAPort = Math.max(1, MAX_LINKS / Math.max(1, own.size() * bests.size()));
    return Optional.ofNullable(hosts.get(node))
        .map(
            host ->
                new NodeBaseline(
                    digest.run.name(),
                    endedAt,
                    method,
                    uids.get(node),
                    host,
                    peers.stream()
                        .filter(uids::containsKey)
                        .collect(toMap(peer -> peer, peer -> requireNonNull(uids.get(peer)))),
                    peers.stream()
                        .flatMap(peer -> Stream.ofNullable(hosts.get(peer)))
                        .flatMap(NodeBaselines::cardsIn)
                        .collect(toSet()),
                    own,
                    bests.keySet().stream()
                        .map(readings -> figures(readings, own, linksAPort))
                        .filter(figures -> !figures.ports().isEmpty())
                        .toList(),
                    digest.run.storage().stream()
                        .filter(measured -> measured.node().equals(node))
                        .toList()));
  }

  /**
   * Whether a baseline is of the node as it is now, and of the same tests. It is not once the node
   * or its cards were replaced. A card that is merely gone is a fault to be found.
   */
  public boolean isOfSameNode(NodeBaseline baseline) {
    String node = baseline.host().node();
    return hosts.containsKey(node)
        && baseline.method().equals(method)
        && !isReplaced(node, baseline.uid(), cardsIn(baseline.host()).collect(toSet()));
  }

  /**
   * Whether this run can be held to a baseline. It cannot if all the node's peers were replaced,
   * since they may be slower by design.
   */
  public boolean isBoundBy(NodeBaseline baseline) {
    Set<String> peers = peersOf(baseline.host().node());
    return isOfSameNode(baseline)
        && (peers.isEmpty() || !peers.stream().allMatch(peer -> isNewPeer(peer, baseline)));
  }

  /** The tests that a node has baselines in, and in which this run can be held to none of them. */
  public synchronized Set<String> uncomparedTests(String node, List<NodeBaseline> baselines) {
    List<NodeBaseline> own = baselines.stream().filter(this::isOfSameNode).toList();
    List<NodeBaseline> binding = own.stream().filter(this::isBoundBy).toList();
    var tests = new HashSet<String>();
    for (NodeBaseline baseline : own) {
      baseline.workloads().forEach(figures -> tests.add(figures.test()));
      baseline.storage().forEach(measured -> tests.add(measured.test()));
    }
    var storage = new ArrayList<StorageMeasurement>();
    for (NodeBaseline baseline : binding) {
      baseline.workloads().stream()
          .filter(figures -> canCompare(baseline, figures))
          .forEach(figures -> tests.remove(figures.test()));
      storage.addAll(baseline.storage());
    }
    storage.forEach(measured -> tests.remove(measured.test()));
    tests.addAll(digest.run.testsWithOtherClientCount(node, storage));
    return tests;
  }

  /** The tolerances are those of {@link RunComparison#of}. */
  public Against against(
      Stream<NodeBaseline> baselines, double bandwidthTolerance, double latencyTolerance) {
    var runs = new HashMap<String, String>();
    var earlierHosts = new ArrayList<Host>();
    var earlierPorts = new ArrayList<Endpoint>();
    var storage = new ArrayList<StorageMeasurement>();
    var workloads = new LinkedHashMap<Workload, Readings>();
    baselines
        .filter(this::isBoundBy)
        .forEach(
            baseline -> {
              runs.put(baseline.host().node(), baseline.run());
              earlierHosts.add(baseline.host());
              earlierPorts.addAll(baseline.ports());
              storage.addAll(baseline.storage());
              addFigures(baseline, workloads);
            });
    var earlier =
        new ComparedRun(nameOf(runs), digest.run.spec(), earlierHosts, Stream.empty(), storage);
    return new Against(
        RunComparison.of(
            new ComparedFigures(earlier, numbers, earlierPorts, workloads.values()),
            digest,
            new Tolerance(bandwidthTolerance, latencyTolerance)),
        runs);
  }

  private boolean canCompare(NodeBaseline baseline, Figures figures) {
    String node = baseline.host().node();
    ToIntFunction<String> portOn = rail -> numbers.of(new PortId(node, rail));
    return bests.keySet().stream()
        .filter(is -> is.test.equals(figures.test()) && is.like.equals(figures.like()))
        .anyMatch(
            is ->
                // The latency of a node that was only a server is in its clients' baselines.
                (figures.like().metric().isTime() && !figures.links().isEmpty())
                    ? figures.links().stream()
                        .filter(link -> !isNewPeer(link.server().node(), baseline))
                        .anyMatch(
                            link ->
                                is.figureOf(
                                        PortNumbers.link(
                                            portOn.applyAsInt(link.rail()),
                                            numbers.of(link.server())))
                                    .isPresent())
                    : figures.ports().stream()
                        .anyMatch(
                            port ->
                                hasFigure(
                                    is, new Face(portOn.applyAsInt(port.rail()), port.client()))));
  }

  private boolean hasFigure(Readings readings, Face face) {
    float[] best = requireNonNull(bests.get(readings));
    return slotOf(face) < best.length && !Float.isNaN(best[slotOf(face)]);
  }

  private void addFigures(NodeBaseline baseline, Map<Workload, Readings> workloads) {
    String node = baseline.host().node();
    Set<String> samePeers =
        Stream.concat(
                Stream.of(node), peersOf(node).stream().filter(peer -> !isNewPeer(peer, baseline)))
            .collect(toSet());
    for (Figures figures : baseline.workloads()) {
      Readings readings =
          workloads.computeIfAbsent(
              new Workload(figures.test(), figures.like()),
              _ -> new Readings(figures.test(), figures.like()));
      // Latency depends on how far the peer is, so it is held only against that of the same pair.
      if (!figures.like().metric().isTime()) {
        for (PortFigure port : figures.ports()) {
          readings.addFace(
              new Face(numbers.of(new PortId(node, port.rail())), port.client()), port.figure());
        }
      }
      for (LinkFigure link : figures.links()) {
        if (samePeers.contains(link.server().node())) {
          readings.add(
              PortNumbers.link(
                  numbers.of(new PortId(node, link.rail())), numbers.of(link.server())),
              link.figure());
        }
      }
    }
  }

  private void index(Readings readings) {
    float[] best = new float[2 * digest.ports.lastKey() + 2];
    Arrays.fill(best, Float.NaN);
    readings.faces().forEach((face, found) -> best[slotOf(face)] = found.figure());
    bests.put(readings, best);
    readings
        .links()
        .forEach(
            link -> {
              meet(PortNumbers.client(link), PortNumbers.server(link));
              meet(PortNumbers.server(link), PortNumbers.client(link));
            });
  }

  private void meet(int port, int peer) {
    peerPorts.computeIfAbsent(digest.port(port).node(), _ -> new BitSet()).set(peer);
  }

  private Set<String> peersOf(String node) {
    return peerPorts.getOrDefault(node, new BitSet()).stream()
        .mapToObj(port -> digest.port(port).node())
        .filter(peer -> !peer.equals(node))
        .collect(toSet());
  }

  private Figures figures(Readings readings, List<Endpoint> own, int linksAPort) {
    float[] best = requireNonNull(bests.get(readings));
    var figures = new Figures(readings.test, readings.like, new ArrayList<>(), new ArrayList<>());
    for (Endpoint end : own) {
      int port = numbers.of(end);
      for (boolean client : List.of(true, false)) {
        float figure = best[slotOf(new Face(port, client))];
        if (!Float.isNaN(figure)) {
          figures.ports().add(new PortFigure(end.rail(), client, figure));
        }
      }
      readings
          .linksFrom(port)
          .limit(linksAPort)
          .mapToObj(
              link ->
                  new LinkFigure(
                      end.rail(),
                      digest.port(PortNumbers.server(link)).id(),
                      readings.figureOf(link).orElseThrow()))
          .forEach(figures.links()::add);
    }
    return figures;
  }

  private boolean isNewPeer(String peer, NodeBaseline baseline) {
    var cards = new HashSet<>(baseline.peerCards());
    cardsIn(baseline.host()).forEach(cards::add);
    return isReplaced(peer, baseline.peerUids().get(peer), cards);
  }

  /** Whether it is another Node now, or was measured on a card of another model than these. */
  private boolean isReplaced(String node, @Nullable String uid, Set<String> cards) {
    Set<String> measured =
        ports.getOrDefault(node, List.of()).stream().map(Endpoint::device).collect(toSet());
    return (uid != null && !uid.equals(uids.getOrDefault(node, uid)))
        || Stream.ofNullable(hosts.get(node))
            .flatMap(host -> cardsIn(host.filterPorts(port -> measured.contains(port.device()))))
            .anyMatch(card -> !cards.contains(card));
  }

  private static Stream<String> cardsIn(Host host) {
    return host.ports().stream().map(port -> port.card().model());
  }

  private static int slotOf(Face face) {
    return 2 * face.port() + (face.client() ? 1 : 0);
  }

  private static String nameOf(Map<String, String> runs) {
    Set<String> names = Set.copyOf(runs.values());
    return names.size() == 1 ? names.iterator().next() : "the nodes' earlier passes";
  }

  /** So that the order in which a release writes the fields does not count. */
  private static Object sorted(JsonNode value) {
    if (value.isObject()) {
      var fields = new TreeMap<String, Object>();
      value.forEachEntry((name, field) -> fields.put(name, sorted(field)));
      return fields;
    }
    return value.isArray() ? value.valueStream().map(NodeBaselines::sorted).toList() : value;
  }
}
