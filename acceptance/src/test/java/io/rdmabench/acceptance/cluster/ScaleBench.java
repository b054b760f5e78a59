package io.rdmabench.acceptance.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.rounds.RunSizeLimit;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.status.BenchmarkStatus;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.store.Chunk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What large fabrics cost the operator and the API server. docs/reference/scale.md has the method.
 */
@Tag("bench")
class ScaleBench {
  private static final int PORTS = 8;
  private static final double MAX_SECONDS = 120;
  private static final long MAX_MEMORY_BYTES = 512 * Sizes.MIB;
  private static final long MAX_STATUS_BYTES = 256 * Sizes.KIB;

  private static final int SCRAPES = 20;

  /** Prometheus's default. */
  private static final double SCRAPE_TIMEOUT_SECONDS = 10;

  private final Targets targets = new Targets();
  private final List<Machine> joined = new ArrayList<>();

  private record Cost(
      int nodes,
      double seconds,
      double cpuSeconds,
      long operatorRequests,
      long runnerRequests,
      long statusBytes,
      double bytesPerMeasurement) {
    static final String HEADING =
        "nodes  seconds  operator CPU s  operator requests  runner requests  status KiB  B a"
            + " measurement";

    String row() {
      return "%5d %8.1f %15.1f %18d %16d %11.1f %16.0f"
          .formatted(
              nodes,
              seconds,
              cpuSeconds,
              operatorRequests,
              runnerRequests,
              statusBytes / 1024.0,
              bytesPerMeasurement);
    }

    long requests() {
      return operatorRequests + runnerRequests;
    }
  }

  @Test
  void fromApplyToVerdict(@TempDir Path folder) throws IOException {
    try (var cluster = new SimulatedCluster(folder)) {
      // A cold JVM would make the small run look dear, and so flatter the growth.
      run(cluster, "warm-up", 100);
      System.out.println(Cost.HEADING);
      var costs = new ArrayList<Cost>();
      for (int nodes : List.of(100, 1000, 1024)) {
        costs.add(run(cluster, "nodes-" + nodes, nodes));
        System.out.println(costs.getLast().row());
      }
      keepWatch(cluster);
      Cost small = costs.get(0);
      Cost large = costs.get(1);
      Cost largest = costs.get(2);
      targets.under("1,024 nodes, seconds from apply to verdict", largest.seconds(), MAX_SECONDS);
      targets.under("1,024 nodes, the operator's CPU seconds", largest.cpuSeconds(), MAX_SECONDS);
      targets.under(
          "1,024 nodes, KiB of status", largest.statusBytes() / 1024.0, MAX_STATUS_BYTES / 1024.0);
      targets.under(
          "1,024 nodes, bytes stored for a measurement",
          largest.bytesPerMeasurement(),
          RunSizeLimit.BYTES_PER_MEASUREMENT);
      targets.under(
          "the operator's peak resident MiB",
          (double) cluster.operator().peakResidentBytes() / Sizes.MIB,
          (double) MAX_MEMORY_BYTES / Sizes.MIB);
      targets.under(
          "100 to 1,000 nodes, growth of the time",
          large.seconds() / small.seconds(),
          Targets.MAX_GROWTH);
      targets.under(
          "100 to 1,000 nodes, growth of the operator's CPU",
          large.cpuSeconds() / small.cpuSeconds(),
          Targets.MAX_GROWTH);
      targets.under(
          "100 to 1,000 nodes, growth of the API requests",
          (double) large.requests() / small.requests(),
          Targets.MAX_GROWTH);
    }
    targets.assertMet();
  }

  /** The simulated runners share one heap, and 6 GiB do not hold those of 1,024 nodes. */
  @Test
  void anAllToAll(@TempDir Path folder) throws IOException {
    try (var cluster = new SimulatedCluster(folder)) {
      Cost cost =
          run(
              cluster,
              "all-to-all",
              256,
              "pattern: {type: AllToAll}",
              PatternSpec.DEFAULT_ALL_TO_ALL_NODES - 1);
      System.out.println(Cost.HEADING);
      System.out.println(cost.row());
      targets.under(
          "an all-to-all, the operator's peak resident MiB",
          (double) cluster.operator().peakResidentBytes() / Sizes.MIB,
          (double) MAX_MEMORY_BYTES / Sizes.MIB);
    }
    targets.assertMet();
  }

