package io.rdmabench.operator.metrics;

import io.prometheus.client.Collector.MetricFamilySamples.Sample;
import io.rdmabench.operator.ManualOperator;
import io.rdmabench.operator.kube.ReconcileCounter;
import java.util.List;
import java.util.stream.Stream;

/** One scrape of an operator. Names lack their common prefix. */
public record Scraped(List<Sample> samples) {
  public static Scraped from(ManualOperator operator) {
    return new Scraped(
        new MetricsCollector(
                operator.sync,
                operator.benchmarks,
                operator.schedules,
                operator.summaries,
                new ReconcileCounter(),
                operator.clock,
                operator.scheduleControllers)
            .collect().stream().flatMap(family -> family.samples.stream()).toList());
  }

  /** For each series that is not 0, the values of these labels, joined by spaces. */
  public List<String> series(String metric, String... labels) {
    return samples.stream()
        .filter(sample -> sample.name.equals("rdmabench_" + metric) && sample.value != 0)
        .map(
            sample ->
                String.join(
                    " ",
                    Stream.of(labels)
                        .map(label -> sample.labelValues.get(sample.labelNames.indexOf(label)))
                        .toList()))
        .toList();
  }

  /** All that is said of one node. */
  public List<Sample> about(String node) {
    return samples.stream().filter(sample -> sample.labelValues.contains(node)).toList();
  }
}
