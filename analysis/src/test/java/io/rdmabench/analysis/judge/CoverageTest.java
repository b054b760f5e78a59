package io.rdmabench.analysis.judge;

import static io.rdmabench.analysis.fabric.FabricTest.down;
import static io.rdmabench.analysis.simulation.Verdicts.finding;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.simulation.DraftNode;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.MadeUp.PortDraft;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.analysis.simulation.Verdicts;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.host.Card;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.workload.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A pass is a claim about every node and port that was meant. What was excused, it counts. */
class CoverageTest {
  private static final String WRITES = "tests: [{}]\n";
  private static final String INCAST =
      "pattern: {type: Incast, senders: 3}\n"
          + "tests: [{messageSizes: [%s], expect: [{minBandwidth: 90%%}]}]";

  private static List<DraftNode> nodes(int count) {
    return MadeUp.names(count).stream().map(DraftNode::new).toList();
  }

  private static List<Host> hosts(int count, Supplier<Stream<PortDraft>> ports) {
    return MadeUp.names(count).stream()
        .map(name -> MadeUp.host(name, ports.get().toArray(PortDraft[]::new)))
        .toList();
  }

  private static PortDraft ethernet(int number, double rateGbps) {
    return MadeUp.roce(number, "10.0.%d.1/24".formatted(number))
        .with(
            port -> {
              port.model = "2c9:101d";
              port.rateGbps = rateGbps;
            });
  }

  @Test
  void theFirstSentenceOfAPassCountsWhatWasExcused() {
    List<DraftNode> nodes = nodes(100);
    nodes.subList(2, 99).forEach(node -> node.busyWith("team/job"));
    nodes.getLast().cordoned();
    Verdict verdict =
        new Simulation(WRITES, hosts(100, () -> Stream.of(MadeUp.infiniBand(0), ethernet(9, 25))))
            .in(nodes)
            .run();

    assertThat(verdict.message())
        .isEqualTo(
            "2 measurements on 2 nodes and 1 rail passed; 97 busy nodes, 1 cordoned node and 2"
                + " ports on no rail were left out.");
    assertThat(verdict.clearedNodes()).containsExactlyInAnyOrder("n0", "n1");
  }

