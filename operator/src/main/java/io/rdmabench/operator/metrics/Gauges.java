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

  private final Map<Gauge, GaugeMetricFamily> families;
  private final List<String> firstLabels;

  /** A gauge's name after the common prefix, its help text, and the names of its labels. */
  record Gauge(String name, String help, List<String> labels) {
    static Gauge of(String name, String help, String... labels) {
      return new Gauge(name, help, List.of(labels));
    }

    /** A gauge of results, whose labels start with benchmark and trigger. */
    static Gauge ofRun(String name, String help, String... labels) {
      return new Gauge(name, help, concat(List.of("benchmark", "trigger"), labels));
    }
  }

  Gauges() {
    this(new LinkedHashMap<>(), List.of());
  }

  private Gauges(Map<Gauge, GaugeMetricFamily> families, List<String> firstLabels) {
    this.families = families;
    this.firstLabels = firstLabels;
  }

  /** A view that puts these label values first in each series that it sets. */
  Gauges with(String... labels) {
    return new Gauges(families, concat(firstLabels, labels));
  }

  /** A value that was not measured has no series. */
  void set(Gauge gauge, @Nullable Number value, String... labels) {
    if (value != null) {
      families
          .computeIfAbsent(
              gauge,
              _ -> new GaugeMetricFamily("rdmabench_" + gauge.name(), gauge.help(), gauge.labels()))
          .addMetric(concat(firstLabels, labels), value.doubleValue());
    }
  }

  void setScaled(Gauge gauge, @Nullable Double value, double toBaseUnit, String... labels) {
    set(gauge, value == null ? null : value * toBaseUnit, labels);
  }

  void setTime(Gauge gauge, @Nullable String timestamp) {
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
