package io.rdmabench.analysis.diagnose;

import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.analysis.simulation.Verdicts;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.crds.status.TestSummary;
import io.rdmabench.model.host.Counters;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.KernelLine;
import io.rdmabench.model.host.Pci;
import io.rdmabench.model.host.Platform;
import io.rdmabench.model.host.PortLink;
import io.rdmabench.model.host.ResourceUsage;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.measurement.Observations;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the hosts saw during a run, and which of it explains a slow measurement. */
class DiagnosisTest {
  private static final String WRITES = "tests: [{messageSizes: [1Mi], queuePairs: [4]}]";
  private static final Platform SLEEPY =
      Json.read(
          """
          {"numaNodes": [0], "governors": [], "modules": {}, "idleAdapters": [],
           "deepestIdleState": {"name": "C6", "wakeMicros": 170}}
          """,
          Platform.class);

  private static Observations rose(String counter, long by) {
    return new Observations(
        new Counters(null, null, new TreeMap<>(Map.of(counter, by)), new TreeMap<>()), List.of());
  }

  /** The rises are over the two seconds of a simulated measurement. */
  private static Observations carried(double gbps) {
    return new Observations(
        new Counters(
            new Counters.Traffic((long) (gbps * 2e9 / 8), 0),
            null,
            new TreeMap<>(),
            new TreeMap<>()),
        List.of());
  }

  private static Simulation seeing(String spec, String node, Observations seen) {
    var simulation = new Simulation(spec, MadeUp.cluster(6, 1));
    simulation.observations = (end, _) -> end.node().equals(node) ? seen : null;
    return simulation;
  }

  private static List<Host> cluster(int nodes, IntFunction<Host> host) {
    return IntStream.range(0, nodes).mapToObj(host).toList();
  }

  private static Host on(Platform platform, Host host, ResourceUsage... usage) {
    return new Host(
        host.node(), host.ports(), null, Map.of(), List.of(), platform, List.of(usage), null, null);
  }

  private static List<String> reasons(Verdict verdict) {
    return verdict.findings().stream()
        .map(Finding::reason)
        .filter(not("SpineLoaded"::equals))
        .toList();
  }

  private static List<String> causes(Finding finding) {
    return finding.likelyCauses().stream()
        .map(cause -> cause.reason() + " " + cause.node())
        .toList();
  }

  @ParameterizedTest
  @CsvSource({
    "link_downed, 1, LinkFlap, Failed",
    "symbol_error, 400, BadCable, Failed",
    "symbol_error, 2, LinkErrors, Passed",
    "port_rcv_remote_physical_errors, 400, LinkErrors, Passed",
    "rx_crc_errors, 400, LinkErrors, Passed",
    "packet_seq_err, 900, PacketLoss, Passed",
    "tx_rdma_retx_pkts, 900, PacketLoss, Passed",
    "aer_dev_correctable, 3, PcieErrors, Passed",
    "out_of_buffer, 9, ReceiverNotReady, Passed"
  })
  void eachKindOfCounterGivesItsOwnFinding(String counter, long by, String reason, Phase phase) {
    Verdict verdict = seeing(WRITES, "n2", rose(counter, by)).run();
    assertThat(reasons(verdict)).containsExactly(reason);
    assertThat(verdict.phase()).isEqualTo(phase);
    assertThat(Verdicts.finding(verdict, reason).message())
        .contains("n2/mlx5_0", "in 6 of 6 measurements, with ", counter + " +" + 6 * by);
  }

  @ParameterizedTest
  @CsvSource({"packet_seq_err, 2", "np_cnp_sent, 9000", "port_xmit_wait, 900000000"})
  void aTraceOfLossOrBackPressureAtFullSpeedIsNotReported(String counter, long by) {
    assertThat(reasons(seeing(WRITES, "n2", rose(counter, by)).run())).isEmpty();
  }

  @Test
  void oldCountsDoNotFailARun() {
    var old = new Counters(null, null, new TreeMap<>(Map.of("link_downed", 12L)), new TreeMap<>());
    var simulation =
        new Simulation(
            WRITES,
            cluster(
                3,
                i -> MadeUp.host("n" + i, MadeUp.infiniBand(0).with(port -> port.counters = old))));
    simulation.observations = (_, _) -> new Observations(old.since(old), List.of());
    assertThat(simulation.run().phase()).isEqualTo(Phase.Passed);
  }

