package io.rdmabench.analysis.compare;

import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.WorkloadId;
import io.rdmabench.model.storage.StorageMeasurement;
import io.rdmabench.model.workload.Settings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The settings that workloads of two runs must share to be compared, by field name. The test's name
 * and length may differ. So may the MTU, since one that has shrunk is a cause to be shown.
 */
record WorkloadKey(Map<String, String> settings) {
  private static final List<String> IGNORED =
      List.of("durationMillis", "iterations", "verify", "connection");

  static WorkloadKey of(WorkloadId workload, Settings inForce, PatternSpec pattern) {
    Map<String, String> settings = fieldsOf(inForce);
    IGNORED.forEach(settings::remove);
    settings.put("messageSizeBytes", String.valueOf(workload.messageSizeBytes()));
    settings.put("queuePairs", String.valueOf(workload.queuePairs()));
    settings.put(
        "pattern",
        switch (pattern.type()) {
          case Ring, Pairs, AllPairs -> "in pairs";
          case Incast, AllToAll, AllReduce, Loopback -> pattern.type().name();
        });
    settings.put("scope", pattern.scopeOrAny().name());
    settings.put("maxConcurrentPairs", Objects.toString(pattern.maxConcurrentPairs(), "unset"));
    if (pattern.groupSize() != null) {
      settings.put("groupSize", pattern.groupSize().toString());
    }
    settings.put("crossRail", String.valueOf(pattern.crossesRails()));
    return new WorkloadKey(settings);
  }

  /** A claim may have a new name in each run, so the test's name stands for its target. */
  static WorkloadKey of(StorageMeasurement measured) {
    Map<String, String> settings = fieldsOf(measured.profile());
    settings.put("test", measured.test());
    settings.put("target", measured.target().kind().name());
    settings.put("clientsAtOnce", String.valueOf(measured.clientsAtOnce()));
    return new WorkloadKey(settings);
  }

  /** Such as {@code txDepth 128 → 64}. */
  List<String> changesTo(WorkloadKey later) {
    var fields = new TreeSet<>(settings.keySet());
    fields.addAll(later.settings.keySet());
    return fields.stream()
        .filter(field -> !get(field).equals(later.get(field)))
        .map(field -> "%s %s → %s".formatted(field, get(field), later.get(field)))
        .toList();
  }

  private String get(String field) {
    return settings.getOrDefault(field, "unset");
  }

  private static Map<String, String> fieldsOf(Record settings) {
    var fields = new TreeMap<String, String>();
    Json.MAPPER
        .valueToTree(settings)
        .forEachEntry(
            (field, value) ->
                fields.put(field, value.isTextual() ? value.asText() : value.toString()));
    return fields;
  }
}
