package io.rdmabench.operator.metrics;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The operator's metrics, each with its labels and its help text. Dashboards and alerts rely on the
 * names and labels, so never change or remove one.
 */
public enum OperatorMetric {
  OPERATOR_IN_SYNC("1 while this operator leads, and has listed and is watching what it needs."),
  OPERATOR_BENCHMARKS("How many benchmarks are in each phase.", "phase"),
  OPERATOR_LONGEST_QUEUED_SECONDS("How long the oldest queued benchmark has waited."),
  OPERATOR_OMITTED_NODES("Nodes that lack series, since a scrape has a limit."),
  OPERATOR_RECONCILIATIONS_TOTAL(
      "Reconciliations of a resource, by whether they ended in an error.", "kind", "result"),

  SCHEDULE_READY("0 while a schedule's spec cannot be used, or its runs are refused.", "benchmark"),
  SCHEDULE_SUSPENDED("1 while a schedule is suspended.", "benchmark"),
  SCHEDULE_DUE_TIMESTAMP_SECONDS(
      "The first of a schedule's times since it last started a run. It lies in the past while"
          + " runs are held up or left out.",
      "benchmark"),
  SCHEDULE_LAST_PASSED_TIMESTAMP_SECONDS(
      "When a timed run of a schedule last passed.", "benchmark"),
  SCHEDULE_UNCHECKED_NODES(
      "Nodes that have joined or rebooted, and are still to be checked.", "benchmark"),

  BENCHMARK_PHASE("1 for the phase that a benchmark is in, and 0 for the others.", ofRun("phase")),
  BENCHMARK_COMPLETION_TIMESTAMP_SECONDS("When a benchmark reached its final phase.", ofRun()),
  FINDINGS("How many findings a benchmark has.", ofRun("severity", "reason")),
  TEST_BANDWIDTH_BYTES_PER_SECOND(
      "The lowest, median and highest pair's mean payload bandwidth.", ofRun("test", "statistic")),
  TEST_LATENCY_SECONDS(
      "The lowest, median and highest pair's median latency.", ofRun("test", "statistic")),
  TEST_BUS_BANDWIDTH_BYTES_PER_SECOND(
      "The lowest, median and highest bus bandwidth of an all-reduce's rings.",
      ofRun("test", "statistic")),
  TEST_TAIL_RATIO(
      "The lowest, median and highest pair's p99 latency under load, over its quiet one.",
      ofRun("test", "statistic")),
  STORAGE_BANDWIDTH_BYTES_PER_SECOND(
      "The lowest, median and highest node's bandwidth.", ofProfile()),
  STORAGE_OPERATIONS_PER_SECOND("The lowest, median and highest node's IOPS.", ofProfile()),
  STORAGE_LATENCY_SECONDS("The lowest, median and highest node's median latency.", ofProfile()),

  NODE_VERDICT("1 for a node's verdict: Passed, Failed or Unknown.", ofRun("node", "verdict")),
  NODE_VERDICT_TIMESTAMP_SECONDS(
      "When the run ended that gave a schedule's node its verdict.", ofRun("node")),
  NODE_SUSPECT(
      "1 until a node is cleared of a timed run's failure that blames no single node.",
      ofRun("node", "reason")),
  NODE_FAULT(
      "1 for each failure that names a node, or one of its ports, as the culprit.",
      ofRun("node", "rail", "device", "reason")),
  PORT_BANDWIDTH_BYTES_PER_SECOND(
      "A port's mean payload bandwidth with its best peer, in its worse direction. It is 0 if"
          + " the port's traffic failed.",
      ofPort()),
  PORT_LATENCY_SECONDS(
      "A port's median latency with its best peer, in its worse direction.", ofPort()),
  PORT_FAILED("1 for a port whose traffic failed in a test.", ofPort());

  private final String help;

  @SuppressWarnings("ImmutableEnumChecker")
  private final List<String> labels;

  OperatorMetric(String help, String... labels) {
    this.help = help;
    this.labels = List.of(labels);
  }

  /** The name in a scrape. As in Prometheus, only a counter's ends in _total. */
  public String metricName() {
    return "rdmabench_" + name().toLowerCase(Locale.ROOT);
  }

  public List<String> labels() {
    return labels;
  }

  String help() {
    return help;
  }

  private static String[] ofRun(String... labels) {
    return Stream.concat(Stream.of("benchmark", "trigger"), Stream.of(labels))
        .toArray(String[]::new);
  }

  private static String[] ofProfile() {
    return ofRun("test", "profile", "operation", "statistic");
  }

  private static String[] ofPort() {
    return ofRun("node", "rail", "test");
  }
}