  @Test
  void aSlowPortIsLinkedToItsOwnIssuesTheLikeliestFirst() {
    var simulation =
        new Simulation(
            WRITES,
            cluster(
                6,
                i ->
                    on(
                        SLEEPY,
                        MadeUp.host(
                            "n" + i,
                            MadeUp.infiniBand(0).with(port -> port.trainedLanes = i == 2 ? 8 : 16),
                            MadeUp.infiniBand(1)
                                .with(port -> port.trainedLanes = i == 2 ? 4 : 16)))));
    simulation.observations =
        (end, _) -> end.label().equals("n2/mlx5_0") ? rose("port_xmit_wait", 900_000_000) : null;

    Verdict verdict = simulation.slowing(flow -> flow.touches("n2/mlx5_0"), 0.55).run();

    // Deep sleep is on the fast nodes too, and the other card's link is not this port's.
    assertThat(causes(Verdicts.onlyFailure(verdict)))
        .containsExactly("PcieLinkDowngraded n2", "Congestion n2");
    assertThat(verdict.message())
        .contains(
            "The likeliest cause: n2/mlx5_0 has a PCIe link that has trained at 32 GT/s x8",
            "Reseat the card");
    assertThat(Verdicts.finding(verdict, "DeepIdleStates").message())
        .contains("The same holds for n1, n2");
  }

  @Test
  void aFindingWithNoLikelyCauseSaysSo() {
    Finding slow =
        Verdicts.onlyFailure(
            seeing(WRITES, "n5", rose("packet_seq_err", 900))
                .slowing(flow -> flow.touches("n2/"), 0.5)
                .run());
    assertThat(slow.likelyCauses()).isEmpty();
    assertThat(slow.message()).endsWith("Nothing that was read on the hosts explains it.");
  }

  @Test
  void aFabricThatIsSlowEverywhereIsLinkedToWhatIsEverywhere() {
    List<Host> hosts =
        cluster(
            8,
            i ->
                on(
                    SLEEPY,
                    MadeUp.host(
                        "n" + i,
                        MadeUp.infiniBand(0).with(port -> port.trainedLanes = i == 2 ? 8 : 16))));
    Finding slow =
        Verdicts.onlyFailure(new Simulation(WRITES, hosts).slowing(_ -> true, 0.5).run());
    assertThat(causes(slow)).containsExactly("DeepIdleStates n0");
    assertThat(slow.message()).contains("may play a part");
  }

  @Test
  void betweenTwoHostsEitherEndMayHoldTheCause() {
    List<Host> hosts =
        cluster(
            2,
            i ->
                MadeUp.host(
                    "n" + i,
                    MadeUp.infiniBand(0).with(port -> port.trainedLanes = i == 1 ? 4 : 16)));
    Finding slow =
        Verdicts.onlyFailure(
            new Simulation(
                    WRITES + "\npattern: {type: Pairs, pairs: [{client: n0, server: n1}]}", hosts)
                .slowing(_ -> true, 0.25)
                .run());
    assertThat(causes(slow)).containsExactly("PcieLinkDowngraded n1");
  }

