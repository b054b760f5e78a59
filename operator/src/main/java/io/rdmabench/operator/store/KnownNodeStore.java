package io.rdmabench.operator.store;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.rdmabench.analysis.schedule.KnownNode;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.protocol.Selection;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.Paged;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.operator.kube.ApiCalls;
import io.rdmabench.operator.kube.BenchmarkCache;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The records of a schedule's nodes, in ConfigMaps that it owns, so that they outlast its runs and
 * the operator. They are spread over a few, since with their figures they would outgrow one.
 */
public final class KnownNodeStore {
  private static final String ROLE = "known-nodes";
  private static final String RUNS_KEY = "runs.json";
  private static final int SHARDS = 16;

  private final ChartNamespace namespace;
  private final OwnerReference schedule;
  private final Map<Integer, List<KnownNode>> shards = new HashMap<>();
  private volatile @Nullable List<KnownNode> nodes;
  private Recorded recorded = new Recorded(Set.of(), Set.of());
  private boolean loaded;

  /** The UIDs of the runs that have nothing more to add, to the records and to the baselines. */
  public record Recorded(Set<String> verdicts, Set<String> baselines) {}

  public KnownNodeStore(ChartNamespace namespace, OwnerReference schedule) {
    this.namespace = namespace;
    this.schedule = schedule;
  }

  /**
   * The nodes of a run, with what its schedule knows of them. One in which the schedule has found a
   * card has lost it, and cannot be a plain one.
   */
  public static Selection withKnownRdmaNodes(
      ChartNamespace namespace, RdmaBenchmark run, Selection chosen) {
    Selection selection = chosen.presuming(BenchmarkCache.presumedNodesOf(run));
    Optional<OwnerReference> schedule = BenchmarkCache.scheduleOf(run);
    if (schedule.isEmpty()
        || selection.details().values().stream().noneMatch(Selection.Details::presumed)) {
      return selection;
    }
    var stored = new KnownNodeStore(namespace, schedule.get());
    stored.load();
    Map<String, String> uids = selection.uids();
    return selection.notPresuming(
        stored.get().orElse(List.of()).stream()
            .filter(node -> node.hasShownRdma() && node.uid().equals(uids.get(node.name())))
            .map(KnownNode::name)
            .toList());
  }

  /** Nothing before the schedule's first look at the nodes. Any thread may ask. */
  public Optional<List<KnownNode>> get() {
    return Optional.ofNullable(nodes);
  }

  public Recorded recorded() {
    return recorded;
  }

  /** Reads them, the first time. */
  public void load() {
    if (loaded) {
      return;
    }
    var found = new HashMap<String, ConfigMap>();
    Paged.<ConfigMap>list(
            namespace.client().configMaps().inNamespace(namespace.name()).withLabels(labels())
                ::list)
        .forEach(stored -> found.put(stored.getMetadata().getName(), stored));
    // The first may hold any node, as it did when it was the only one. A node's own shard is newer.
    var byName = new TreeMap<String, KnownNode>();
    for (int shard = 0; shard < SHARDS; shard++) {
      ConfigMap stored = found.get(nameOf(shard));
      if (stored != null) {
        List<KnownNode> held = List.of(Chunk.in(stored).read(KnownNode[].class).getFirst());
        shards.put(shard, held);
        held.forEach(node -> byName.put(node.name(), node));
      }
    }
    ConfigMap first = found.get(nameOf(0));
    if (first != null) {
      nodes = List.copyOf(byName.values());
      if (first.getData().containsKey(RUNS_KEY)) {
        recorded = Json.read(requireNonNull(first.getData().get(RUNS_KEY)), Recorded.class);
      }
    }
    loaded = true;
  }

  public void set(List<KnownNode> newer) {
    set(newer, recorded);
  }

  /** The first shard is written last, so after an interruption its runs are recorded again. */
  public void set(List<KnownNode> newer, Recorded runs) {
    Map<Integer, List<KnownNode>> wanted =
        newer.stream().collect(groupingBy(node -> Math.floorMod(node.name().hashCode(), SHARDS)));
    IntStream.range(1, SHARDS)
        .filter(
            shard ->
                !wanted
                    .getOrDefault(shard, List.of())
                    .equals(shards.getOrDefault(shard, List.of())))
        .forEach(shard -> write(shard, wanted.getOrDefault(shard, List.of()), Map.of()));
    List<KnownNode> first = wanted.getOrDefault(0, List.of());
    if (!first.equals(shards.get(0)) || !runs.equals(recorded)) {
      write(0, first, Map.of(RUNS_KEY, Json.write(runs)));
    }
    nodes = newer;
    recorded = runs;
  }

  private void write(int shard, List<KnownNode> held, Map<String, String> data) {
    ConfigMap newer =
        Chunk.of(held)
            .toConfigMap(
                new ObjectMetaBuilder()
                    .withName(nameOf(shard))
                    .withNamespace(namespace.name())
                    .addToLabels(labels())
                    .withOwnerReferences(schedule)
                    .build());
    newer.setData(data);
    namespace.client().resource(newer).patch(ApiCalls.APPLY);
    shards.put(shard, held);
  }

  private Map<String, String> labels() {
    return Map.of(RunRef.ROLE_LABEL, ROLE, RdmaBenchmarkSchedule.NAME_LABEL, schedule.getName());
  }

  private String nameOf(int shard) {
    return "rdmabench-%s-%s%s".formatted(schedule.getUid(), ROLE, shard == 0 ? "" : "-" + shard);
  }
}
