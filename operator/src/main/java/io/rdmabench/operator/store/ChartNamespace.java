package io.rdmabench.operator.store;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.rdmabench.crds.RdmaBenchmark;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.operator.config.OperatorConfig;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;

/** The chart's namespace, which holds all that the operator and the runners store. */
@Singleton
public record ChartNamespace(KubernetesClient client, String name) {
  @Inject
  public ChartNamespace(KubernetesClient client, OperatorConfig config) {
    this(client, config.namespace());
  }

  public RunObjects objectsOf(RdmaBenchmark benchmark) {
    ObjectMeta metadata = benchmark.getMetadata();
    return new RunObjects(client, new RunRef(metadata.getName(), metadata.getUid(), name));
  }
}
