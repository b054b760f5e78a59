package io.rdmabench.cli.host;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The exporter's metrics, each with its help text and its labels after {@code node}. Dashboards
 * rely on the names and labels, so never change or remove one.
 */
public enum HostMetric {
  CENSUS_SUCCESS("1 if the kernel gave its list of RDMA resources."),
  RESOURCES("Resources in use on a device.", "device", "resource"),
  RESOURCES_LIMIT("How many of them the device can have.", "device", "resource"),
  QUEUE_PAIRS("Queue pairs by type and state.", "device", "type", "state"),
  OWNER_RESOURCES(
      "Resources by the name of the program or kernel module that holds them, and its pod.",
      "device",
      "resource",
      "owner",
      "owner_namespace",
      "owner_pod"),
  PORT_ACTIVE("1 if the port is active.", "device", "port"),
  PORT_BYTES_TOTAL("RDMA traffic through a port, headers included.", "device", "port", "direction"),
  PORT_PACKETS_TOTAL(
      "The same in packets, for a device that counts no bytes.", "device", "port", "direction"),
  PORT_EVENTS_TOTAL(
      "A port's counters of errors, loss and congestion, under the driver's names.",
      "device",
      "port",
      "counter",
      "kind"),
  PORT_COUNTER_UNKNOWN(
      "1 for a counter that is saturated or cannot be read.", "device", "port", "counter");

  private final String help;

  @SuppressWarnings("ImmutableEnumChecker")
  private final List<String> labels;

  HostMetric(String help, String... labels) {
    this.help = help;
    this.labels = Stream.concat(Stream.of("node"), Stream.of(labels)).toList();
  }

  /** The name in a scrape. As in Prometheus, only a counter's ends in _total. */
  public String metricName() {
    return "rdmabench_host_" + name().toLowerCase(Locale.ROOT);
  }

  public List<String> labels() {
    return labels;
  }

  String help() {
    return help;
  }
}
