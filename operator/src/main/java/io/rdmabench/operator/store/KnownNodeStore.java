package io.rdmabench.operator.store;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.rdmabench.analysis.schedule.KnownNode;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.store.Benchmarks;
import io.rdmabench.model.store.Chunk;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the records of a schedule's nodes in ConfigMaps, so that they outlive its runs and the
 * operator. They are sharded, since with their ports' results they would not fit in one.
 */
public final class KnownNodeStore {

  private static final String RUNS_KEY = "runs.json";
  private static final int SHARDS = 16;

  private final ScheduleConfigMaps configMaps;
  private final Map<Integer, List<KnownNode>> shards = new HashMap<>();
  private volatile @Nullable List<KnownNode> nodes;
  private Recorded recorded = new Recorded(Set.of(), Set.of());
  private boolean loaded;

  /** The UIDs of the runs that were applied to the nodes' verdicts, and to their baselines. */
  public record Recorded(Set<String> verdicts, Set<String> baselines) {}

  public KnownNodeStore(ChartNamespace namespace, OwnerReference schedule) {
    configMaps = new ScheduleConfigMaps(namespace, schedule, "known-nodes");
  }

  /**
   * Marks the nodes of a run that may turn out to have no RDMA. A node in which the schedule has
   * found a card before is not among them: if it has none now, it has lost it.
   */
  public static Selection withKnownRdmaNodes(
      ChartNamespace namespace, RdmaBenchmark run, Selection chosen) {
    Selection selection = chosen.presuming(Benchmarks.presumedNodesOf(run));
    Optional<OwnerReference> schedule = Benchmarks.scheduleOf(run);
    if (schedule.isEmpty()
        || selection.details().values().stream().noneMatch(Selection.Details::presumed)) {
      return selection;
    }
    var stored = new KnownNodeStore(namespace, schedule.get());
    stored.load();
    Map<String, String> uids = selection.uids();
    return selection.notPresuming(
        stored.nodes().stream()
            .filter(node -> node.hasShownRdma() && node.uid().equals(uids.get(node.name())))
            .map(KnownNode::name)
            .toList());
  }

  /** Empty until the schedule has first listed the nodes. Any thread may call it. */
  public Optional<List<KnownNode>> get() {
    return Optional.ofNullable(nodes);
  }

  public List<KnownNode> nodes() {
    return get().orElse(List.of());
  }

  public Recorded recorded() {
    return recorded;
  }

  /** Reads the stored records. Later calls do nothing. */
  public void load() {
    if (loaded) {
      return;
    }
    Map<String, ConfigMap> found = configMaps.read();
    // Version 0.1.0 kept all nodes in the first shard, so a node's own shard overrides that.
    var byName = new TreeMap<String, KnownNode>();
    for (int shard = 0; shard < SHARDS; shard++) {
      ConfigMap stored = found.get(suffixOf(shard));
      if (stored != null) {
        List<KnownNode> records = List.of(Chunk.in(stored).read(KnownNode[].class).getFirst());
        shards.put(shard, records);
        records.forEach(node -> byName.put(node.name(), node));
      }
    }
    ConfigMap first = found.get(suffixOf(0));
    if (first != null) {
      nodes = List.copyOf(byName.values());
      if (first.getData().containsKey(RUNS_KEY)) {
        recorded = Json.read(requireNonNull(first.getData().get(RUNS_KEY)), Recorded.class);
      }
    }
    loaded = true;
  }

  /**
   * Writes the shards that changed. The first lists the applied runs and goes last, so that a run
   * is applied again after an interruption.
   */
  public void set(List<KnownNode> newer, Recorded runs) {
    Map<Integer, List<KnownNode>> wanted =
        newer.stream().collect(groupingBy(node -> Math.floorMod(node.name().hashCode(), SHARDS)));
    for (int shard = 1; shard < SHARDS; shard++) {
      List<KnownNode> records = wanted.getOrDefault(shard, List.of());
      if (!records.equals(shards.getOrDefault(shard, List.of()))) {
        write(shard, records, Map.of());
      }
    }
    List<KnownNode> first = wanted.getOrDefault(0, List.of());
    if (!first.equals(shards.get(0)) || !runs.equals(recorded)) {
      write(0, first, Map.of(RUNS_KEY, Json.write(runs)));
    }
    nodes = newer;
    recorded = runs;
  }

  private void write(int shard, List<KnownNode> records, Map<String, String> data) {
    configMaps.write(suffixOf(shard), records, Map.of(), data);
    shards.put(shard, records);
  }

  private static String suffixOf(int shard) {
    return shard == 0 ? "" : "-" + shard;
  }
}
