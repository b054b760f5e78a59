package io.rdmabench.analysis.fabric;

import static io.rdmabench.analysis.fabric.FabricTest.down;
import static io.rdmabench.analysis.fabric.FabricTest.fabric;
import static io.rdmabench.analysis.fabric.FabricTest.failures;
import static io.rdmabench.analysis.fabric.FabricTest.rail;
import static io.rdmabench.analysis.simulation.MadeUp.cards;
import static io.rdmabench.analysis.simulation.MadeUp.host;
import static io.rdmabench.analysis.simulation.MadeUp.infiniBand;
import static io.rdmabench.analysis.simulation.MadeUp.roce;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rdmabench.analysis.judge.Verdict;
import io.rdmabench.analysis.simulation.MadeUp.PortDraft;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.Reason;
import io.rdmabench.model.host.Card;
import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.host.Port;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rails of machines as they are really built. */
class RailDiscoveryTest {
  private static PortDraft of(String model, double gbps, PortDraft card) {
    card.model = model;
    card.rateGbps = gbps;
    return card;
  }

  private static PortDraft older(int number) {
    return of("MT4123", 200, infiniBand(number));
  }

  private static PortDraft management(double gbps) {
    return of("MT4125", gbps, roce(30, "10.9.0.1/24"));
  }

  private static PortDraft virtualFunction(int number, PortDraft card, PortDraft physical) {
    card.physicalFunction = physical.pciAddress;
    card.pciAddress = physical.pciAddress.replace(".0", "." + number);
    return of("MT4126", 400, card);
  }

  /**
   * Each word is a node, and each letter a card: new, old, down and old, management, or Ethernet.
   */
  private static Host[] cluster(String nodes) {
    String[] words = nodes.split(" ", -1);
    var hosts = new Host[words.length];
    for (int node = 0; node < words.length; node++) {
      var ports = new ArrayList<PortDraft>();
      for (int i = 0; i < words[node].length(); i++) {
        String address = "10.%d.0.%d/24".formatted(i, node + 1);
        switch (words[node].charAt(i)) {
          case 'N' -> ports.add(infiniBand(i));
          case 'n' -> ports.add(down(infiniBand(i)));
          case 'O' -> ports.add(older(i));
          case 'o' -> ports.add(down(older(i)));
          case 'P' -> ports.add(infiniBand(8 + i));
          case 'M' -> ports.add(management(200));
          case 'm' -> ports.add(management(25));
          case 'E' -> ports.add(of("MT4131", 400, roce(i, address)));
          case 'e' -> ports.add(of("MT4125", 100, roce(i, address)));
          default -> {}
        }
      }
      hosts[node] = host("n" + node, ports.toArray(PortDraft[]::new));
    }
    return hosts;
  }

