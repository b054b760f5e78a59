package io.rdmabench.analysis;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmabench.analysis.judge.Reports;
import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.spec.Measure;
import io.rdmabench.crds.spec.PatternSpec;
import io.rdmabench.crds.spec.StorageTestSpec;
import io.rdmabench.crds.spec.TargetSpec;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.crds.units.Sizes;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.StorageTransport;
import io.rdmabench.model.input.ResourceFile;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.storage.AttachedTarget;
import io.rdmabench.model.storage.FioProfile;
import io.rdmabench.model.storage.FioResult;
import io.rdmabench.model.storage.RdmaProof;
import io.rdmabench.model.storage.StorageMeasurement;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reports of made-up fabrics, from the real planner and judge. No figure in them is a card's. */
public final class SampleReports {
  /** Markup, a formula, a terminal's escape, a reversal of the text and half a character. */
  public static final String AWKWARD =
      "=</script><img src=x>\"',&{{a}}]]>\u001b[2J\u0000\u202e\ud800";

  /** As it must come out. */
  public static final String AWKWARD_AS_TEXT =
      "=</script><img src=x>\"',&{{a}}]]>\\x1b[2J\\x00\\u{202e}\\u{d800}";

  private SampleReports() {}

  /** Two hosts, with a sweep of sizes and with expectations that are met. */
  public static Report sweep() {
    return of(
        """
        tests:
          - name: write-bw
            operation: Write
            measure: Bandwidth
            sweep: {from: 2, to: 8Mi}
            queuePairs: [1, 8]
            expect: [{messageSize: 4Mi, queuePairs: 8, minBandwidth: 90%}]
          - name: write-lat
            operation: Write
            measure: Latency
            sweep: {from: 2, to: 64Ki}
            expect: [{messageSize: 2, maxP50Latency: 2.5us, maxP99Latency: 5us}]
        """,
        hosts(2, 1),
        scattered(
            flow -> {
              double bytes = flow.workload().messageSizeBytes();
              return flow.workload().settings().measure() == Measure.Latency
                  ? 1 / (1 + bytes / 16_384)
                  : bytes / (bytes + 8192.0 / flow.workload().queuePairs());
            }));
  }

  /**
   * The default tests, in which gpu-17 sends at half speed on rail3 and gpu-40 is cut off on rail5.
   */
  public static Report failure(int nodes, PatternSpec.Type pattern) {
    var hosts = new ArrayList<>(hosts(nodes, 8));
    MadeUp.PortDraft[] cards = MadeUp.cards(8);
    cards[3].trainedLanes = 8;
    hosts.set(16, MadeUp.host("gpu-17", cards));
    return of(
        "pattern: {type: " + pattern + "}",
        hosts,
        scattered(
            flow ->
                flow.touches("gpu-40/mlx5_5")
                    ? 0
                    : flow.from().label().equals("gpu-17/mlx5_3") ? 0.48 : 1));
  }

  /** Five nodes with long names, whose second rail is in slower slots. */
  public static Report ofEveryKind() {
    List<Host> hosts =
        IntStream.rangeClosed(1, 5)
            .mapToObj(
                number ->
                    MadeUp.host(
                        "pool-h100-spot-%d.compute.example.com".formatted(number),
                        MadeUp.infiniBand(0),
                        MadeUp.infiniBand(1).with(port -> port.gigatransfers = 16)))
            .toList();
    return of(
        """
        tests:
          - {name: both-ways, operation: Write, measure: Bandwidth, bidirectional: true, messageSizes: [3000, 1Mi], queuePairs: [1, 2, 4]}
          - {name: incast, operation: Write, measure: Bandwidth, messageSizes: [1Mi], queuePairs: [4], pattern: {type: Incast}}
          - {name: loop, operation: Read, measure: Latency, queuePairs: [1], pattern: {type: Loopback}, expect: [{maxP99Latency: 5us}]}
          - {name: across, operation: Send, measure: Bandwidth, pattern: {type: AllPairs, crossRail: true}}
        """,
        hosts,
        scattered(
            flow ->
                (flow.from().rail().equals("rail0") && flow.to().rail().equals("rail0") ? 1 : 0.58)
                    / flow.context().flowsAtServer()));
  }

