package io.rdmabench.analysis.compare;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.analysis.compare.NodeBaseline.BaselineWorkload;
import io.rdmabench.analysis.compare.NodeBaseline.PairValue;
import io.rdmabench.analysis.compare.NodeBaseline.PortValue;
import io.rdmabench.analysis.results.BestByPort;
import io.rdmabench.analysis.results.BestByPort.Best;
import io.rdmabench.analysis.results.BestByPort.PortRole;
import io.rdmabench.crds.spec.BenchmarkSpec;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.ResultTable;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PortId;
import io.rdmabench.model.workload.PortPair;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Extracts each node's baseline from a run, and compares the run with its nodes' baselines. */
public final class NodeBaselines {
  /** Fields of a spec that do not affect what is measured on a node. */
  private static final List<String> IGNORED_FIELDS =
      List.of("baseline", "cancel", "nodes", "timeout", "tolerance", "ttlAfterFinished");

  /** Keeps a baseline far below a ConfigMap's 1 MiB, even after all pairs of a large cluster. */
  private static final int MAX_PAIRS = 16_384;

  private final ComparedRun run;
  private final String specHash;
  private final Map<String, String> uids;
  private final Map<String, List<Endpoint>> portsOfNode;
  private final List<PortId> allPorts;
  private final Map<PortId, Integer> indexes = new HashMap<>();

  /** Each port's peers, as indexes into allPorts, since a run may have millions of pairs. */
  private final Map<PortId, BitSet> peerPorts = new HashMap<>();

  /** The UIDs are those of the run's nodes, as far as they are known. */
  public NodeBaselines(ComparedRun run, Map<String, String> uids) {
    this.run = run;
    this.uids = uids;
    specHash = specHashOf(run.spec);
    portsOfNode = run.ports.values().stream().collect(groupingBy(Endpoint::node));
    allPorts = List.copyOf(run.ports.keySet());
    allPorts.forEach(port -> indexes.put(port, indexes.size()));
    for (WorkloadValues workload : run.workloads) {
      for (PairResult row : run.rowsOf(workload)) {
        addPeer(row.client().id(), row.server().id());
        addPeer(row.server().id(), row.client().id());
      }
    }
  }

  private void addPeer(PortId port, PortId peer) {
    peerPorts.computeIfAbsent(port, _ -> new BitSet()).set(requireNonNull(indexes.get(peer)));
  }

