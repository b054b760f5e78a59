package io.rdmabench.operator.store;

import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.rdmabench.crds.RdmaBenchmarkSchedule;
import io.rdmabench.model.store.Chunk;
import io.rdmabench.model.store.Paged;
import io.rdmabench.model.store.RunRef;
import io.rdmabench.operator.kube.ApiCalls;
import java.util.Map;

/** The ConfigMaps that a schedule owns in one role. They are deleted with the schedule. */
record ScheduleConfigMaps(ChartNamespace namespace, OwnerReference schedule, String role) {
  /** By the suffix of each name. An earlier schedule of the same name has another prefix. */
  Map<String, ConfigMap> read() {
    var all = namespace.client().configMaps().inNamespace(namespace.name());
    return Paged.<ConfigMap>list(all.withLabels(labels())::list)
        .filter(stored -> stored.getMetadata().getName().startsWith(prefix()))
        .collect(toMap(this::suffixOf, stored -> stored));
  }

  void write(
      String suffix, Object document, Map<String, String> moreLabels, Map<String, String> data) {
    ConfigMap newer =
        Chunk.of(document)
            .toConfigMap(
                new ObjectMetaBuilder()
                    .withName(prefix() + suffix)
                    .withNamespace(namespace.name())
                    .addToLabels(labels())
                    .addToLabels(moreLabels)
                    .withOwnerReferences(schedule)
                    .build());
    newer.setData(data);
    namespace.client().resource(newer).patch(ApiCalls.APPLY);
  }

  void delete(String suffix) {
    var all = namespace.client().configMaps().inNamespace(namespace.name());
    all.withName(prefix() + suffix).delete();
  }

  private String suffixOf(ConfigMap stored) {
    return stored.getMetadata().getName().substring(prefix().length());
  }

  private Map<String, String> labels() {
    return Map.of(RunRef.ROLE_LABEL, role, RdmaBenchmarkSchedule.NAME_LABEL, schedule.getName());
  }

  private String prefix() {
    return "rdmabench-%s-%s".formatted(schedule.getUid(), role);
  }
}
