package io.rdmabench.operator.store;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.operator.Cluster;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A run's ledger. A write succeeds only on the version that was last read or written here, so an
 * operator that has been cut off cannot undo what its successor decided.
 */
public final class ConfigMapRunStore {
  private static final String POLICY_KEY = "policy.json";
  private static final String VERSION_KEY = "operator-version";

  private final KubernetesClient client;
  private final String version;
  private final RunRef run;
  private @Nullable ConfigMap stored;

  public ConfigMapRunStore(Cluster cluster, RunRef run) {
    client = cluster.client();
    version = cluster.version();
    this.run = run;
  }

  /** Absent until the run leaves the queue. */
  public Optional<RunCheckpoint> read() {
    stored = client.configMaps().inNamespace(run.namespace()).withName(run.name(Role.LEDGER)).get();
    return Optional.ofNullable(stored)
        .map(found -> Chunk.in(found).read(RunCheckpoint.class).getFirst());
  }

  /** Whether an operator of this version wrote the ledger that was read. */
  public boolean isOfThisVersion() {
    return version.equals(requireNonNull(stored).getData().get(VERSION_KEY));
  }

  /** The chart's values from when the ledger was opened, which hold to the run's end. */
  public Policy policy() {
    return Json.read(
        requireNonNull(requireNonNull(stored).getData().get(POLICY_KEY), POLICY_KEY), Policy.class);
  }

  public void write(RunCheckpoint ledger, Policy policy) {
    ConfigMap newer =
        Chunk.of(ledger).toConfigMap(run.metadata(Role.LEDGER, run.name(Role.LEDGER)));
    newer.setData(Map.of(POLICY_KEY, Json.write(policy), VERSION_KEY, version));
    if (stored == null) {
      stored = client.resource(newer).create();
    } else {
      newer.getMetadata().setResourceVersion(stored.getMetadata().getResourceVersion());
      stored = client.resource(newer).patch(RunObjects.APPLY);
    }
  }
}
