package io.rdmabench.operator;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.crds.encoding.Chunk;
import io.rdmabench.crds.encoding.Json;
import io.rdmabench.crds.run.Ledger;
import io.rdmabench.crds.run.RunRef;
import io.rdmabench.crds.run.RunRef.Role;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A run's ledger. A write succeeds only on the version that was last read or written here, so an
 * operator that has been cut off cannot undo what its successor decided.
 */
final class LedgerStore {
  private static final String POLICY_KEY = "policy.json";
  private static final String VERSION_KEY = "operator-version";

  private final KubernetesClient client;
  private final String version;
  private final RunRef run;
  private @Nullable ConfigMap stored;

  LedgerStore(Cluster cluster, RunRef run) {
    client = cluster.client();
    version = cluster.version();
    this.run = run;
  }

  /** Absent until the run leaves the queue. */
  Optional<Ledger> read() {
    stored = client.configMaps().inNamespace(run.namespace()).withName(run.name(Role.LEDGER)).get();
    return Optional.ofNullable(stored).map(found -> Chunk.in(found).read(Ledger.class).getFirst());
  }

  /** Whether an operator of this version wrote the ledger that was read. */
  boolean isOfThisVersion() {
    return version.equals(requireNonNull(stored).getData().get(VERSION_KEY));
  }

  /** The chart's values from when the ledger was opened, which hold to the run's end. */
  Policy policy() {
    return Json.read(
        requireNonNull(requireNonNull(stored).getData().get(POLICY_KEY), POLICY_KEY), Policy.class);
  }

  void write(Ledger ledger, Policy policy) {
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
