package io.rdmabench.operator.store;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.rdmabench.analysis.plan.Policy;
import io.rdmabench.analysis.run.RunStore;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Outcome;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.storage.StorageOutcome;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.model.store.RunRef.Role;
import io.rdmabench.model.store.StoredRun;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.operator.kube.ApiCalls;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a run's checkpoint in a ConfigMap, and reads its outcomes from the runners' ConfigMaps. A
 * write succeeds only over the version that was last read or written here, so an operator that has
 * been cut off cannot undo what its successor decided.
 */
public final class ConfigMapRunStore implements RunStore {
  private static final String POLICY_KEY = "policy.json";

  private final RunObjects objects;
  private final String operatorVersion;
  private @Nullable ConfigMap stored;
  private @Nullable RunCheckpoint checkpoint;
  private boolean stale;

  public ConfigMapRunStore(RunObjects objects, String operatorVersion) {
    this.objects = objects;
    this.operatorVersion = operatorVersion;
  }

  public String operatorVersion() {
    return operatorVersion;
  }

  public void read() {
    RunRef run = objects.run();
    var configMaps = objects.client().configMaps().inNamespace(run.namespace());
    stored = configMaps.withName(run.name(Role.CHECKPOINT)).get();
    checkpoint = stored == null ? null : Chunk.in(stored).read(RunCheckpoint.class).getFirst();
    stale = false;
  }

  /** Whether the last write failed. It may still have taken effect, so read before going on. */
  public boolean isStale() {
    return stale;
  }

  /** A run has no checkpoint until it leaves the queue. */
  public boolean exists() {
    return checkpoint != null;
  }

  /** Whether an operator of this version created the checkpoint. */
  public boolean isOfThisVersion() {
    return operatorVersion.equals(requireNonNull(stored).getData().get(StoredRun.VERSION_KEY));
  }

  /** The chart's values from when the checkpoint was created, which hold until the run ends. */
  public Policy policy() {
    return Json.read(
        requireNonNull(requireNonNull(stored).getData().get(POLICY_KEY), POLICY_KEY), Policy.class);
  }

  public void create(RunCheckpoint first, Policy policy) {
    write(first, Map.of(POLICY_KEY, Json.write(policy), StoredRun.VERSION_KEY, operatorVersion));
  }

  @Override
  public RunCheckpoint checkpoint() {
    return requireNonNull(checkpoint);
  }

  @Override
  public void save(RunCheckpoint newer) {
    write(newer, requireNonNull(stored).getData());
  }

  @Override
  public Stream<Outcome> outcomes() {
    return objects.stored().outcomes();
  }

  @Override
  public Stream<StorageOutcome> storageOutcomes() {
    return objects.stored().storageOutcomes();
  }

  @Override
  public Stream<SubnetSurvey> surveys() {
    return objects.stored().surveys();
  }

  private void write(RunCheckpoint newer, Map<String, String> data) {
    RunRef run = objects.run();
    ConfigMap configMap =
        Chunk.of(newer).toConfigMap(run.metadata(Role.CHECKPOINT, run.name(Role.CHECKPOINT)));
    configMap.setData(data);
    stale = true;
    if (stored == null) {
      stored = objects.client().resource(configMap).create();
    } else {
      configMap.getMetadata().setResourceVersion(stored.getMetadata().getResourceVersion());
      stored = objects.client().resource(configMap).patch(ApiCalls.APPLY);
    }
    stale = false;
    checkpoint = newer;
  }
}
