package io.rdmabench.cli.host;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingDouble;

import io.prometheus.client.Collector;
import io.prometheus.client.CounterMetricFamily;
import io.prometheus.client.GaugeMetricFamily;
import io.rdmabench.model.host.Counter;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.runner.MeasurementException;
import io.rdmabench.runner.host.port.PortSnapshots;
import io.rdmabench.runner.host.system.SystemFiles;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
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

  public HostMetrics(SystemFiles files, String node, Supplier<List<ResourceUsage>> usage) {
    this.files = files;
    this.node = node;
    this.usage = usage;
  }

  /** Serves one scrape at a time, since each queries the cards' firmware. */
  @Override
  public synchronized List<MetricFamilySamples> collect() {
    var readable =
        new GaugeMetricFamily(
            "rdmabench_host_census_success",
            "1 if the kernel gave its list of RDMA resources.",
            List.of("node"));
    List<ResourceUsage> devices = List.of();
    try {
      devices = usage.get();
      readable.addMetric(List.of(node), 1);
    } catch (MeasurementException noNetlink) {
      readable.addMetric(List.of(node), 0);
    }
    return Stream.of(List.<MetricFamilySamples>of(readable), resources(devices), ports())
        .flatMap(List::stream)
        .toList();
  }

  private List<MetricFamilySamples> resources(List<ResourceUsage> devices) {
    var inUse = gauge("resources", "Resources in use on a device.", "resource");
    var limits = gauge("resources_limit", "How many of them the device can have.", "resource");
    var queuePairs = gauge("queue_pairs", "Queue pairs by type and state.", "type", "state");
    var owned =
        gauge(
            "owner_resources",
            "Resources by the name of the program or kernel module that holds them, and its pod.",
            "resource",
            "owner",
            "owner_namespace",
            "owner_pod");
    for (ResourceUsage device : devices) {
      for (ResourceUsage.Kind kind : ResourceUsage.Kind.values()) {
        List<String> labels = List.of(node, device.device(), kind.name().toLowerCase(Locale.ROOT));
        inUse.addMetric(labels, (double) device.inUse().count(kind));
        Optional.ofNullable(device.limits())
            .ifPresent(limit -> limits.addMetric(labels, (double) limit.count(kind)));
        // Owners are grouped by name and not by PID, so that the ranks of a job make one series.
        requireNonNullElse(device.owners(), List.<ResourceUsage.Owner>of()).stream()
            .collect(
                groupingBy(
                    HostMetrics::labelsOf,
                    summingDouble(owner -> (double) owner.holds().count(kind))))
            .forEach(
                (owner, count) ->
                    owned.addMetric(
                        Stream.concat(labels.stream(), owner.stream()).toList(), count));
      }
      requireNonNullElse(device.queuePairs(), List.<ResourceUsage.QueuePairs>of())
          .forEach(
              group ->
                  queuePairs.addMetric(
                      List.of(node, device.device(), group.type(), group.state()),
                      (double) group.count()));
    }
    return List.of(inUse, limits, queuePairs, owned);
  }

  private List<MetricFamilySamples> ports() {
    var active = gauge("port_active", "1 if the port is active.", "port");
    var bytes =
        counter(
            "port_bytes_total",
            "RDMA traffic through a port, headers included.",
            "port",
            "direction");
    var packets =
        counter(
            "port_packets_total",
            "The same in packets, for a device that counts no bytes.",
            "port",
            "direction");
    var events =
        counter(
            "port_events_total",
            "A port's counters of errors, loss and congestion, under the driver's names.",
            "port",
            "counter",
            "kind");
    var unknown =
        gauge(
            "port_counter_unknown",
            "1 for a counter that is saturated or cannot be read.",
            "port",
            "counter");
    for (PortSnapshots.PortSnapshot port : PortSnapshots.read(files)) {
      Function<List<String>, List<String>> with =
          more ->
              Stream.concat(
                      Stream.of(node, port.device(), String.valueOf(port.port())), more.stream())
                  .toList();
      if (port.state() != Port.State.Unknown) {
        active.addMetric(with.apply(List.of()), port.state() == Port.State.Active ? 1 : 0);
      }
      Counters counters = port.counters();
      if (counters != null) {
        add(bytes, counters.bytes(), with);
        add(packets, counters.packets(), with);
        counters
            .unknown()
            .keySet()
            .forEach(name -> unknown.addMetric(with.apply(List.of(name)), 1));
        counters
            .events()
            .forEach(
                (name, count) ->
                    events.addMetric(
                        with.apply(List.of(name, Counter.named(name).orElseThrow().kind().name())),
                        (double) count));
      }
    }
    return List.of(active, bytes, packets, events, unknown);
  }

  private static void add(
      CounterMetricFamily family,
      Counters.@Nullable Traffic traffic,
      Function<List<String>, List<String>> with) {
    if (traffic != null) {
      family.addMetric(with.apply(List.of("sent")), (double) traffic.sent());
      family.addMetric(with.apply(List.of("received")), (double) traffic.received());
    }
  }

  private static List<String> labelsOf(ResourceUsage.Owner owner) {
    ResourceUsage.Pod pod = owner.pod();
    return List.of(
        owner.kernel() ? owner.label() : requireNonNullElse(owner.name(), ""),
        pod == null ? "" : requireNonNullElse(pod.namespace(), ""),
        pod == null ? "" : requireNonNullElse(pod.name(), pod.uid()));
  }

  private static GaugeMetricFamily gauge(String name, String help, String... labels) {
    return new GaugeMetricFamily("rdmabench_host_" + name, help, onDevice(labels));
  }

  private static CounterMetricFamily counter(String name, String help, String... labels) {
    return new CounterMetricFamily("rdmabench_host_" + name, help, onDevice(labels));
  }

  private static List<String> onDevice(String... labels) {
    return Stream.concat(Stream.of("node", "device"), Stream.of(labels)).toList();
  }
}