  /** Equal for two specs that measure the same things, on whichever nodes. */
  public static String specHashOf(BenchmarkSpec spec) {
    ObjectNode measured = Json.MAPPER.<ObjectNode>valueToTree(spec).remove(IGNORED_FIELDS);
    try {
      // Sorted, so that the order in which a release writes the fields does not count.
      ObjectWriter sorted = Json.MAPPER.writer().with(JsonNodeFeature.WRITE_PROPERTIES_SORTED);
      return UUID.nameUUIDFromBytes(sorted.writeValueAsBytes(measured)).toString();
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Empty for a node that is not in the run. Any thread may call it. */
  public synchronized Optional<NodeBaseline> of(String node, Instant endedAt) {
    Host host = run.hosts.get(node);
    if (host == null) {
      return Optional.empty();
    }
    Set<String> peers = peersOf(node);
    return Optional.of(
        new NodeBaseline(
            run.name,
            endedAt,
            specHash,
            uids.get(node),
            host,
            peers.stream().filter(uids::containsKey).collect(toMap(peer -> peer, uids::get)),
            peers.stream()
                .flatMap(peer -> Stream.ofNullable(run.hosts.get(peer)))
                .flatMap(NodeBaselines::cardsIn)
                .collect(toSet()),
            portsOf(node),
            run.workloads.stream()
                .map(workload -> extract(workload, portsOf(node)))
                .filter(workload -> !workload.ports().isEmpty())
                .toList(),
            run.storage.stream().filter(measured -> measured.node().equals(node)).toList()));
  }

  /** Compares the run with those of the baselines that apply to it. Only their values are kept. */
  public RunComparison compareWith(Stream<NodeBaseline> baselines, Tolerance tolerance) {
    var hosts = new ArrayList<Host>();
    var ports = new ArrayList<Endpoint>();
    var storage = new ArrayList<StorageMeasurement>();
    var runOfNode = new HashMap<String, String>();
    var merged = new LinkedHashMap<List<Object>, MergedValues>();
    for (var usable = baselines.filter(this::canUse).iterator(); usable.hasNext(); ) {
      NodeBaseline baseline = usable.next();
      hosts.add(baseline.host());
      ports.addAll(baseline.ports());
      storage.addAll(baseline.storage());
      runOfNode.put(baseline.host().node(), baseline.run());
      Set<String> peers = unchangedPeersOf(baseline);
      for (BaselineWorkload stored : baseline.workloads()) {
        merged
            .computeIfAbsent(List.of(stored.id(), stored.key()), _ -> new MergedValues(stored))
            .add(stored, peers);
      }
    }
    Set<String> runs = Set.copyOf(runOfNode.values());
    String name = runs.size() == 1 ? runs.iterator().next() : "the nodes' earlier passes";
    var earlier = new ComparedRun(name, run.spec, hosts, ResultTable.EMPTY, storage, List.of());
    earlier.runOfNode.putAll(runOfNode);
    ports.forEach(end -> earlier.ports.put(end.id(), end));
    merged.values().forEach(each -> earlier.workloads.add(each.values));
    return new RunComparison(earlier, run, tolerance);
  }

  /** One workload's values from the baselines of many nodes. */
  private final class MergedValues {
    final Map<PortPair, Double> pairs = new HashMap<>();
    final WorkloadValues values;

    MergedValues(BaselineWorkload first) {
      var best = new BestByPort(first.metric());
      values =
          new WorkloadValues(
              first.id(), first.key(), best, pair -> Optional.ofNullable(pairs.get(pair)));
    }

    /** Latency depends on how far the peer is, so only pairs that met again count for it. */
    void add(BaselineWorkload stored, Set<String> peers) {
      for (PairValue value : stored.pairs()) {
        var pair = new PortPair(shared(value.pair().client()), shared(value.pair().server()));
        if (peers.contains(pair.server().node())) {
          pairs.put(pair, value.value());
          if (stored.metric().isLatency()) {
            values.best().add(pair, value.value());
          }
        }
      }
      if (!stored.metric().isLatency()) {
        stored.ports().forEach(port -> values.best().put(port.role(), port.value()));
      }
    }
  }

  /** This run's instance of an ID, so that millions of stored pairs do not each hold a copy. */
  private PortId shared(PortId port) {
    return indexes.containsKey(port) ? allPorts.get(indexes.get(port)) : port;
  }

  /** The tests in which a node has baselines, but none that this run can be compared with. */
  public Set<String> uncomparedTests(List<NodeBaseline> baselines) {
    var tests = new HashSet<String>();
    var compared = new HashSet<String>();
    for (NodeBaseline baseline : baselines.stream().filter(this::isOfSameNode).toList()) {
      for (BaselineWorkload stored : baseline.workloads()) {
        boolean comparable = canUse(baseline) && canCompare(stored, unchangedPeersOf(baseline));
        (comparable ? compared : tests).add(stored.id().test());
      }
    }
    tests.removeAll(compared);
    return tests;
  }

  /**
   * Whether a baseline is of the same tests, and of the node as it is now. It is not once the node
   * or its cards were replaced. A card that is merely gone is a fault to be found.
   */
  boolean isOfSameNode(NodeBaseline baseline) {
    String node = baseline.host().node();
    return run.hosts.containsKey(node)
        && specHash.equals(baseline.specHash())
        && !isReplaced(node, baseline.uid(), cardsIn(baseline.host()).collect(toSet()));
  }

  /**
   * Whether this run can be compared with a baseline. It cannot if all the node's peers were
   * replaced, since the new ones may be slower by design.
   */
  boolean canUse(NodeBaseline baseline) {
    Set<String> peers = peersOf(baseline.host().node());
    return isOfSameNode(baseline)
        && (peers.isEmpty() || !peers.stream().allMatch(peer -> isNewPeer(peer, baseline)));
  }

  private boolean canCompare(BaselineWorkload stored, Set<String> peers) {
    for (WorkloadValues is : run.workloads) {
      if (is.id().equals(stored.id()) && is.key().equals(stored.key())) {
        // The latency of a node that was only a server is in its clients' baselines.
        boolean byPair = stored.metric().isLatency() && !stored.pairs().isEmpty();
        return byPair
            ? stored.pairs().stream()
                .map(PairValue::pair)
                .anyMatch(
                    pair -> peers.contains(pair.server().node()) && is.valueOf(pair).isPresent())
            : stored.ports().stream().anyMatch(port -> is.best().get(port.role()).isPresent());
      }
    }
    return false;
  }

  private BaselineWorkload extract(WorkloadValues workload, List<Endpoint> own) {
    var ports = new ArrayList<PortValue>();
    var pairs = new ArrayList<PairValue>();
    for (Endpoint end : own) {
      for (PortRole role : PortRole.endsOf(new PortPair(end.id(), end.id()))) {
        Optional<Best> best = workload.best().get(role);
        best.ifPresent(found -> ports.add(new PortValue(role, Figures.rounded(found.value()))));
      }
      peerPortsOf(end)
          .map(server -> new PortPair(end.id(), server))
          .filter(pair -> workload.valueOf(pair).isPresent())
          .limit(Math.max(1, MAX_PAIRS / (own.size() * run.workloads.size())))
          .map(pair -> new PairValue(pair, Figures.rounded(workload.valueOf(pair).orElseThrow())))
          .forEach(pairs::add);
    }
    return new BaselineWorkload(
        workload.id(), workload.key(), workload.best().metric(), ports, pairs);
  }

  private List<Endpoint> portsOf(String node) {
    return portsOfNode.getOrDefault(node, List.of());
  }

  private Stream<PortId> peerPortsOf(Endpoint end) {
    return peerPorts.getOrDefault(end.id(), new BitSet()).stream().mapToObj(allPorts::get);
  }

  private Set<String> peersOf(String node) {
    return portsOf(node).stream()
        .flatMap(this::peerPortsOf)
        .map(PortId::node)
        .filter(peer -> !peer.equals(node))
        .collect(toSet());
  }

  /** The node itself, and its peers in this run that were not replaced since its baseline. */
  private Set<String> unchangedPeersOf(NodeBaseline baseline) {
    String node = baseline.host().node();
    var peers = new HashSet<>(peersOf(node));
    peers.removeIf(peer -> isNewPeer(peer, baseline));
    peers.add(node);
    return peers;
  }

  private boolean isNewPeer(String peer, NodeBaseline baseline) {
    var cards = new HashSet<>(baseline.peerCards());
    cardsIn(baseline.host()).forEach(cards::add);
    return isReplaced(peer, baseline.peerUids().get(peer), cards);
  }

  /** Whether the Node has another UID now, or was measured on a card of another model. */
  private boolean isReplaced(String node, @Nullable String uid, Set<String> cards) {
    Set<String> measured = portsOf(node).stream().map(Endpoint::device).collect(toSet());
    return (uid != null && !uid.equals(uids.getOrDefault(node, uid)))
        || Stream.ofNullable(run.hosts.get(node))
            .flatMap(host -> host.ports().stream())
            .filter(port -> measured.contains(port.device()))
            .anyMatch(port -> !cards.contains(port.card().model()));
  }

  private static Stream<String> cardsIn(Host host) {
    return host.ports().stream().map(port -> port.card().model());
  }
}
