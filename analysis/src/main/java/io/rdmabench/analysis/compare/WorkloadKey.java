package io.rdmabench.analysis.compare;

import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.model.comparison.ComparedMetric;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Measurement;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What two measurements must share to be compared. Their tests' names and lengths may differ. So
 * may their MTUs, since one that has shrunk is a cause to be shown.
 *
 * @param settings by the name of each field
 */
record WorkloadKey(
    long messageSizeBytes, int queuePairs, Measure measure, Map<String, String> settings) {
  private static final List<String> WITHOUT_BEARING =
      List.of("durationMillis", "iterations", "verify", "connection");

  static WorkloadKey of(Measurement measured, PatternSpec pattern) {
    var settings = new TreeMap<String, String>();
    Json.MAPPER
        .valueToTree(measured.settings())
        .forEachEntry(
            (field, value) ->
                settings.put(field, value.isTextual() ? value.asText() : value.toString()));
    WITHOUT_BEARING.forEach(settings::remove);
    settings.put(
        "pattern",
        switch (pattern.type()) {
          case Ring, Pairs, AllPairs -> "in pairs";
          case Incast, Loopback -> pattern.type().name();
        });
    settings.put("scope", pattern.scopeOrAny().name());
    Optional.ofNullable(pattern.maxConcurrentPairs())
        .ifPresent(most -> settings.put("maxConcurrentPairs", most.toString()));
    settings.put("crossRail", String.valueOf(pattern.crossesRails()));
    return new WorkloadKey(
        measured.messageSizeBytes(),
        measured.queuePairs(),
        measured.settings().measure(),
        settings);
  }

  ComparedMetric metric() {
    return measure == Measure.Latency
        ? ComparedMetric.P50LatencyMicros
        : ComparedMetric.BandwidthGbps;
  }

  /** Such as {@code txDepth 128 → 64}. */
  List<String> changesTo(WorkloadKey later) {
    return Stream.concat(settings.keySet().stream(), later.settings.keySet().stream())
        .distinct()
        .filter(field -> !Objects.equals(settings.get(field), later.settings.get(field)))
        .map(
            field ->
                "%s %s → %s"
                    .formatted(
                        field,
                        settings.getOrDefault(field, "unset"),
                        later.settings.getOrDefault(field, "unset")))
        .toList();
  }
}
