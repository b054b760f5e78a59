package io.rdmabench.operator.metrics;

import io.prometheus.client.GaugeMetricFamily;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects the gauges of one scrape. */
final class Gauges {
  static final double BYTES_PER_GIGABIT = 1e9 / 8;
  static final double SECONDS_PER_MICRO = 1e-6;

  private final Map<OperatorMetric, GaugeMetricFamily> families;
  private final List<String> firstLabels;

  Gauges() {
    this(new LinkedHashMap<>(), List.of());
  }

  private Gauges(Map<OperatorMetric, GaugeMetricFamily> families, List<String> firstLabels) {
    this.families = families;
    this.firstLabels = firstLabels;
  }

  /** A view that puts these label values first in each series that it sets. */
  Gauges with(String... labels) {
    return new Gauges(families, concat(firstLabels, labels));
  }

  /** A value that was not measured has no series. */
  void set(OperatorMetric gauge, @Nullable Number value, String... labels) {
    if (value != null) {
      families
          .computeIfAbsent(
              gauge, _ -> new GaugeMetricFamily(gauge.metricName(), gauge.help(), gauge.labels()))
          .addMetric(concat(firstLabels, labels), value.doubleValue());
    }
  }

  void setScaled(OperatorMetric gauge, @Nullable Double value, double toBaseUnit) {
    set(gauge, value == null ? null : value * toBaseUnit);
  }

  void setTime(OperatorMetric gauge, @Nullable String timestamp) {
    set(gauge, timestamp == null ? null : Instant.parse(timestamp).getEpochSecond());
  }

  int seriesCount() {
    return families.values().stream().mapToInt(family -> family.samples.size()).sum();
  }

  Collection<GaugeMetricFamily> families() {
    return families.values();
  }

  private static List<String> concat(List<String> first, String... more) {
    return Stream.concat(first.stream(), Stream.of(more)).toList();
  }
}
