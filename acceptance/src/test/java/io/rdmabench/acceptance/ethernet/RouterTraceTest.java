package io.rdmabench.acceptance.ethernet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.model.host.Gid;
import io.rdmabench.model.host.IpAddress;
import io.rdmabench.model.json.Json;
import io.rdmabench.model.topology.FlowRoute;
import io.rdmabench.model.workload.Endpoint;
import io.rdmabench.model.workload.PathAttributes;
import io.rdmabench.runner.host.ethernet.RouterTrace;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Traces through two leaves and four spines of Linux, which limit their ICMP errors as it does by
 * default. The leaves say which spine is the right one.
 */
@Tag("programs")
class RouterTraceTest {
  private static final int LABEL = 0x1234;
  private static final int SPINES = 4;
  private static final int SENDER_SUBNET = 100;
  private static final int PEER_SUBNET = 101;

  private final Namespaces network = new Namespaces();

  /** An address family. Subnet N joins the first leaf to spine N, and 10 + N the second. */
  enum Family {
    V4("10.0.%d.%d", 24),
    V6("fd00:%d::%d", 64);

    private final String format;
    private final int prefixLength;

    Family(String format, int prefixLength) {
      this.format = format;
      this.prefixLength = prefixLength;
    }

    String address(int subnet, int host) {
      return IpAddress.text(InetAddress.ofLiteral(format.formatted(subnet, host)).getAddress());
    }

    String withPrefix(int subnet, int host) {
      return address(subnet, host) + "/" + prefixLength;
    }
  }

  /** Prints the routes of a number of traces, a line each. */
  static final class Tracer {
    static void main(String[] arguments) {
      var path = new PathAttributes(1024, 26, 0, null, LABEL, false);
      for (int left = Integer.parseInt(arguments[3]); left > 0; left--) {
        int others = Integer.parseInt(arguments[2]);
        IO.println(Json.write(RouterTrace.of(end(arguments[0]), end(arguments[1]), path, others)));
      }
    }

    private static Endpoint end(String address) {
      return new Endpoint(address, "0", "rxe0", 1, new Gid(1, Gid.Type.RoceV2, address), address);
    }
  }

  @AfterEach
  void noProbeHasReachedThePeersRocePort() {
    try (network) {
      assertThat(rocePacketsAt("peer")).isZero();
    }
  }

  private void join(Family family, int subnet, String lower, String upper) {
    network.cable(lower, upper, upper, lower);
    network.shell(lower, "ip address add $1 dev $2", family.withPrefix(subnet, 1), upper);
    network.shell(upper, "ip address add $1 dev $2", family.withPrefix(subnet, 2), lower);
  }

  private void route(Family family, String router, int subnet, List<String> gateways) {
    network
        .in(router, "ip", "route", "replace", family.withPrefix(subnet, 0))
        .with(gateways.stream().flatMap(via -> Stream.of("nexthop", "via", via)).toArray())
        .run()
        .ok();
  }

  private void addRouter(String name) {
    network.shell(
        name,
        """
        cd /proc/sys/net
        echo 1 | tee ipv4/ip_forward ipv6/conf/all/forwarding ipv4/fib_multipath_hash_seed
        echo 3 | tee ipv?/fib_multipath_hash_policy
        echo $((0x37)) | tee ipv?/fib_multipath_hash_fields
        """);
  }

  private void build(Family family) {
    List.of("leaf0", "leaf1").forEach(this::addRouter);
    join(family, SENDER_SUBNET, "sender", "leaf0");
    join(family, PEER_SUBNET, "peer", "leaf1");
    route(family, "sender", PEER_SUBNET, List.of(family.address(SENDER_SUBNET, 2)));
    route(family, "peer", SENDER_SUBNET, List.of(family.address(PEER_SUBNET, 2)));
    for (int spine = 0; spine < SPINES; spine++) {
      addRouter("spine" + spine);
      join(family, spine, "leaf0", "spine" + spine);
      join(family, 10 + spine, "leaf1", "spine" + spine);
      route(family, "spine" + spine, SENDER_SUBNET, List.of(family.address(spine, 1)));
      route(family, "spine" + spine, PEER_SUBNET, List.of(family.address(10 + spine, 1)));
    }
    route(family, "leaf0", PEER_SUBNET, spines(family, 0));
    route(family, "leaf1", SENDER_SUBNET, spines(family, 10));
    countRocePackets(family, "peer", "leaf1", "u32 0 0");
  }