  private static Verdict run(Host... hosts) {
    return new Simulation("{}", List.of(hosts)).run();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          two pools                         | N N N O O           | 1 | 5  | ''
          fewer rails in one pool           | NNNN NNNN OO OO     | 4 | 12 | ''
          more rails in the slower pool     | N N OOOO OOOO       | 4 | 10 | ''
          one odd node                      | NN NN OO            | 2 | 6  | ''
          management adds up to the most    | NM NM NM OOM OOM    | 2 | 7  | ''
          storage cards like a pool's rails | NNO NNO OOOO OOOO   | 4 | 12 | ''
          another build of the same card    | NNNN NNNN PP PP     | 4 | 12 | ''
          pools on two link layers          | N N E E             | 2 | 4  | ''
          one node has an extra card        | O O O O ON          | 1 | 5  | ''
          a pool's rail is lost             | NN NN OO OO O-      | 2 | 9  | RailMissing n4
          a rail of one pool alone is lost  | N N OOO OO-         | 3 | 7  | RailMissing n3
          a pool's port is down             | NN NN OO OO oO      | 2 | 9  | PortDown n4
          two nodes lost the same card      | NN NN NN N- N-      | 2 | 8  | RailMissing n3,RailMissing n4
          only management is left           | NM NM NM OOM OOM M  | 2 | 7  | RailMissing n5
          left on the rails' link layer     | Em Em m m           | 1 | 2  | RailMissing n2,RailMissing n3
          left on one of two hosts          | Em m                | 1 | 1  | RailMissing n1
          management is worth as much       | NM M                | 1 | 1  | RailMissing n1
          only storage cards are left       | NNO NNO NNO --O     | 2 | 6  | RailMissing n3,RailMissing n3
          management that no other has      | N N m m             | 1 | 2  | RailMissing n2,RailMissing n3
          alone on its link layer           | N N E               | 1 | 2  | RailMissing n2
          a whole pool is down              | N N o o             | 1 | 2  | PortDown n2,PortDown n3
          """)
  void eachNodesOwnCardsGoOnTheRailsUnlessItHasLostThem(
      String shape, String nodes, int rails, int ports, String failures) {
    Fabric fabric = fabric("{}", cluster(nodes));

    assertThat(String.join(",", failures(fabric))).as(shape).isEqualTo(failures);
    assertThat(fabric.rails()).hasSize(rails);
    assertThat(fabric.ports()).hasSize(ports);
    assertThat(fabric.findings()).noneMatch(finding -> Reason.of(finding).blocksPass());
  }

  @ParameterizedTest
  @ValueSource(strings = {"Nnnn Nnnn", "nee nee", "NN NN NN Oo Oo", "NN NN Oo", "N N OO"})
  void aFabricOfWhichAPartIsDownOrHasNoPeerIsNoPass(String nodes) {
    Verdict verdict = new Simulation("mode: Inspect", List.of(cluster(nodes))).run();

    assertThat(verdict.phase()).as(verdict.message()).isEqualTo(Phase.Error);
    assertThat(run(cluster(nodes)).phase()).isNotEqualTo(Phase.Passed);
  }

  @Test
  void mostLinksThatTrainedDownAreNoPoolOfTheirOwn() {
    Host[] hosts =
        IntStream.range(0, 5)
            .mapToObj(i -> host("n" + i, of("MT4129", i < 3 ? 100 : 400, infiniBand(0))))
            .toArray(Host[]::new);
    Verdict verdict =
        new Simulation("{}", List.of(hosts))
            .over(flow -> flow.touches("n0") || flow.touches("n1") || flow.touches("n2") ? 97 : 388)
            .run();

    assertThat(verdict.phase()).isNotEqualTo(Phase.Passed);
    assertThat(verdict.findings()).map(Finding::reason).contains("RailUnclear");
  }

  @Test
  void poolsMeetOnTheirSubnetsWhateverTheirPlaces() {
    Function<String, Host> older = name -> host(name, of("MT4125", 200, roce(0, "10.1.0.9/24")));
    Host[] newer = cluster("EE EE");

    assertThat(rail(fabric("{}", newer[0], newer[1], older.apply("a"), older.apply("b")), "rail1"))
        .containsExactly("n0/mlx5_1", "n1/mlx5_1", "a/mlx5_0", "b/mlx5_0");
  }

  @Test
  void portsThatShareASubnetMeetAndTheRestAreMatchedByTheNextKey() {
    Fabric fabric =
        fabric(
            "{}",
            host("a", roce(0, "10.1.0.1/24"), roce(1, "10.2.0.1/24"), roce(2, "10.3.0.1/24")),
            host("b", roce(0, "10.4.0.2/24"), roce(1, "10.5.0.2/24"), roce(2, "10.1.0.2/24")));

    assertThat(fabric.rails().stream().map(name -> rail(fabric, name)))
        .containsExactly(
            List.of("a/mlx5_0", "b/mlx5_2"),
            List.of("a/mlx5_1", "b/mlx5_1"),
            List.of("a/mlx5_2", "b/mlx5_0"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"MT4129", "MT4125"})
  void portsMeetOnTheirPlaneWhereEachSubnetHoldsSeveral(String otherModel) {
    var hosts = new Host[4];
    for (int node = 0; node < hosts.length; node++) {
      var ports = new PortDraft[4];
      for (int i = 0; i < ports.length; i++) {
        String address = "10.%d.%d.%d/16".formatted((i / 2 + node / 2) % 2, i, node + 1);
        ports[i] = of(node < 2 ? "MT4129" : otherModel, 400, roce(i, address));
      }
      hosts[node] = host("n" + node, ports);
    }

    Fabric fabric = fabric("{}", hosts);

    assertThat(fabric.rails())
        .hasSize(4)
        .allSatisfy(
            name ->
                assertThat(
                        fabric.ports().entrySet().stream()
                            .filter(each -> each.getKey().rail().equals(name))
                            .map(each -> GidSelection.subnetOf(each.getValue().port()))
                            .distinct())
                    .hasSize(1));
    assertThat(fabric.ports()).hasSize(16);
  }

  @ParameterizedTest
  @CsvSource({"2, half, Passed", "3, half, Passed", "1, half, Failed", "2, full, Failed"})
  void boardsOfOneChipAreHeldToTheirOwnRates(int slower, String board, Phase phase) {
    List<Host> hosts =
        IntStream.range(0, 5)
            .mapToObj(
                i ->
                    host(
                        "n" + i,
                        of("MT4129", i < slower ? 200 : 400, infiniBand(0))
                            .with(port -> port.boardId = i < slower ? board : "full")))
            .toList();

    assertThat(new Simulation("mode: Inspect", hosts).run().phase()).isEqualTo(phase);
  }

  @Test
  void aSubnetThatAllPortsShareMovesNone() {
    Fabric fabric =
        fabric(
            "{}",
            host("a", roce(0, "10.1.0.1/24"), roce(1, "10.1.0.2/24")),
            host("b", down(roce(0)), roce(1, "10.1.0.4/24")));

    assertThat(rail(fabric, "rail1")).containsExactly("a/mlx5_1", "b/mlx5_1");
    assertThat(failures(fabric)).containsExactly("PortDown b");
  }

  @Test
  void managementDevicesAreOnNoRailAndDoNotChooseTheKind() {
    Function<String, Host> node =
        name -> {
          PortDraft[] ports = cards(5);
          Stream.of(ports).skip(1).forEach(port -> port.role = Port.Role.NvSwitchManagement);
          ports[0] = older(0);
          ports[4].state = Port.State.Initializing;
          return host(name, ports);
        };
    Fabric fabric = fabric("{}", node.apply("a"), node.apply("b"));

    assertThat(fabric.rails()).containsExactly("rail0");
    assertThat(rail(fabric, "rail0")).containsExactly("a/mlx5_0", "b/mlx5_0");
    assertThat(fabric.findings()).isEmpty();
    assertThat(fabric.untested()).isEmpty();
  }

  @Test
  void idleVirtualFunctionsAreOnePortWithTheirPhysicalOne() {
    PortDraft physical = infiniBand(0);
    PortDraft[] ports = {
      physical,
      virtualFunction(1, infiniBand(1), physical),
      virtualFunction(2, infiniBand(2), physical)
    };
    var run = new Simulation("{}", List.of(host("a", ports), host("b", ports)));

    assertThat(run.run().phase()).isEqualTo(Phase.Passed);
    assertThat(run.measurements()).map(each -> each.client().device()).containsOnly("mlx5_0");
  }

  @Test
  void aVirtualFunctionStandsInForAPhysicalOneWithNoAddress() {
    PortDraft bare = roce(1);
    Fabric fabric =
        fabric(
            "{}",
            host(
                "a",
                roce(0, "10.1.0.1/24"),
                bare,
                virtualFunction(1, roce(2), bare),
                virtualFunction(2, roce(3, "10.2.0.1/24"), bare)),
            host("b", roce(0, "10.1.0.2/24"), roce(1, "10.2.0.2/24")));

    assertThat(rail(fabric, "rail1")).containsExactly("a/mlx5_3", "b/mlx5_1");
    assertThat(fabric.findings()).map(Finding::reason).containsExactly("RailsFound");
  }

  @Test
  void oneEndThatNeedsAGrhGivesItsWholeRailGids() {
    PortDraft plain =
        infiniBand(0).with(port -> port.gids.add(new Gid(0, Gid.Type.InfiniBand, "fe80::1")));
    plain.addresses.add(new IpAddress("10.0.0.1", 24, "ib0"));
    PortDraft guest = infiniBand(0).with(port -> port.needsGrh = true);

    assertThat(fabric("{}", host("a", plain), host("b", guest)).findings())
        .map(Finding::reason, Finding::node)
        .containsExactly(tuple("NoUsableGid", "b"));
    guest.gids.add(new Gid(0, Gid.Type.InfiniBand, "fe80::2"));
    assertThat(fabric("{}", host("a", plain), host("b", guest)).ports().values())
        .map(port -> port.endpoint().gid().value(), port -> port.endpoint().address())
        .containsExactly(tuple("fe80::1", "10.0.0.1"), tuple("fe80::2", null));
    assertThat(fabric("{}", host("a", plain)).ports().values())
        .allMatch(port -> port.endpoint().gid() == null);
  }

  @ParameterizedTest
  @CsvSource({
    "0x7fff 0x8012, 0x7fff 0x8012, 0x8012",
    "0xffff 0x8012, 0x7fff 0x8012,",
    "0x8001 0x8012, 0x8002 0x0012, 0x8012",
    "0x7fff 0x0003 0x8012, 0x7fff 0x8003 0x8012, 0x8012",
    "0x8012 0xffff, 0xffff 0x8012, 0x8012",
    "0x7fff 0x0012, 0x7fff 0x0012,"
  })
  void aPairUsesAPartitionInWhichItCanTalk(String ours, String theirs, Integer key) {
    Function<String, PortDraft> card =
        table ->
            infiniBand(0)
                .with(
                    port ->
                        port.partitionKeys =
                            Stream.of(table.split(" ", -1)).map(Integer::decode).toList());
    var run =
        new Simulation("{}", List.of(host("a", card.apply(ours)), host("b", card.apply(theirs))));
    var _ = run.run();

    assertThat(run.measurements()).map(each -> each.route().partitionKey()).containsOnly(key);
  }

  @Test
  void aLimitOfZeroIsUnknown() {
    PortDraft card =
        infiniBand(0).with(port -> port.limits = new Card.Limits(0, 0, 0, 0, false, false));

    assertThat(run(host("a", card), host("b", card)).phase()).isEqualTo(Phase.Passed);
  }
}
