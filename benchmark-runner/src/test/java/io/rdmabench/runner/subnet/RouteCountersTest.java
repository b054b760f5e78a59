package io.rdmabench.runner.subnet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.model.protocol.SurveyStep.LocalPort;
import io.rdmabench.model.topology.FlowRoute;
import io.rdmabench.runner.MeasurementException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RouteCountersTest {
  private final FakeSubnets fabric = FakeSubnets.leafSpine();
  private final RouteTracer tracer =
      new RouteTracer(fabric, new LocalPort("mlx5_0", 1), fabric.clock);
  private final int peerLid = fabric.port("host4", 1).lid;

  @Test
  void eachHopHasTheRiseAtBothEndsOfItsCable() {
    fabric.port("spine2", 1).setSymbolErrors(100);
    RouteCounters route = follow().orElseThrow();
    fabric.port("host1", 1).setSymbolErrors(1);
    fabric.port("spine2", 1).setSymbolErrors(120);
    fabric.port("spine1", 1).setSymbolErrors(5);

    assertThat(route.finish().orElseThrow().hops())
        .map(
            hop ->
                "%s[%s] %s %s"
                    .formatted(
                        hop.node(), hop.port(), hop.sender().events(), hop.receiver().events()))
        .containsExactly(
            "0000000000000500[1] {symbol_error=1} {}",
            "0000000000000100[4] {} {symbol_error=20}",
            "0000000000000400[2] {} {}",
            "0000000000000200[2] {} {}");
    assertThat(fabric.openAgents).isZero();
  }

  @Test
  void aRouteThatChangedIsNotClaimed() {
    RouteCounters route = follow().orElseThrow();
    fabric.node("leaf1").portByLid.put(peerLid, 3);

    assertThat(route.finish()).isEmpty();
  }

  @Test
  void oneAdaptiveSwitchOnTheWayLeavesNoRoute() {
    fabric.node("leaf2").adaptiveRoutingInfo = 1;

    assertThat(follow()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "no entry, 255",
    "the switch itself, 0",
    "another host, 1",
    "a loop, 3",
    "no cable, 6"
  })
  void aTableThatDoesNotLeadToThePeerGivesNoRoute(String what, int exit) {
    fabric.node("leaf2").portByLid.put(peerLid, exit);

    assertThat(follow()).as(what).isEmpty();
    assertThat(fabric.clock.elapsed()).isLessThan(Duration.ofSeconds(2));
    assertThat(RouteCounters.follow(tracer, fabric.port("host2", 1).lid)).isPresent();
  }

  @Test
  void aPeersFurtherLidHasItsOwnRoute() {
    fabric.port("host4", 1).lmc = 1;
    Map.of("leaf1", 3, "spine1", 2, "leaf2", 2)
        .forEach((name, exit) -> fabric.node(name).portByLid.put(peerLid + 1, exit));

    FlowRoute route =
        RouteCounters.follow(tracer, peerLid + 1).orElseThrow().finish().orElseThrow();

    assertThat(route.hops()).map(FlowRoute.Hop::port).containsExactly("1", "3", "2", "2");
  }

  @Test
  void aFlowWithinOnePortHasNoRoute() {
    assertThat(RouteCounters.follow(tracer, fabric.port("host1", 1).lid)).isEmpty();
  }

  @Test
  void hiddenSwitchesAreAskedOnce() {
    fabric.node("leaf1").answersLeft = 0;
    assertThat(follow()).isEmpty();
    fabric.sent.clear();

    assertThat(follow()).isEmpty();
    assertThat(fabric.sent).isEmpty();
  }

  @Test
  void aPortThatCannotBeOpenedGivesNoRoute() {
    fabric.refusal = MeasurementException.setup("The file cannot be opened.", "Run as root.");

    assertThat(follow()).isEmpty();
  }

  @Test
  void silentCountersDelayATraceByAtMostTwoSeconds() {
    fabric.nodes.values().forEach(node -> node.hidesCounters = true);

    assertThat(follow()).isPresent();
    assertThat(fabric.clock.elapsed()).isLessThan(Duration.ofSeconds(2));
  }

  @Test
  void aNodeThatGaveNoCountersIsNotWaitedForAgain() {
    fabric.node("host4").hidesCounters = true;
    RouteCounters route = follow().orElseThrow();
    fabric.sent.clear();

    FlowRoute.Hop last = route.finish().orElseThrow().hops().getLast();

    assertThat(last.sender()).isNotNull();
    assertThat(last.receiver()).isNull();
    assertThat(fabric.sent).noneMatch(query -> query.lid() == peerLid);
  }

  private Optional<RouteCounters> follow() {
    return RouteCounters.follow(tracer, peerLid);
  }
}