  /** Mirrors those that match to an idle link, whose counter any kernel has. */
  private void countRocePackets(Family family, String where, String link, String match) {
    network.shell(
        where,
        """
        echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
        ip link add name roce up type veth peer name sink; ip link set sink up
        tc qdisc add dev $1 ingress
        tc filter add dev $1 ingress protocol $2 u32 match $3 protocol 17 0xff \\
          match $3 dport 4791 0xffff match $4 action mirred egress mirror dev roce
        """,
        link,
        family == Family.V4 ? "ip" : "ipv6",
        family == Family.V4 ? "ip" : "ip6",
        match);
  }

  private int rocePacketsAt(String where) {
    return Integer.parseInt(
        network.shell(where, "cat /sys/class/net/roce/statistics/tx_packets").strip());
  }

  /** For IPv6, "ip route get" does not hash as forwarding does. It does follow rules. */
  private void chooseIpv6SpinesByRules() {
    network.shell(
        "leaf0",
        """
        for port in $(seq $1 $(($1 + 15))); do
          ip -6 rule add ipproto udp sport $port dport 4791 table $port
          ip route add default via fd00:$((port % 4))::2 table $port
        done
        """,
        PathAttributes.udpSourcePortOf(LABEL));
  }

  private static List<String> spines(Family family, int firstSubnet) {
    return IntStream.range(0, SPINES).mapToObj(n -> family.address(firstSubnet + n, 2)).toList();
  }

  private List<List<FlowRoute>> trace(Family family, String target, int otherLabels, int times) {
    return network
        .in("sender", Namespaces.withoutCapabilities())
        .with(Namespaces.java(Tracer.class))
        .with(family.address(SENDER_SUBNET, 1), target, otherLabels, times)
        .run()
        .ok()
        .lines()
        .map(line -> List.of(Json.read(line, FlowRoute[].class)))
        .toList();
  }

  private List<FlowRoute> trace(Family family, int otherLabels) {
    return trace(family, family.address(PEER_SUBNET, 1), otherLabels, 1).getFirst();
  }

  /** The gateway that the sender's leaf chooses for a label. */
  private String spineOf(Family family, int label) {
    return network
        .in("leaf0", "ip", "route", "get", family.address(PEER_SUBNET, 1))
        .with("from", family.address(SENDER_SUBNET, 1), "iif", "sender", "ipproto", "udp")
        .with("sport", PathAttributes.udpSourcePortOf(label), "dport", 4791)
        .run()
        .ok()
        .replaceFirst("(?s).* via (\\S+).*", "$1");
  }

  private String ownSpine() {
    return "spine" + spines(Family.V4, 0).indexOf(spineOf(Family.V4, LABEL));
  }

  private static List<String> routers(FlowRoute route) {
    return route.hops().stream().map(FlowRoute.Hop::node).toList();
  }

  @ParameterizedTest
  @EnumSource
  void eachLabelGetsTheSpineThatItsLeafChooses(Family family) {
    build(family);
    if (family == Family.V6) {
      chooseIpv6SpinesByRules();
    }

    List<FlowRoute> routes = trace(family, 15);

    assertThat(routes.getFirst().flowLabel()).isEqualTo(LABEL);
    assertThat(routes)
        .hasSizeGreaterThan(8)
        .allSatisfy(
            route ->
                assertThat(routers(route))
                    .hasSize(3)
                    .doesNotContainNull()
                    .startsWith(
                        family.address(SENDER_SUBNET, 2), spineOf(family, route.flowLabel())));
    assertThat(routes.stream().map(route -> routers(route).get(1)).distinct())
        .hasSizeGreaterThan(1);
  }

