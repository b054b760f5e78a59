package io.rdmabench.operator.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.rdmabench.analysis.compare.BaselineHistory;
import io.rdmabench.analysis.compare.NodeBaselines;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.operator.kube.ApiCalls;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Keeps the baselines of a schedule's nodes, in one ConfigMap for each node. None is cached, so
 * deleting one lets its node start afresh.
 */
public final class BaselineStore {
  private static final String NODE_LABEL = "rdmabench.io/node";
  private static final int MAX_LABEL_LENGTH = 63;

  private final ScheduleConfigMaps configMaps;

  /** The baselines as they were read. Each stays compressed until it is asked for. */
  public record Snapshot(Map<String, ConfigMap> bySuffix) {
    public Stream<BaselineHistory> all() {
      return bySuffix.values().stream().map(Snapshot::unpack);
    }

    public Optional<BaselineHistory> of(String node) {
      return Optional.ofNullable(bySuffix.get(suffixOf(node))).map(Snapshot::unpack);
    }

    private static BaselineHistory unpack(ConfigMap stored) {
      return Chunk.in(stored).read(BaselineHistory.class).getFirst();
    }
  }

  public BaselineStore(ChartNamespace namespace, OwnerReference schedule) {
    configMaps = new ScheduleConfigMaps(namespace, schedule, "baseline");
  }

  public Snapshot read() {
    return new Snapshot(configMaps.read());
  }

  /** Makes a run the baseline of the nodes that passed it, unless they have passed a later one. */
  public void add(NodeBaselines run, Instant endedAt, Set<String> passed) {
    Snapshot stored = read();
    ApiCalls.callEach(
        passed,
        node -> {
          BaselineHistory before = stored.of(node).orElse(null);
          if (before == null || !before.last().endedAt().isAfter(endedAt)) {
            run.of(node, endedAt)
                .map(last -> before == null ? BaselineHistory.of(last) : before.after(run, last))
                .ifPresent(
                    history -> configMaps.write(suffixOf(node), history, labelsOf(node), Map.of()));
          }
        });
  }

  public void delete(Collection<String> nodes) {
    ApiCalls.callEach(nodes, node -> configMaps.delete(suffixOf(node)));
  }

  private static Map<String, String> labelsOf(String node) {
    return node.length() > MAX_LABEL_LENGTH ? Map.of() : Map.of(NODE_LABEL, node);
  }

  /** A hash, since a node's name may be as long as a ConfigMap's. */
  private static String suffixOf(String node) {
    return "-" + UUID.nameUUIDFromBytes(node.getBytes(UTF_8));
  }
}