  private Cost run(SimulatedCluster cluster, String name, int nodes) {
    return run(cluster, name, nodes, "{}", 2);
  }

  /** A benchmark on all nodes. One port is slow, so that the run has a retest. */
  private Cost run(SimulatedCluster cluster, String name, int nodes, String spec, int peers) {
    List<Machine> more =
        IntStream.range(joined.size(), nodes)
            .mapToObj(
                number ->
                    new Machine("gpu-%04d.hall-b.cluster.example.com".formatted(number), PORTS))
            .toList();
    if (joined.isEmpty()) {
      more.get(17).slowDevices.put("mlx5_3", 0.48);
    }
    cluster.join(more);
    joined.addAll(more);
    MadeUpSubnets.connect(joined, PORTS);

    int earlierRequests = cluster.controlPlane().requests().size();
    Duration earlierCpu = cluster.operator().cpuTime();
    Instant applied = Instant.now();
    Submission run = cluster.submit(name, spec);
    cluster.kubectl("wait", "--for=condition=Complete", "--timeout=10m", "rdmabenchmark/" + name);
    Duration time = Duration.between(applied, Instant.now());
    Duration cpu = cluster.operator().cpuTime().minus(earlierCpu);
    Map<String, Long> requests =
        cluster.controlPlane().requests().stream()
            .skip(earlierRequests)
            .collect(groupingBy(ControlPlane.Request::account, counting()));

    BenchmarkStatus status = run.reaches(Phase.Failed);
    assertThat(status.summary().suspects())
        .as(status.message())
        .isEqualTo("gpu-0017.hall-b.cluster.example.com/mlx5_3");
    assertThat(status.tests())
        .extracting(TestSummary::measurements)
        .containsOnly((long) peers * nodes * PORTS);
    long storedBytes =
        run.storedResults().stream()
            .mapToLong(
                stored -> Base64.getDecoder().decode(stored.getBinaryData().get(Chunk.KEY)).length)
            .sum();
    Eventually.holds(() -> assertThat(run.hasPods()).isFalse());
    return new Cost(
        nodes,
        time.toMillis() / 1e3,
        cpu.toMillis() / 1e3,
        requests.get("rdmabench-operator"),
        requests.get("rdmabench-runner"),
        Json.write(status).getBytes(UTF_8).length,
        (double) storedBytes / run.measurements().size());
  }

  /**
   * All that lasts beside a run: a schedule that watches every node, a baseline, and scrapes of as
   * many series as are ever served.
   */
  private void keepWatch(SimulatedCluster cluster) {
    new Recurring(cluster, "watch", "onNodeChange: {}, template: {}").says("No node is waiting");
    Submission again = cluster.submit("again", "baseline: {name: nodes-1024}");
    cluster.kubectl("wait", "--for=condition=Complete", "--timeout=10m", "rdmabenchmark/again");
    assertThat(again.status().findings())
        .extracting(Finding::reason)
        .contains("SlowPort")
        .noneMatch(reason -> reason.contains("Baseline"));
    Eventually.holds(() -> assertThat(again.hasPods()).isFalse());
    Duration slowest = Duration.ZERO;
    String scraped = "";
    for (int i = 0; i < SCRAPES; i++) {
      Instant asked = Instant.now();
      scraped = cluster.operator().get("/metrics");
      slowest = Collections.max(List.of(slowest, Duration.between(asked, Instant.now())));
    }
    assertThat(
            scraped
                .lines()
                .filter(line -> line.startsWith("rdmabench_port_") && line.contains("\"again\"")))
        .as("3 tests")
        .hasSize(3 * 1024 * PORTS);
    assertThat(scraped)
        .as("the older runs are beyond the limit")
        .doesNotContain("rdmabench_operator_omitted_nodes 0.0");
    System.out.printf(
        "a scrape has %d series in %s%n",
        scraped.lines().filter(line -> !line.startsWith("#")).count(),
        Figures.number(scraped.length() / 1e6) + " MB");
    targets.under(
        "seconds for the slowest scrape", slowest.toMillis() / 1e3, SCRAPE_TIMEOUT_SECONDS);
  }
}