  @Test
  void declaredRailsExcuseTheOtherPorts() {
    assertThat(
            new Simulation(WRITES + "rails: [{match: {device: mlx5_3}}]", MadeUp.cluster(2, 8))
                .run()
                .message())
        .endsWith("1 rail passed; 14 ports on no rail were left out.");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "nodes: {names: [n0, n1, n2, n3]}",
        "pattern: {type: Pairs, pairs: [{client: n0, server: n1}, {client: n2, server: n3}]}",
        "nodes: {whenBusy: Wait}"
      })
  void aNodeThatWasNamedOrWaitedForAndBecomesBusyIsNoPass(String spec) {
    var run = new Simulation(WRITES + spec, MadeUp.cluster(4, 1)).in(nodes(4));
    run.becomingBusy("n3", 1);
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(verdict.message()).startsWith("n3 was busy, and so not measured.");
    assertThat(verdict.clearedNodes()).contains("n0", "n1").doesNotContain("n3");
  }

  @Test
  void aNamedNodeThatIsBusyFromTheStartIsNoPass() {
    List<DraftNode> nodes = nodes(3);
    nodes.getLast().busyWith("team/job");

    assertThat(
            new Simulation(WRITES + "nodes: {names: [n0, n1, n2]}", MadeUp.cluster(3, 1))
                .in(nodes)
                .run()
                .message())
        .startsWith("n2 was busy");
  }

  @ParameterizedTest
  @EnumSource(Card.Obstacle.Kind.class)
  void fastCardsThatCannotBeOpenedDoNotPassOnTheManagementCard(Card.Obstacle.Kind obstacle) {
    List<Host> hosts =
        hosts(
            3,
            () ->
                Stream.of(
                    MadeUp.infiniBand(0)
                        .with(port -> port.obstacle = new Card.Obstacle(obstacle, "why")),
                    ethernet(9, 25)));
    for (String spec : List.of(WRITES, "mode: Inspect", WRITES + "rails: [{name: any}]")) {
      Verdict verdict = new Simulation(spec, hosts).over(_ -> 24).run();

      assertThat(verdict.phase()).as(spec).isEqualTo(Phase.Error);
      assertThat(verdict.message())
          .startsWith("Not covered, since verbs cannot open them: mlx5_0 on n0, n1, n2.");
    }
    assertThat(Inspection.of(hosts.getFirst()).phase()).isEqualTo(Phase.Error);
    assertThat(
            new Simulation("rails: [{match: {device: mlx5_9}}]", hosts).over(_ -> 24).run().phase())
        .isEqualTo(Phase.Passed);
  }

  @Test
  void aCardThatOneRunnerCannotOpenIsNotCalledMissing() {
    var hosts = new ArrayList<>(MadeUp.cluster(4, 2));
    hosts.set(
        1,
        MadeUp.host(
            "n1",
            MadeUp.infiniBand(0),
            MadeUp.infiniBand(1)
                .with(
                    port ->
                        port.obstacle = new Card.Obstacle(Card.Obstacle.Kind.Refusal, "EPERM"))));
    Verdict verdict = new Simulation(WRITES, hosts).run();

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(verdict.clearedNodes()).containsExactlyInAnyOrder("n0", "n2", "n3");
  }

  @Test
  void aDeviceWithoutVerbsOnAWorkingCardIsNoGap() {
    List<Host> hosts =
        hosts(
            2,
            () ->
                Stream.of(
                    MadeUp.infiniBand(0),
                    MadeUp.infiniBand(0)
                        .with(
                            smi -> {
                              smi.device = "smi0";
                              smi.obstacle =
                                  new Card.Obstacle(Card.Obstacle.Kind.Provider, "libmlx5");
                            })));

    assertThat(new Simulation(WRITES, hosts).run().message()).endsWith("1 rail passed.");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 5})
  void cardsThatAreDownOnEveryNodeAreNoPass(int nodes) {
    Verdict rails =
        new Simulation(
                WRITES,
                hosts(nodes, () -> Stream.of(MadeUp.infiniBand(0), down(MadeUp.infiniBand(1)))))
            .run();
    Verdict infiniBand =
        new Simulation(
                WRITES,
                hosts(
                    nodes,
                    () ->
                        Stream.of(down(MadeUp.infiniBand(0)), ethernet(8, 100), ethernet(9, 100))))
            .over(_ -> 97)
            .run();

    assertThat(rails.message())
        .startsWith("Not covered, since their cards have no link: mlx5_1 on n0, n1");
    assertThat(infiniBand.message())
        .startsWith("Not covered, since their cards have no link: mlx5_0 on n0, n1");
    assertThat(rails.clearedNodes()).isEmpty();
  }

  @Test
  void aSecondConnectorOrALesserCardThatWasNeverCabledIsASpare() {
    List<Host> hosts =
        hosts(
            3,
            () ->
                Stream.of(
                    ethernet(0, 400),
                    down(ethernet(0, 400)).with(port -> port.port = 2),
                    ethernet(1, 400),
                    down(MadeUp.infiniBand(5))));

    assertThat(new Simulation(WRITES, hosts).over(_ -> 385).run().message())
        .endsWith("2 rails passed; 6 ports on no rail were left out.");
  }

  @Test
  void withNoResourceNodesWithoutRdmaAreLeftOutAndCounted() {
    var hosts = new ArrayList<>(MadeUp.cluster(4, 2));
    hosts.addAll(List.of(MadeUp.host("n4"), MadeUp.host("n5", ethernet(0, 25))));
    List<DraftNode> nodes = nodes(6);
    nodes.getLast().withCpus(16);

    assertThat(new Simulation(WRITES, hosts).in(nodes).run().message())
        .endsWith("4 nodes and 2 rails passed; 2 nodes without RDMA were left out.");
    assertThat(new Simulation("mode: Inspect", hosts).in(nodes).run().message())
        .contains("2 nodes without RDMA were left out.");
    assertThat(new Simulation(WRITES + "nodes: {selector: {}}", hosts).in(nodes).run().suspects())
        .containsExactly("n4", "n5");
    assertThat(new Simulation(WRITES, hosts).in(nodes(6)).run().suspects())
        .as("a node like the others that has only its management card left")
        .containsExactly("n5");
  }

  @Test
  void withNoResourceANodeOfTheOthersInstanceTypeThatHasLostEveryCardFails() {
    var hosts = new ArrayList<>(MadeUp.cluster(3, 2));
    hosts.add(MadeUp.host("n3"));
    List<DraftNode> nodes = nodes(4);
    nodes.forEach(node -> node.labelled("node.kubernetes.io/instance-type", "BM.GPU.H100.8"));

    assertThat(new Simulation(WRITES, hosts).in(nodes).run().suspects()).containsExactly("n3");
  }

  @Test
  void aResultAboveTheLinksRateIsNoPassAndIsNoReferenceForOthers() {
    Verdict verdict =
        new Simulation(WRITES, MadeUp.cluster(6, 1)).slowing(flow -> flow.touches("n1"), 1.5).run();

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(finding(verdict, "AboveLinkRate").message()).contains("its link carries 400 Gb/s");
    assertThat(verdict.clearedNodes()).doesNotContain("n0", "n1", "n2");
  }

  @Test
  void aRetestAboveTheLinksRateClearsNothing() {
    assertThat(
            new Simulation(WRITES, MadeUp.cluster(4, 1))
                .over(
                    flow ->
                        flow.context().retest()
                            ? 900
                            : flow.touches("n1") ? 200 : Simulation.HEALTHY_GBPS)
                .run()
                .phase())
        .isEqualTo(Phase.Error);
  }

  @Test
  void loopbackAndALinkFasterThanDeclaredMayExceedTheRate() {
    assertThat(
            new Simulation(WRITES + "pattern: {type: Loopback}", MadeUp.cluster(2, 1))
                .over(_ -> 450)
                .run()
                .phase())
        .isEqualTo(Phase.Passed);
    assertThat(
            new Simulation(WRITES + "rails: [{linkRate: 200Gb/s}]", MadeUp.cluster(2, 1))
                .run()
                .phase())
        .isEqualTo(Phase.Passed);
  }

  @Test
  void aLowResultAgainstAServerWhoseLinkIsUnknownFailsOnlyAGivenThreshold() {
    List<Host> hosts = List.of(MadeUp.host("n0", MadeUp.cards(1)), Host.opaque("appliance"));
    String spec =
        "pattern: {type: Pairs, pairs: [{client: n0, server: appliance}]}\n"
            + "tests: [{messageSizes: [1Mi], queuePairs: [4], %s}]";

    assertThat(new Simulation(spec.formatted(""), hosts).run().phase()).isEqualTo(Phase.Passed);
    assertThat(new Simulation(spec.formatted(""), hosts).over(_ -> 97).run())
        .returns(Phase.Error, Verdict::phase)
        .extracting(Verdict::message)
        .asString()
        .contains("the server's link is unknown");
    assertThat(
            new Simulation(spec.formatted("expect: [{minBandwidth: 90%}]"), hosts)
                .over(_ -> 97)
                .run()
                .phase())
        .isEqualTo(Phase.Failed);
  }

  private static Simulation incast(String sizes) {
    return new Simulation(INCAST.formatted(sizes), MadeUp.cluster(6, 1))
        .over(flow -> Simulation.HEALTHY_GBPS / flow.context().flowsAtServer());
  }

  @Test
  void anIncastSumThatLostAFlowIsVoid() {
    assertThat(incast("1Mi").run().phase()).isEqualTo(Phase.Passed);
    Simulation run = incast("1Mi");
    run.becomingBusy("n1", 3);
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(Verdicts.failures(verdict)).isEmpty();
    assertThat(verdict.message()).contains("lost a flow into");
    assertThat(verdict.clearedNodes()).hasSize(2);
  }

  @Test
  void anIncastWhoseFlowsDidNotOverlapIsNoPass() {
    assertThat(
            finding(incast("1Mi").over(_ -> Simulation.HEALTHY_GBPS).run(), "AboveLinkRate")
                .message())
        .contains("400 Gb/s");
  }

  @Test
  void eachSizeOfAnIncastIsRetestedInARoundOfItsOwn() {
    Simulation run =
        new Simulation(
                "pattern: {type: Incast, senders: 3}\ntests: [{messageSizes: [64Ki, 1Mi]}]",
                MadeUp.cluster(6, 1))
            .over(
                flow ->
                    Simulation.HEALTHY_GBPS
                        / flow.context().flowsAtServer()
                        * (flow.to().node().equals("n2") ? 0.5 : 1));

    assertThat(run.run().phase()).isEqualTo(Phase.Failed);
    List<Step> retests =
        run.rounds.stream().flatMap(List::stream).filter(step -> step.context().retest()).toList();
    assertThat(retests)
        .allMatch(step -> step.workloads().size() == 1)
        .flatMap(Step::workloads)
        .contains(0, 1);
  }
}
