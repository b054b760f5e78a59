package io.rdmabench.analysis.fabric;

import static io.rdmabench.analysis.simulation.Verdicts.finding;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.simulation.DraftNode;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.MadeUp.PortDraft;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.analysis.simulation.Verdicts;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.host.Card;
import io.rdmabench.model.host.Host;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Device plugins and claims that hand out several cards. With no rails declared, all are tested.
 */
class DevicePoolsTest {
  private static final String POOL = "nvidia.com/hostdev";
  private static final String WRITES = "tests: [{}]\n";
  private static final String EIGHT_RAILS = "rails: [{}, {}, {}, {}, {}, {}, {}, {}]";

  private static List<DraftNode> nodes(int count, long units) {
    return MadeUp.names(count).stream()
        .map(name -> new DraftNode(name).offering(POOL, units))
        .toList();
  }

  private static Simulation simulation(String spec, List<Host> hosts, List<DraftNode> nodes) {
    return new Simulation(MadeUp.plan(WRITES + spec, MadeUp.requesting(POOL)), hosts).in(nodes);
  }

  /** Grants cards as the SR-IOV plugin does. Each node starts from another card. */
  private static Host named(Host host, Map<String, Long> units) {
    var addresses =
        new ArrayList<>(
            host.ports().stream()
                .filter(port -> !port.device().startsWith("other"))
                .map(port -> port.card().pci().address())
                .toList());
    Collections.rotate(addresses, host.node().hashCode());
    return new Host(
        host.node(),
        host.ports(),
        null,
        Map.of("PCIDEVICE_NVIDIA_COM_HOSTDEV", addresses.subList(0, units.get(POOL).intValue())),
        List.of());
  }

  private static List<Host> withSevenPortsDownOnN2() {
    var hosts = new ArrayList<>(MadeUp.cluster(4, 8));
    PortDraft[] cards = MadeUp.cards(8);
    Stream.of(cards).skip(1).forEach(FabricTest::down);
    hosts.set(2, MadeUp.host("n2", cards));
    return hosts;
  }

  private static void assertOnlyN2sSevenPortsFail(Verdict verdict) {
    assertThat(Verdicts.failures(verdict))
        .hasSize(7)
        .allMatch(failure -> failure.reason().equals("PortDown") && failure.node().equals("n2"));
    assertThat(verdict.clearedNodes()).containsExactlyInAnyOrder("n0", "n1", "n3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", EIGHT_RAILS, "rails: [{resourceName: nvidia.com/hostdev}]"})
  void everyCardOfAnExclusivePoolIsTakenAndTested(String rails) {
    Simulation run =
        simulation(rails, MadeUp.cluster(4, 8), nodes(4, 8)).granting(DevicePoolsTest::named);

    assertThat(run.run().message()).isEqualTo("64 measurements on 4 nodes and 8 rails passed.");
    assertThat(run.requests.values()).containsOnly(Map.of(POOL, 8L));
  }

  @Test
  void aNodeWithSevenPortsOfItsPoolDownFails() {
    assertOnlyN2sSevenPortsFail(
        simulation("", withSevenPortsDownOnN2(), nodes(4, 8))
            .granting(DevicePoolsTest::named)
            .run());
  }

  @Test
  void oneClaimThatGivesEveryCardHasThemAllTested() {
    String claim = WRITES + "rails: [{claimTemplate: all-cards}]";

    assertThat(new Simulation(claim, MadeUp.cluster(4, 8)).run().message())
        .endsWith("8 rails passed.");
    assertOnlyN2sSevenPortsFail(new Simulation(claim, withSevenPortsDownOnN2()).run());
  }

