package io.rdmabench.operator.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.rdmabench.analysis.compare.BaselineHistory;
import io.rdmabench.analysis.compare.NodeBaseline;
import io.rdmabench.analysis.compare.NodeBaselines;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.Paged;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.StoredRun;
import io.rdmabench.operator.benchmark.BaselineComparison;
import io.rdmabench.operator.kube.ApiCalls;
import io.rdmabench.operator.kube.BenchmarkCache;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * The baselines of a schedule's nodes, in one ConfigMap a node. None stays in memory, so deleting
 * one lets its node start afresh.
 */
public record BaselineStore(ChartNamespace namespace, OwnerReference schedule) {
  private static final String ROLE = "baseline";
  private static final String NODE_LABEL = "rdmabench.io/node";
  private static final int MAX_LABEL = 63;

  /** Makes a run the baseline of the nodes that passed it. */
  public void keep(RdmaBenchmark run, Set<String> passed, Map<String, String> uids) {
    if (passed.isEmpty()) {
      return;
    }
    var measured =
        new NodeBaselines(new BaselineComparison(namespace, run).side(StoredRun::hosts), uids);
    Instant endedAt = BenchmarkCache.endOf(run);
    Map<String, Chunk> stored = read();
    ApiCalls.callEach(
        passed,
        node -> {
          List<BaselineHistory> before =
              stored.getOrDefault(nameOf(node), Chunk.EMPTY).read(BaselineHistory.class);
          if (before.stream().noneMatch(passes -> passes.last().endedAt().isAfter(endedAt))) {
            measured.of(node, endedAt).ifPresent(last -> store(node, before, last, measured));
          }
        });
  }

  public void forget(Collection<String> nodes) {
    ApiCalls.callEach(
        nodes,
        node ->
            namespace
                .client()
                .configMaps()
                .inNamespace(namespace.name())
                .withName(nameOf(node))
                .delete());
  }

  /** All that are kept of these nodes, by node. */
  public Map<String, List<NodeBaseline>> of(Set<String> nodes) {
    Map<String, Chunk> stored = read();
    return nodes.stream()
        .collect(
            toMap(
                node -> node,
                node ->
                    stored
                        .getOrDefault(nameOf(node), Chunk.EMPTY)
                        .read(BaselineHistory.class)
                        .stream()
                        .flatMap(passes -> passes.all().stream())
                        .toList()));
  }

  /** Still compressed, by the names of their ConfigMaps. */
  public Map<String, Chunk> read() {
    return Paged.<ConfigMap>list(
            namespace.client().configMaps().inNamespace(namespace.name()).withLabels(labels())
                ::list)
        // An earlier schedule of this name may have left some that are still being removed.
        .filter(stored -> stored.hasOwnerReferenceFor(schedule.getUid()))
        .collect(toMap(stored -> stored.getMetadata().getName(), Chunk::in));
  }

  private void store(
      String node, List<BaselineHistory> before, NodeBaseline last, NodeBaselines measured) {
    BaselineHistory passes =
        before.isEmpty() ? BaselineHistory.of(last) : before.getFirst().after(measured, last);
    ObjectMeta metadata =
        new ObjectMetaBuilder()
            .withName(nameOf(node))
            .withNamespace(namespace.name())
            .addToLabels(labels())
            .addToLabels(node.length() > MAX_LABEL ? Map.of() : Map.of(NODE_LABEL, node))
            .withOwnerReferences(schedule)
            .build();
    namespace.client().resource(Chunk.of(passes).toConfigMap(metadata)).patch(ApiCalls.APPLY);
  }

  private Map<String, String> labels() {
    return Map.of(RunRef.ROLE_LABEL, ROLE, RdmaBenchmarkSchedule.NAME_LABEL, schedule.getName());
  }

  private String nameOf(String node) {
    return "rdmabench-%s-%s-%s"
        .formatted(schedule.getUid(), ROLE, UUID.nameUUIDFromBytes(node.getBytes(UTF_8)));
  }
}