  /** Eight nodes on one rail, of which gpu-1 has a card in a slower slot and gpu-5 is slow. */
  public static Report mixedSlots() {
    var hosts = new ArrayList<>(hosts(8, 1));
    hosts.set(0, MadeUp.host("gpu-1", MadeUp.infiniBand(0).with(port -> port.gigatransfers = 16)));
    return of(
        "{}",
        hosts,
        scattered(flow -> flow.touches("gpu-5") ? 0.3 : flow.touches("gpu-1") ? 0.58 : 1));
  }

  public static Report healthy(String spec, int nodes) {
    return of(spec, nodes, _ -> 1);
  }

  /** Data on its way from a client. */
  public record Flow(String client, long bytes, boolean retest) {}

  /** On one rail, where each flow gets this share of a healthy one's bandwidth. */
  public static Report of(String spec, int nodes, ToDoubleFunction<Flow> share) {
    return of(
        spec,
        hosts(nodes, 1),
        flow ->
            Simulation.HEALTHY_GBPS
                * share.applyAsDouble(
                    new Flow(
                        flow.from().node(),
                        flow.workload().messageSizeBytes(),
                        flow.context().retest())));
  }

  /** One of four nodes is slow. It has an awkward name, and so has the benchmark. */
  public static Report awkward() {
    Report report =
        of(
            "{}",
            Stream.of("a", "b", "c", AWKWARD)
                .map(node -> MadeUp.host(node, MadeUp.cards(1)))
                .toList(),
            scattered(flow -> flow.touches(AWKWARD) ? 0.3 : 1));
    return edited(report, json -> json.withObject("benchmark").put("name", AWKWARD));
  }

  public static Report edited(Report report, Consumer<ObjectNode> change) {
    ObjectNode json = Json.MAPPER.valueToTree(report);
    change.accept(json);
    return Json.MAPPER.convertValue(json, Report.class);
  }

  /** Three clients of one export, of which the last fell back to TCP. */
  public static Report storage() {
    var measurements = new ArrayList<StorageMeasurement>();
    for (FioProfile profile :
        List.of(
            new FioProfile(
                "seq-1m-q8",
                StorageTestSpec.Operation.Read,
                StorageTestSpec.Access.Sequential,
                Sizes.MIB,
                8,
                1),
            new FioProfile(
                "rand-4k-q32",
                StorageTestSpec.Operation.Write,
                StorageTestSpec.Access.Random,
                4096,
                32,
                4))) {
      for (int client = 1; client <= 3; client++) {
        boolean onRdma = client < 3;
        FioResult figures = io(profile, onRdma ? 177 + 2 * client : 41);
        var kernel =
            new StorageTransport(
                "nfs4",
                onRdma ? StorageTransport.TransportType.Rdma : StorageTransport.TransportType.Tcp,
                "/proc/self/mountinfo has proto=" + (onRdma ? "rdma" : "tcp"));
        measurements.add(
            new StorageMeasurement(
                "home",
                "gpu-" + client,
                new AttachedTarget(TargetSpec.Kind.Nfs, "192.0.2.7:/export", Sizes.GIB, null),
                profile,
                1,
                figures,
                new RdmaProof(kernel, List.of(), onRdma ? figures.bytes() : 0, false, null),
                onRdma,
                new StorageMeasurement.Layers(397.5, 385.0, io(profile, 52), io(profile, 210)),
                null));
      }
    }
    var summary =
        new TestSummary(
            "home",
            Phase.Error,
            6,
            Sizes.MIB,
            null,
            new TestSummary.Spread(41, 179, 181),
            null,
            null,
            null,
            null,
            List.of());
    return edited(
            healthy("{}", 3),
            json -> {
              json.remove(List.of("marks", "measurements"));
              json.put("phase", "Error")
                  .put("message", "gpu-3 reaches home over TCP.")
                  .putArray("tests")
                  .addPOJO(summary);
            })
        .withStorage(measurements);
  }