  @ParameterizedTest
  @ValueSource(longs = {8, 63, 1000})
  void oneUnitOfASharedResourceIsEnough(long capacity) {
    Simulation run = simulation("", MadeUp.cluster(4, 8), nodes(4, capacity));

    assertThat(run.run().message()).endsWith("8 rails passed.");
    assertThat(run.requests.values()).containsOnly(Map.of(POOL, 1L));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "rails: [{match: {device: mlx5_0}}, {match: {device: mlx5_1}}, {match: {device: mlx5_2}},"
            + " {match: {device: mlx5_3}}]"
      })
  void unitsThatOtherPodsHoldAreNotCoveredAndNoNodeIsBlamed(String rails) {
    List<DraftNode> nodes = nodes(4, 4);
    nodes.get(1).withHeld(POOL, 3).busyWith("team/job");
    Simulation run =
        simulation("nodes: {whenBusy: Run}\n" + rails, MadeUp.cluster(4, 4), nodes)
            .granting(DevicePoolsTest::named);
    Verdict verdict = run.run();

    assertThat(verdict.phase()).isEqualTo(Phase.Error);
    assertThat(finding(verdict, "NotCovered").message())
        .endsWith("3 units of nvidia.com/hostdev on n1.");
    assertThat(run.requests)
        .containsEntry("n1", Map.of(POOL, 1L))
        .containsEntry("n0", Map.of(POOL, 4L));
    assertThat(run.measurements())
        .isNotEmpty()
        .allMatch(pair -> pair.client().device().equals(pair.server().device()));
    assertThat(verdict.clearedNodes()).containsExactlyInAnyOrder("n0", "n2", "n3");
  }

  @Test
  void aRunnerWithoutPrivilegeSeesThePoolInTheDeviceFilesThatItLacks() {
    Simulation run =
        simulation("", MadeUp.cluster(3, 4), nodes(3, 4))
            .granting(
                (host, units) -> {
                  PortDraft[] cards = MadeUp.cards(4);
                  Stream.of(cards)
                      .skip(units.get(POOL))
                      .forEach(
                          card ->
                              card.obstacle =
                                  new Card.Obstacle(Card.Obstacle.Kind.DeviceFile, "uverbs"));
                  return MadeUp.host(host.node(), cards);
                });

    assertThat(run.run().message()).endsWith("4 rails passed.");
  }

  private static PortDraft[] twoPortsOfThreeFunctions() {
    return IntStream.range(0, 6)
        .mapToObj(
            i ->
                MadeUp.infiniBand(i)
                    .with(
                        function -> {
                          function.physicalFunction = "0000:%d0:00.0".formatted(i / 3 + 1);
                          function.pciAddress = "0000:%d0:00.%d".formatted(i / 3 + 1, i % 3 + 1);
                        }))
        .toArray(PortDraft[]::new);
  }

  @ParameterizedTest
  @CsvSource({"true, Failed", "false, Error"})
  void aPortThatIsDownOrGoneIsNotExcusedByAFunctionThatOthersHold(boolean isThere, Phase phase) {
    PortDraft[] ailing = twoPortsOfThreeFunctions();
    Stream.of(ailing).limit(3).forEach(FabricTest::down);
    ailing[0].device = "other0";
    var hosts =
        new ArrayList<>(
            MadeUp.names(3).stream()
                .map(name -> MadeUp.host(name, twoPortsOfThreeFunctions()))
                .toList());
    hosts.add(MadeUp.host("n3", Arrays.copyOfRange(ailing, isThere ? 0 : 3, 6)));
    List<DraftNode> nodes = nodes(4, 6);
    nodes.getLast().withHeld(POOL, isThere ? 1 : 3);
    Verdict verdict = simulation("", hosts, nodes).granting(DevicePoolsTest::named).run();

    assertThat(verdict.phase()).isEqualTo(phase);
    assertThat(verdict.clearedNodes()).containsExactlyInAnyOrder("n0", "n1", "n2");
  }

  @Test
  void aPortThatIsDownShiftsNoOtherToTheWrongDeclaredRail() {
    var hosts = new ArrayList<>(MadeUp.cluster(3, 8));
    PortDraft[] cards = MadeUp.cards(8);
    FabricTest.down(cards[0]);
    hosts.set(1, MadeUp.host("n1", cards));
    Simulation run = simulation(EIGHT_RAILS, hosts, nodes(3, 63));

    assertThat(Verdicts.onlyFailure(run.run()))
        .extracting(Finding::reason, Finding::rail)
        .containsExactly("PortDown", "rail0");
    assertThat(run.measurements())
        .allMatch(pair -> pair.client().device().equals(pair.server().device()));
  }

  @Test
  void theFewCardsThatASharedPluginKeepsFromARunnerWithoutPrivilegeAreCounted() {
    PortDraft[] cards = MadeUp.cards(10);
    Stream.of(cards)
        .skip(8)
        .forEach(
            card -> card.obstacle = new Card.Obstacle(Card.Obstacle.Kind.DeviceFile, "uverbs"));

    assertThat(
            simulation(
                    "", List.of(MadeUp.host("n0", cards), MadeUp.host("n1", cards)), nodes(2, 63))
                .run()
                .message())
        .endsWith("8 rails passed; 4 ports on no rail were left out.");
  }

  @Test
  void anInspectionReadsTheWholePoolWithOneUnit() {
    List<DraftNode> nodes = nodes(4, 8);
    nodes.getFirst().withHeld(POOL, 2).busyWith("team/job");
    Plan plan = MadeUp.plan("mode: Inspect", MadeUp.requesting(POOL));
    Simulation run =
        new Simulation(plan, MadeUp.cluster(4, 8)).in(nodes).granting(DevicePoolsTest::named);

    assertThat(run.run().phase()).isEqualTo(Phase.Passed);
    assertThat(run.requests.values()).containsOnly(Map.of(POOL, 1L));
    assertThat(
            Verdicts.failures(
                new Simulation(plan, withSevenPortsDownOnN2())
                    .in(nodes)
                    .granting(DevicePoolsTest::named)
                    .run()))
        .hasSize(7);
  }

  @Test
  void ofAPoolOfVirtualFunctionsOneForEachPortIsTested() {

    List<DraftNode> nodes = nodes(3, 6);
    nodes.get(1).withHeld(POOL, 2);

    assertThat(
            simulation(
                    "",
                    MadeUp.names(3).stream()
                        .map(name -> MadeUp.host(name, twoPortsOfThreeFunctions()))
                        .toList(),
                    nodes)
                .granting(DevicePoolsTest::named)
                .run()
                .message())
        .endsWith("3 nodes and 2 rails passed.");
  }

  @ParameterizedTest
  @CsvSource({
    "8, 2, Passed, 6 ports on no rail were left out",
    "1, 7, Error, does not grant them: other0"
  })
  void cardsOutsideThePoolAreCountedUnlessTheyAreHalfOrMore(
      int inPool, int others, Phase phase, String words) {
    PortDraft[] cards = MadeUp.cards(inPool + others);
    IntStream.range(0, others).forEach(i -> cards[inPool + i].device = "other" + i);
    Verdict verdict =
        simulation(
                "",
                MadeUp.names(3).stream().map(name -> MadeUp.host(name, cards)).toList(),
                nodes(3, inPool))
            .granting(DevicePoolsTest::named)
            .run();

    assertThat(verdict.phase()).isEqualTo(phase);
    assertThat(verdict.message()).contains(words);
  }

  @Test
  void railsOfAttachmentsTakeOneUnitEach() {
    Simulation run =
        simulation("rails: [{attachment: a}, {attachment: b}]", MadeUp.cluster(2, 8), nodes(2, 8))
            .granting(DevicePoolsTest::named);
    var _ = run.run();

    assertThat(run.requests.values()).containsOnly(Map.of(POOL, 2L));
  }
}
