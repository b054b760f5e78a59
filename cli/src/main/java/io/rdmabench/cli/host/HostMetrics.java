package io.rdmabench.cli.host;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;

import io.prometheus.client.Collector;
import io.prometheus.client.Collector.MetricFamilySamples.Sample;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.host.port.PortSnapshots;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A host's RDMA resource usage and port counters, read at each scrape. An unknown value has no
 * series, so that it cannot pass for zero.
 */
public final class HostMetrics extends Collector {
  private final SystemFiles files;
  private final String node;
  private final Supplier<List<ResourceUsage>> usage;
  private final Map<HostMetric, List<Sample>> samples = new EnumMap<>(HostMetric.class);

  public HostMetrics(SystemFiles files, String node, Supplier<List<ResourceUsage>> usage) {
    this.files = files;
    this.node = node;
    this.usage = usage;
  }

  /** Serves one scrape at a time, since each queries the cards' firmware. */
  @Override
  public synchronized List<MetricFamilySamples> collect() {
    samples.clear();
    try {
      usage.get().forEach(this::addUsage);
      add(HostMetric.CENSUS_SUCCESS, 1);
    } catch (MeasurementException noNetlink) {
      add(HostMetric.CENSUS_SUCCESS, 0);
    }
    PortSnapshots.read(files).forEach(this::addPort);
    var families = new ArrayList<MetricFamilySamples>();
    for (HostMetric metric : HostMetric.values()) {
      Type type = metric.metricName().endsWith("_total") ? Type.COUNTER : Type.GAUGE;
      families.add(
          new MetricFamilySamples(
              metric.metricName(), type, metric.help(), samples.getOrDefault(metric, List.of())));
    }
    return families;
  }

  private void addUsage(ResourceUsage used) {
    String device = used.device();
    for (ResourceUsage.Kind kind : ResourceUsage.Kind.values()) {
      String resource = kind.name().toLowerCase(Locale.ROOT);
      add(HostMetric.RESOURCES, used.inUse().count(kind), device, resource);
      if (used.limits() != null) {
        add(HostMetric.RESOURCES_LIMIT, used.limits().count(kind), device, resource);
      }
      // Owners are grouped by name and not by PID, so that the ranks of a job make one series.
      requireNonNullElse(used.owners(), List.<ResourceUsage.Owner>of()).stream()
          .collect(groupingBy(OwnerLabels::of, summingLong(owner -> owner.holds().count(kind))))
          .forEach(
              (owner, count) ->
                  add(
                      HostMetric.OWNER_RESOURCES,
                      count,
                      device,
                      resource,
                      owner.name(),
                      owner.namespace(),
                      owner.pod()));
    }
    for (var group : requireNonNullElse(used.queuePairs(), List.<ResourceUsage.QueuePairs>of())) {
      add(HostMetric.QUEUE_PAIRS, group.count(), device, group.type(), group.state());
    }
  }

  private void addPort(PortSnapshots.PortSnapshot snapshot) {
    String device = snapshot.device();
    String port = String.valueOf(snapshot.port());
    if (snapshot.state() != Port.State.Unknown) {
      add(HostMetric.PORT_ACTIVE, snapshot.state() == Port.State.Active ? 1 : 0, device, port);
    }
    Counters counters = snapshot.counters();
    if (counters == null) {
      return;
    }
    addTraffic(HostMetric.PORT_BYTES_TOTAL, counters.bytes(), device, port);
    addTraffic(HostMetric.PORT_PACKETS_TOTAL, counters.packets(), device, port);
    for (String name : counters.unknown().keySet()) {
      add(HostMetric.PORT_COUNTER_UNKNOWN, 1, device, port, name);
    }
    for (var event : counters.events().entrySet()) {
      String kind = Counter.named(event.getKey()).orElseThrow().kind().name();
      add(HostMetric.PORT_EVENTS_TOTAL, event.getValue(), device, port, event.getKey(), kind);
    }
  }

  private void addTraffic(
      HostMetric metric, Counters.@Nullable Traffic traffic, String device, String port) {
    if (traffic != null) {
      add(metric, traffic.sent(), device, port, "sent");
      add(metric, traffic.received(), device, port, "received");
    }
  }

  private void add(HostMetric metric, long value, String... labels) {
    List<String> values = Stream.concat(Stream.of(node), Stream.of(labels)).toList();
    samples
        .computeIfAbsent(metric, _ -> new ArrayList<>())
        .add(new Sample(metric.metricName(), metric.labels(), values, (double) value));
  }

  private record OwnerLabels(String name, String namespace, String pod) {
    static OwnerLabels of(ResourceUsage.Owner owner) {
      String name = owner.kernel() ? owner.label() : requireNonNullElse(owner.name(), "");
      ResourceUsage.Pod pod = owner.pod();
      return pod == null
          ? new OwnerLabels(name, "", "")
          : new OwnerLabels(
              name,
              requireNonNullElse(pod.namespace(), ""),
              requireNonNullElse(pod.name(), pod.uid()));
    }
  }
}