  @Test
  void aKernelLineExplainsAPairThatFailed() {
    var line = new KernelLine(KernelLine.Kind.Rdma, "mlx5_0: health compromised", 1, null, 0);
    Verdict verdict =
        seeing(
                WRITES,
                "n2",
                new Observations(rose("local_ack_timeout_err", 7).counters(), List.of(line)))
            .slowing(flow -> flow.touches("n2/"), 0)
            .run();
    assertThat(reasons(verdict)).containsExactly("Unreachable", "KernelError");
    assertThat(causes(Verdicts.onlyFailure(verdict))).containsExactly("KernelError n2");
    assertThat(verdict.message()).contains("during the run: \"mlx5_0: health compromised\"");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", expect: [{minBandwidth: 360Gb/s}]"})
  void aLowFigureBesideForeignTrafficBlamesNobodyAndDoesNotPass(String expectation) {
    Verdict verdict =
        seeing(WRITES.replace("]}]", "]" + expectation + "}]"), "n2", carried(395))
            .slowing(flow -> flow.touches("n2/"), 0.5)
            .run();
    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(reasons(verdict)).containsOnly("LowBesideForeignTraffic", "ForeignTraffic");
    assertThat(verdict.clearedNodes()).doesNotContain("n1", "n2", "n3");
  }

  @Test
  void aTestDoesNotPassBecauseAnotherHasUsedUpTheFindingsAboutForeignTraffic() {
    String test = "{name: %s, operation: Write, measure: Bandwidth, queuePairs: [4]}";
    String spec =
        "pattern: {type: AllPairs}\ntests: [%s, %s]"
            .formatted(test.formatted("a"), test.formatted("b"));
    var simulation = new Simulation(spec, MadeUp.cluster(52, 1));
    simulation.observations = (end, _) -> end.node().equals("n2") ? carried(395) : null;

    assertThat(simulation.slowing(flow -> flow.touches("n2/"), 0.5).run().tests())
        .extracting(TestSummary::phase)
        .containsExactly(Phase.Error, Phase.Error);
  }

  @Test
  void ourOwnHeadersAreNotForeignAndASlowPortIsStillNamed() {
    assertThat(
            reasons(
                seeing(WRITES, "n2", carried(Simulation.HEALTHY_GBPS / 2 * 1.03))
                    .slowing(flow -> flow.touches("n2/"), 0.5)
                    .run()))
        .containsExactly("SlowPort");
  }

  @ParameterizedTest
  @CsvSource({"bnxt_en, 1.5, false", "mlx5_core, 1.5, true", "bnxt_en, 1.8, true"})
  void ourOwnLastSecondIsNotForeignWhereCountersLag(
      String driver, double timesOurs, boolean foreign) {
    var simulation =
        new Simulation(
            WRITES,
            cluster(
                3,
                i ->
                    MadeUp.host("n" + i, MadeUp.infiniBand(0).with(port -> port.driver = driver))));
    simulation.observations = (_, _) -> carried(timesOurs * Simulation.HEALTHY_GBPS);
    assertThat(reasons(simulation.run()).contains("ForeignTraffic")).isEqualTo(foreign);
  }

  @Test
  void lossThatTheFastNodesHaveTooIsNoCause() {
    var simulation = new Simulation(WRITES, MadeUp.cluster(8, 1));
    simulation.observations = (end, _) -> rose("packet_seq_err", 900 + end.node().charAt(1));
    assertThat(
            Verdicts.onlyFailure(simulation.slowing(flow -> flow.touches("n2/"), 0.5).run())
                .likelyCauses())
        .isEmpty();
  }

  @Test
  void lossThatOthersSawOnlyWithTheSlowNodeIsItsCause() {
    var simulation = new Simulation(WRITES, MadeUp.cluster(4, 1));
    simulation.observations =
        (end, peer) ->
            end.node().equals("n2") || peer.node().equals("n2")
                ? rose("packet_seq_err", 900)
                : null;
    Verdict verdict = simulation.slowing(flow -> flow.touches("n2/"), 0.5).run();
    assertThat(causes(Verdicts.onlyFailure(verdict))).containsExactly("PacketLoss n2");
  }

  @ParameterizedTest
  @CsvSource({"Host, PcieLinkDowngraded n2", "Cuda, KernelError n2"})
  void aSwitchsUplinkExplainsHostMemoryAndAGpusErrorGpuMemory(String memory, String cause) {
    var simulation =
        new Simulation(
            WRITES.replace("]}]", "], memory: {type: " + memory + "}}]"),
            cluster(
                6,
                i ->
                    MadeUp.host(
                        "n" + i,
                        MadeUp.infiniBand(0)
                            .with(port -> port.uplink = new Pci.Link(32, i == 2 ? 8 : 16)))));
    var line = new KernelLine(KernelLine.Kind.Gpu, "NVRM: Xid 79", 2, null, 48);
    simulation.observations =
        (end, _) -> end.node().equals("n2") ? new Observations(null, List.of(line)) : null;
    Verdict verdict = simulation.slowing(flow -> flow.touches("n2/"), 0.5).run();
    assertThat(causes(Verdicts.onlyFailure(verdict))).containsExactly(cause);
    long observations =
        simulation.outcomes.stream().filter(outcome -> outcome.pairLabel().contains("n2")).count();
    assertThat(Verdicts.finding(verdict, "KernelError").message())
        .contains("and %d more".formatted(50 * observations - 1));
  }

  @Test
  void aRunThatWouldRunOutOfQueuePairsIsRefusedBeforeAnyTraffic() {
    var owner =
        new ResourceUsage.Owner(
            "mpirun", 70, false, null, null, new ResourceUsage.ResourceCounts(997, 0, 0, 0));
    var full =
        new ResourceUsage(
            "mlx5_0",
            new ResourceUsage.ResourceCounts(997, 1, 1, 1),
            new ResourceUsage.ResourceCounts(1000, 1000, 1000, 0),
            List.of(),
            List.of(owner),
            0);
    var simulation =
        new Simulation(
            WRITES, cluster(2, i -> on(null, MadeUp.host("n" + i, MadeUp.cards(1)), full)));
    Verdict verdict = simulation.run();
    assertThat(simulation.outcomes).isEmpty();
    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(verdict.message())
        .contains("needs 4 queue pairs", "997 of its 1000", "mpirun (pid 70)");
    assertThat(reasons(verdict)).contains("ResourcesNearLimit");
    assertThat(
            new Simulation(
                    "tests: [{queuePairs: [3]}]",
                    cluster(2, i -> on(null, MadeUp.host("n" + i, MadeUp.cards(1)), full)))
                .run()
                .phase())
        .isEqualTo(Phase.Passed);
  }

  @Test
  void theEndWhoseFlowControlDiffersIsNamed() {
    List<Host> hosts =
        cluster(
            4,
            i ->
                MadeUp.host(
                    "n" + i,
                    MadeUp.roce(0, "10.0.0.%d/24".formatted(i + 1))
                        .with(
                            port ->
                                port.link =
                                    i == 3
                                        ? null
                                        : new PortLink(
                                            null,
                                            null,
                                            null,
                                            null,
                                            "eth0",
                                            new PortLink.Pause(false, false),
                                            i == 1 ? List.of() : List.of(3),
                                            null))));
    assertThat(new Simulation("mode: Inspect", hosts).run().findings())
        .map(Finding::reason, Finding::message)
        .singleElement()
        .asString()
        .contains(
            "FlowControlDiffers", "n1/mlx5_0 has PFC off, where n0/mlx5_0 has PFC on priority 3");
  }

  @Test
  void aPinnedSlotOfTheOtherRoceVersionIsNamed() {
    List<Host> hosts =
        cluster(
            2,
            i ->
                MadeUp.host(
                    "n" + i,
                    MadeUp.roce(0, "10.0.0.%d/24".formatted(i + 1))
                        .with(
                            port -> {
                              if (i == 1) {
                                port.gids.replaceAll(
                                    gid -> new Gid(1 - gid.index(), gid.type(), gid.value()));
                              }
                            })));
    Verdict verdict = new Simulation(WRITES + "\nrails: [{gidIndex: 1}]", hosts).over(_ -> 0).run();
    assertThat(causes(Verdicts.onlyFailure(verdict))).containsExactly("RoceV1 n1");
  }

  @Test
  void buffersOnAnotherNumaNodeAreNoted() {
    assertThat(
            Verdicts.finding(
                    seeing("tests: [{numaNode: 1}]", "n2", rose("symbol_error", 0)).run(),
                    "FarFromCard")
                .message())
        .contains("NUMA node 0", "ran on node 1");
  }

  @Test
  void anInspectionSendsNothingAndComparesTheNodes() {
    var healthy = new Simulation("mode: Inspect", MadeUp.cluster(3, 2));
    assertThat(healthy.run().message())
        .isEqualTo(
            "6 ports on 3 nodes inspected, with no failure and no warning. No traffic was sent.");
    assertThat(healthy.rounds).isEmpty();
    assertThat(new Simulation("mode: Inspect", MadeUp.cluster(1, 2)).run().phase())
        .isEqualTo(Phase.Passed);
    assertThat(
            new Simulation("mode: Inspect\nnodes: {minCount: 4}", MadeUp.cluster(3, 2))
                .run()
                .phase())
        .isEqualTo(Phase.Error);
    assertThat(new Simulation("mode: Inspect", MadeUp.cluster(3, 0)).run().phase())
        .isEqualTo(Phase.Error);
    assertThat(
            Verdicts.onlyFailure(
                    new Simulation(
                            "mode: Inspect",
                            cluster(
                                3,
                                i ->
                                    MadeUp.host(
                                        "n" + i,
                                        MadeUp.infiniBand(0)
                                            .with(port -> port.rateGbps = i == 1 ? 100 : 200))))
                        .run())
                .message())
        .contains("n1/mlx5_0", "100 Gb/s", "200 Gb/s");
    assertThatThrownBy(() -> MadeUp.plan("mode: Inspect\n" + WRITES))
        .hasMessageContainingAll("spec.mode", "sends no traffic");
  }
}