  private static FioResult io(FioProfile profile, double largeBlockGbps) {
    double gbps = largeBlockGbps / (profile.blockSizeBytes() < Sizes.MIB ? 20 : 1);
    long bytes = Math.round(5 * gbps / 8e-9);
    return new FioResult(
        bytes,
        5,
        gbps,
        bytes / 5.0 / profile.blockSizeBytes(),
        new Latency(Latency.Kind.RoundTrip, 90, 300, 320, 800, 1200, 3000),
        140.0);
  }

  /** Adds what a runner would have read on the slow host, and a second cause for its slowness. */
  public static Report withEvidence(Report report) {
    return edited(
        report,
        json -> {
          json.withArray("hosts")
              .forEach(
                  host ->
                      ((ObjectNode) host)
                          .setAll(
                              tree(
                                  """
                                  {"kernelLog": [], "platform": {"kernel": "6.8.0", "numaNodes": [0, 1], "governors": ["performance"], "modules": {}, "idleAdapters": []}}\
                                  """)));
          json.withObject("/hosts/16")
              .setAll(
                  tree(
                      """
                      {"kernelLog": [{"kind": "Pcie", "text": "mlx5_core 0000:13:00.0: 252.056 Gb/s available PCIe bandwidth <b>", "count": 2}],
                       "census": [{"device": "mlx5_3", "inUse": {"queuePairs": 12}, "owners": [{"name": "train", "pid": 7, "holds": {}}]}]}\
                      """));

          json.withObject("/measurements/0/clientConditions/observations/counters/events")
              .put("symbol_error", 3)
              .put("port_xmit_wait", 9_000_000);
          json.withArray("findings")
              .valueStream()
              .filter(finding -> finding.path("reason").asText().equals("SlowPort"))
              .forEach(
                  finding ->
                      ((ObjectNode) finding)
                          .withArray("likelyCauses")
                          .addObject()
                          .put("reason", "PastKernelError")
                          .put("message", "Its driver complained."));
        });
  }

  private static ObjectNode tree(String json) {
    return Json.read(json, ObjectNode.class);
  }

  /** Hosts and findings alone. */
  public static Report inspection() {
    return edited(
        withEvidence(failure(18, PatternSpec.Type.Ring)),
        json -> json.remove(List.of("benchmark", "tests", "marks", "measurements", "problems")));
  }

  public static Report of(String spec, List<Host> hosts, Simulation.Wire wire) {
    Plan plan = MadeUp.plan(spec);
    var simulation = new Simulation(plan, hosts).over(wire);
    Verdict verdict = simulation.run();

    String file =
        "apiVersion: rdmabench.io/v1alpha1\nkind: RdmaBenchmark\nspec:\n" + spec.indent(2);
    return Reports.of(
        new Report.Benchmark(
            "simulated",
            null,
            Simulation.START,
            Simulation.START.plusSeconds(95),
            ResourceFile.read(file.getBytes(UTF_8)).specOrEmpty(),
            null),
        verdict,
        simulation.outcomes,
        hosts);
  }

  public static List<Host> hosts(int nodes, int rails) {
    return IntStream.rangeClosed(1, nodes)
        .mapToObj(number -> MadeUp.host("gpu-" + number, MadeUp.cards(rails)))
        .toList();
  }

  private static Simulation.Wire scattered(ToDoubleFunction<Simulation.Flow> share) {
    var random = new SplittableRandom(7);
    return flow ->
        Simulation.HEALTHY_GBPS
            * share.applyAsDouble(flow)
            * (1 + 0.02 - Math.min(0.085, 0.012 * random.nextExponential()));
  }
}
