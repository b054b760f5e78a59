package io.rdmabench.acceptance.outputs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.rdmabench.analysis.judge.Reports;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.analysis.storage.StorageMeasurements;
import io.rdmabench.analysis.storage.StorageSimulation;
import io.rdmabench.crds.units.Figures;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.results.PairResult;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.storage.StorageLayer;
import io.rdmabench.report.Format;
import io.rdmabench.report.findings.FollowUp;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A simulated run whose size, tests and faults all follow from a seed.
 *
 * @param report as it reads back from JSON
 */
record RandomRun(String spec, Plan plan, Verdict verdict, Report report) {
  private static final int RUNS = Integer.getInteger("rdmabench.seeds", 120);

  private static final List<String> TESTS =
      List.of(
          "messageSizes: [64Ki, 1Mi], queuePairs: [4]",
          "operation: Read, messageSizes: [1Mi], queuePairs: [1, 4]",
          "messageSizes: [1Mi], queuePairs: [4], expect: [{minBandwidth: 90%}]",
          "messageSizes: [1Mi], queuePairs: [4], bidirectional: true",
          "messageSizes: [1Mi], queuePairs: [4], pattern: {type: AllPairs}",
          "messageSizes: [1Mi], queuePairs: [4], pattern: {type: Loopback}",
          "messageSizes: [64Ki, 1Mi], queuePairs: [4], pattern: {type: Incast, senders: 2}",
          "measure: Latency, messageSizes: [2, 4Ki]",
          "measure: Latency, messageSizes: [2], expect: [{maxP99Latency: 6us}]");

  /** Gives the share of its speed that a flow keeps. */
  private interface FabricFault extends ToDoubleFunction<Simulation.Flow> {}

  static IntStream seeds() {
    return IntStream.range(0, RUNS);
  }

  /** The healthy run of a seed has the same hosts and tests, and no fault. */
  static RandomRun of(int seed, boolean healthy) throws IOException {
    var random = new SplittableRandom(seed);
    return seed % 5 == 0 ? storage(random, healthy) : verbs(random, healthy);
  }

  private static RandomRun verbs(SplittableRandom random, boolean healthy) throws IOException {
    int nodes = random.nextInt(3, 10);
    int rails = random.nextInt(1, 3);
    String spec =
        IntStream.range(0, random.nextInt(1, 4))
            .mapToObj(
                number ->
                    "{name: t%d, %s}".formatted(number, TESTS.get(random.nextInt(TESTS.size()))))
            .collect(joining(", ", "tests: [", "]"));
    List<FabricFault> faults =
        Stream.generate(() -> fault(random, nodes, rails))
            .limit(healthy ? 0 : random.nextInt(3))
            .toList();
    List<Host> hosts = MadeUp.cluster(nodes, rails);
    var simulation =
        new Simulation(spec, hosts)
            .over(
                flow ->
                    faults.stream()
                        .mapToDouble(fault -> fault.applyAsDouble(flow))
                        .reduce(
                            healthyGbps(flow) * random.nextDouble(0.97, 1.02), (a, b) -> a * b));
    if (!healthy && random.nextInt(5) == 0) {
      simulation.becomingBusy("n" + random.nextInt(nodes), random.nextInt(1, 3));
    }
    Verdict verdict = simulation.run();
    return of(spec, verdict, Reports.of(header(spec), verdict, simulation.outcomes, hosts));
  }

  private static double healthyGbps(Simulation.Flow flow) {
    return Simulation.HEALTHY_GBPS / flow.context().flowsAtServer();
  }

  private static FabricFault fault(SplittableRandom random, int nodes, int rails) {
    String node = "n" + random.nextInt(nodes);
    String port = node + "/mlx5_" + random.nextInt(rails);
    double share = random.nextDouble(0.2, 0.95);
    return switch (random.nextInt(9)) {
      case 0 -> flow -> flow.touches(node) ? share : 1;
      case 1 -> flow -> flow.from().label().equals(port) ? share : 1;
      case 2 -> flow -> flow.to().label().equals(port) ? 0 : 1;
      case 3 -> flow -> flow.touches(port) && !flow.context().retest() ? share : 1;
      case 4 -> flow -> flow.touches(port) && random.nextBoolean() ? share : 1;
      case 5 -> flow -> flow.touches(port) && random.nextInt(4) == 0 ? 0 : 1;
      case 6 ->
          flow -> flow.touches(port) && flow.workload().messageSizeBytes() < Sizes.MIB ? share : 1;
      case 7 -> flow -> flow.from().label().equals(port) ? 1.5 : 1;
      default -> _ -> share;
    };
  }

  private static RandomRun storage(SplittableRandom random, boolean healthy) throws IOException {
    List<Host> hosts = MadeUp.cluster(random.nextInt(2, 8), 1);
    String test =
        "name: home, nfs: {server: filer, path: /x}, profiles: [{depth: 8}]"
            + (random.nextBoolean() ? ", concurrency: AllAtOnce" : "")
            + (random.nextBoolean() ? ", expect: [{minBandwidth: 5Gb/s}]" : "");
    String slow = healthy ? "" : "n" + random.nextInt(hosts.size());
    double share = random.nextDouble(0.01, 0.5);
    boolean recovers = random.nextBoolean();
    var simulation = new StorageSimulation(test, hosts);
    simulation.share =
        step ->
            random.nextDouble(0.98, 1.02)
                * (step.node().equals(slow) && !(recovers && step.layer() == StorageLayer.Retest)
                    ? share
                    : 1);
    Verdict verdict = simulation.run();
    String spec = "storageTests: [{%s}]".formatted(test);
    return of(
        spec,
        verdict,
        Reports.of(header(spec), verdict, List.of(), hosts)
            .withStorage(StorageMeasurements.of(simulation.outcomes, hosts)));
  }

  private static RandomRun of(String spec, Verdict verdict, Report report) throws IOException {
    return new RandomRun(
        spec, MadeUp.plan(spec), verdict, Json.read(write(Format.JSON, report), Report.class));
  }

  private static Report.Benchmark header(String spec) {
    String file =
        "apiVersion: rdmabench.io/v1alpha1\nkind: RdmaBenchmark\nspec:\n" + spec.indent(2);
    return new Report.Benchmark(
        "random", null, null, null, ResourceFile.read(file.getBytes(UTF_8)).specOrEmpty(), null);
  }

  String in(Format format) throws IOException {
    return write(format, report);
  }

  /** The judge's own rows, which no output has handled. */
  Stream<PairResult> rows() {
    return verdict.results().series().stream().flatMap(series -> series.rows().stream());
  }

  Stream<PairResult> rows(String test) {
    return rows().filter(row -> row.workload().test().equals(test));
  }

  static String figure(PairResult row) {
    return row.hasValue() ? Figures.number(row.value()) : "";
  }

  static String percent(PairResult row) {
    return row.hasValue() && row.group() != null
        ? Math.round(100 * (row.value() / row.group().reference())) + "%"
        : "";
  }

  static String describe(PairResult row) {
    return "%s %s: %s %s %s, retest %s"
        .formatted(
            row.workload().label(),
            row.label(),
            figure(row),
            percent(row),
            row.grade(),
            row.sample().retest());
  }

  private static String write(Format format, Report report) throws IOException {
    var out = new StringWriter();
    format.write(report, FollowUp.NONE, out);
    return out.toString();
  }
}