  @ParameterizedTest
  @CsvSource({"V4, u16 0x4568 0xffff at 0", "V6, u32 0x66801234 0xffffffff at 0"})
  void aProbeHasTheDscpAndTheIpv6FlowLabelOfItsFlow(Family family, String headerStart) {
    build(family);
    countRocePackets(family, "leaf0", "sender", headerStart);

    trace(family, 0);

    assertThat(rocePacketsAt("leaf0")).isPositive();
  }

  @Test
  void theOwnLabelIsFoundAfterEarlierTracesHaveUsedUpTheRoutersAnswers() {
    build(Family.V4);
    String spine = spineOf(Family.V4, LABEL);

    assertThat(trace(Family.V4, Family.V4.address(PEER_SUBNET, 1), 15, 9))
        .hasSize(9)
        .allSatisfy(routes -> assertThat(routers(routes.getFirst())).hasSize(3).contains(spine));
  }

  @Test
  void aRouterThatDoesNotAnswerKeepsItsPlace() {
    build(Family.V4);
    network.shell(ownSpine(), "ip route replace blackhole $1", "10.0.100.0/24");
    route(Family.V4, "leaf1", SENDER_SUBNET, List.of(answeringSpine()));

    assertThat(routers(trace(Family.V4, 0).getFirst()))
        .hasSize(3)
        .startsWith("10.0.100.2", null)
        .last()
        .isNotNull();
  }

  private String answeringSpine() {
    return spines(Family.V4, 10).get(ownSpine().equals("spine0") ? 1 : 0);
  }

  @Test
  void aDeadPathGivesTheRoutersThatStillAnswer() {
    build(Family.V4);
    network.shell("peer", "ip address flush dev leaf1");

    assertThat(routers(trace(Family.V4, 0).getFirst()))
        .hasSize(3)
        .startsWith("10.0.100.2", spineOf(Family.V4, LABEL));
  }

  @Test
  void noProbeReachesThePeerOverAShorterPath() {
    build(Family.V4);
    join(Family.V4, 20, "leaf0", "leaf1");
    network.shell(
        "leaf0",
        "ip rule add ipproto udp dport 4791 table 7; ip route add default via 10.0.20.2 table 7");

    assertThat(routers(trace(Family.V4, 3).getFirst())).doesNotContainNull();
    assertThat(rocePacketsAt("peer")).isZero();
  }

  @Test
  void aLongPathGivesEachRouterAndAShortCutEndsAtTheLast() {
    build(Family.V4);
    List<String> chain = List.of("leaf0", "up", "core", "down", "leaf1");
    for (int link = 1; link < chain.size(); link++) {
      addRouter(chain.get(link));
      join(Family.V4, 30 + link, chain.get(link - 1), chain.get(link));
      route(Family.V4, chain.get(link - 1), PEER_SUBNET, List.of(Family.V4.address(30 + link, 2)));
      route(Family.V4, chain.get(link), SENDER_SUBNET, List.of(Family.V4.address(30 + link, 1)));
    }
    network.shell(
        "leaf0",
        "ip rule add ipproto udp sport $1 dport 4791 table 7; ip route add default via 10.0.0.2"
            + " table 7",
        PathAttributes.udpSourcePortOf(LABEL + 1));

    assertThat(trace(Family.V4, 1))
        .map(RouterTraceTest::routers)
        .containsExactly(
            List.of("10.0.100.2", "10.0.31.2", "10.0.32.2", "10.0.33.2", "10.0.34.2"),
            List.of("10.0.100.2", "10.0.0.2", "10.0.34.2"));
  }

  @Test
  void oneSubnetHasNoRoutersAndNoRouteHasNoTrace() {
    build(Family.V4);

    assertThat(trace(Family.V4, "10.0.100.9", 3, 1).getFirst())
        .containsExactly(new FlowRoute(LABEL, List.of()));
    assertThat(trace(Family.V4, "10.0.200.9", 3, 1).getFirst()).isEmpty();
  }
}
