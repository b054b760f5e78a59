package io.rdmabench.acceptance.subnet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rdmabench.acceptance.Command;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.topology.CableEnd;
import io.rdmabench.model.topology.FlowRoute;
import io.rdmabench.model.topology.SubnetSurvey;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.runner.subnet.SubnetProbe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The routes that opensm sets in ibsim, as we read them and as ibtracert does. */
@Tag("programs")
class SubnetRoutesTest {
  /** Such as {@code [5] -> switch port {0x0000000000200004}[1] lid 9-9 "spine1"}. */
  private static final Pattern TRACED_HOP =
      Pattern.compile("(?m)^\\[(\\d+)] -> .*}\\[(\\d+)] lid \\S+ \"(.*)\"$");

  @TempDir Path folder;
  private SimulatedSubnet subnet;
  private Topology topology;

  @BeforeEach
  void start() throws IOException {
    subnet = SimulatedSubnet.managedFrom("host1", folder, new FatTree(3, 4, 4).text());
    topology = survey();
  }

  @AfterEach
  void stop() {
    subnet.close();
  }

  @Test
  void theTablesGiveTheRouteOfIbtracertForEveryPairAlsoAroundAPulledCable() {
    subnet.unlink("leaf2", 6);
    topology = survey();

    assertThat(hosts()).hasSize(16);
    for (CableEnd from : hosts()) {
      for (CableEnd to : hosts().stream().filter(other -> !other.equals(from)).toList()) {
        assertThat(topology.route(from, to).orElseThrow())
            .map(cable -> hop(cable.near().port().name(), cable.far()))
            .isEqualTo(ibtracert(from, to));
      }
    }
  }

  @Test
  void aFlowsRouteIsThatOfIbtracert() throws IOException {
    List<CableEnd> peers = hosts().stream().filter(peer -> !peer.equals(host(2))).toList();

    List<FlowRoute> routes = follow(peers, () -> {});

    assertThat(routes).hasSize(15);
    for (int i = 0; i < peers.size(); i++) {
      assertThat(routes.get(i).hops())
          .map(hop -> hop(hop.port(), farEnd(hop)))
          .isEqualTo(ibtracert(host(2), peers.get(i)));
    }
  }

  @Test
  void errorsDuringAFlowShowOnTheHopThatReceivedThem() throws IOException {
    CableEnd spine = topology.route(host(2), host(16)).orElseThrow().get(1).far();
    int port = Integer.parseInt(spine.port().name());
    subnet.setCounter(spine.nodeName(), port, "SymbolErrorCounter", 1000);

    FlowRoute route =
        follow(
                List.of(host(16)),
                () -> subnet.setCounter(spine.nodeName(), port, "SymbolErrorCounter", 1234))
            .getFirst();

    assertThat(route.hops())
        .map(hop -> hop.receiver().events())
        .map(Map::copyOf)
        .containsExactly(Map.of(), Map.of("symbol_error", 234L), Map.of(), Map.of());
    assertThat(route.hops()).allSatisfy(hop -> assertThat(hop.sender().events()).isEmpty());
  }

  @Test
  void aRouteThatChangedDuringAFlowIsNotClaimed() throws IOException {
    CableEnd uplink = topology.route(host(2), host(16)).orElseThrow().get(1).near();

    List<FlowRoute> routes =
        follow(
            List.of(host(16), host(3)),
            () -> subnet.unlink("leaf1", Integer.parseInt(uplink.port().name())));

    assertThat(routes.get(0)).isNull();
    assertThat(routes.get(1).hops()).hasSize(2);
  }

  private Topology survey() {
    String json = subnet.on("host2", SubnetProbe.command("survey")).run().ok();
    SubnetSurvey survey = Json.read(json, SubnetSurvey.class);
    assertThat(survey.obstacle()).isNull();
    return new Topology(survey.nodes());
  }

  private List<FlowRoute> follow(List<CableEnd> peers, Runnable meanwhile) throws IOException {
    Path go = folder.resolve("go");
    Command probe =
        SubnetProbe.command("routes", go)
            .with(peers.stream().map(peer -> peer.port().lid()).toArray());
    try (Command.Running running = subnet.on("host2", probe).start()) {
      await()
          .atMost(Duration.ofMinutes(2))
          .until(() -> running.err().contains("followed") || !running.process().isAlive());
      meanwhile.run();
      Files.createFile(go);
      return Arrays.asList(
          Json.read(running.finish(Duration.ofMinutes(2)).ok(), FlowRoute[].class));
    }
  }

  private List<String> ibtracert(CableEnd from, CableEnd to) {
    String output =
        subnet.tool("host3", "ibtracert").with(from.port().lid(), to.port().lid()).run().ok();
    return TRACED_HOP
        .matcher(output)
        .results()
        .map(hop -> "%s -> %s[%s]".formatted(hop.group(1), hop.group(3), hop.group(2)))
        .toList();
  }

  private static String hop(String exit, CableEnd reached) {
    return "%s -> %s[%s]".formatted(exit, reached.node().description(), reached.port().name());
  }

  private CableEnd farEnd(FlowRoute.Hop hop) {
    return topology.end(hop.node(), hop.port()).flatMap(topology::cableAt).orElseThrow().far();
  }

  private List<CableEnd> hosts() {
    return topology.nodes().stream()
        .filter(node -> !node.isSwitch())
        .map(node -> topology.end(node.id(), "1").orElseThrow())
        .toList();
  }

  private CableEnd host(int number) {
    return hosts().stream()
        .filter(host -> host.node().description().startsWith("host" + number + " "))
        .findFirst()
        .orElseThrow();
  }
}
