package io.rdmabench.acceptance.ethernet;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.Command;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.measurement.Latency;
import io.rdmabench.model.measurement.Measurement;
import io.rdmabench.model.results.Report;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** TCP between two runners, through the kernel's own stack and a bridge. */
@Tag("programs")
class TcpTest {
  private static final String ONE_TEST = "tests: [{transport: TCP, duration: 100ms}]";

  private static final String RDMA =
      "{iterations: 1000, verify: false, expect: [{minBandwidth: 1Mb/s}]}";

  private static final String ONE_WAY =
      "\npattern: {type: Pairs, pairs: [{client: client, server: server}]}";

  private TcpHosts hosts;

  @BeforeEach
  void boot(@TempDir Path folder) {
    hosts =
        new TcpHosts(
            List.of(
                Command.java(),
                "@" + Command.ROOT.resolve("packaging/jvm.options"),
                "-XX:TieredStopAtLevel=1",
                "-jar",
                Command.ROOT.resolve("cli/target/rdmabench.jar")),
            folder);
  }

  @AfterEach
  void shutDown() {
    hosts.close();
  }

  /** The first route to the subnet is then that of ib0. */
  private void putBothPortsInOneSubnet() {
    int number = 0;
    for (String host : List.of("client", "server")) {
      hosts.network.shell(
          host,
          "ip address flush dev ib1; ip address add 10.1.0.$1/24 dev ib0; ip address add"
              + " 10.1.0.1$1/24 dev ib1",
          ++number);
    }
  }

  /** As if this port of the server had answered ARP. */
  private void pointClientAt(String port) {
    String mac = hosts.network.shell("server", "cat /sys/class/net/$1/address", port).strip();
    hosts.network.shell(
        "client", "ip neighbour replace $1 lladdr $2 dev ib1", TcpHosts.SERVER_ADDRESS, mac);
  }

  private long bytesSentOn(String port) {
    return Long.parseLong(
        hosts.network.shell("client", "cat /sys/class/net/$1/statistics/tx_bytes", port).strip());
  }

  private static Finding first(Report report) {
    return report.findings().getFirst();
  }

  @Test
  void tcpIsMeasuredBesideRdmaOnItsOwnPortThoughTheRoutesPreferAnother() {
    putBothPortsInOneSubnet();
    for (String host : List.of("client", "server")) {
      hosts.network.shell(
          host, "cd /proc/sys/net/ipv4/conf; echo 1 >all/arp_ignore; echo 2 >all/rp_filter");
    }
    hosts.shape(100);

    Report report =
        hosts
            .run(
                """
                tests:
                - {iterations: 1000, verify: false, expect: [{minBandwidth: 1Mb/s}]}
                - {transport: TCP, iterations: 20, queuePairs: [3], threads: 2, messageSizes: [100003]}
                - {name: all, transport: TCP, duration: 200ms, pattern: {type: AllToAll}}
                - {name: both, transport: TCP, duration: 200ms, bidirectional: true}
                - {transport: TCP, measure: Latency, iterations: 5, queuePairs: [2], messageSizes: [2, 1Mi]}
                """)
            .run()
            .report();

    assertThat(report.phase()).as(report.message()).isEqualTo(Phase.Passed);
    Map<String, List<Measurement>> byTest =
        report.measurements().stream().collect(groupingBy(Measurement::test));
    assertThat(byTest).containsOnlyKeys("write-bw", "tcp-bw", "all", "both", "tcp-lat");
    assertThat(byTest.get("tcp-bw"))
        .allSatisfy(
            measured -> {
              assertThat(measured.messages()).isEqualTo(60);
              assertThat(measured.verified()).isTrue();
              assertThat(measured.route().mtuBytes()).isEqualTo(1500);
              // Counted as it entered the sockets' buffers, it would be far above the link's rate.
              assertThat(measured.oneWayGbps()).isLessThan(0.11);
            });
    assertThat(byTest.get("both"))
        .allSatisfy(measured -> assertThat(measured.directions()).isNotNull());
    assertThat(byTest.get("tcp-lat"))
        .allSatisfy(
            measured -> {
              assertThat(measured.messages()).isEqualTo(10);
              assertThat(measured.latencyMicros().kind()).isEqualTo(Latency.Kind.HalfRoundTrip);
            });
    assertThat(bytesSentOn("ib1")).isGreaterThan(60 * 100_003);
    assertThat(bytesSentOn("ib0")).isLessThan(100_000);
  }

  @Test
  void aMacvlanWithOnlyIpv6CarriesItAsInAPod() {
    int number = 0;
    for (String host : List.of("client", "server")) {
      hosts.network.shell(
          host,
          """
          ip address flush dev ib1; ip link set ib1 down; ip link set ib1 name parent up
          ip link add name ib1 up link parent type macvlan mode bridge
          ip address add 2001:db8::$1/64 dev ib1 nodad
          """,
          ++number);
    }

    Report report = hosts.run(ONE_TEST + ONE_WAY).run().report();

    assertThat(report.phase()).as(report.message()).isEqualTo(Phase.Passed);
    Measurement measured = report.measurements().getFirst();
    assertThat(measured.server().address()).isEqualTo("2001:db8::2");
    assertThat(bytesSentOn("parent"))
        .isGreaterThan(measured.messages() * measured.messageSizeBytes());
  }

  @Test
  void packetsThatArriveOnTheOtherPortOfTheSubnetGiveNoFigureAndNoBlame() {
    putBothPortsInOneSubnet();
    pointClientAt("ib0");

    Report report = hosts.run(ONE_TEST + ONE_WAY).run().report();

    assertThat(report.phase()).isEqualTo(Phase.Error);
    assertThat(report.measurements()).isEmpty();
    assertThat(first(report).message()).contains("ib1 is in one subnet with ib0");
    assertThat(first(report).remedy()).contains("arp_ignore=1");
  }

  @Test
  void aPathThatDropsLargePacketsFailsWithoutBlameOnHardware() {
    for (String host : List.of("client", "server")) {
      hosts.network.shell(host, "ip link set ib1 mtu 9000 gso_max_segs 1");
    }

    Report report = hosts.run(ONE_TEST + ONE_WAY).run().report();

    assertThat(first(report).reason()).isEqualTo("TcpUnreachable");
    assertThat(first(report).message())
        .contains("no message got through", "server has 10.1.0.12 on ib1, with MTU 9000");
  }

  @Test
  void aPathThatDropsAllAsAFirewallDoesFailsWithThePortsToOpenAndRdmaStillRuns() {
    pointClientAt("ib1");
    hosts.network.shell("switch", "tc qdisc replace dev server-ib1 root pfifo limit 0");

    Report report =
        hosts.run("tests: [{transport: TCP}, %s]".formatted(RDMA) + ONE_WAY).run().report();

    assertThat(report.measurements()).extracting(Measurement::test).containsOnly("write-bw");
    assertThat(first(report).reason()).isEqualTo("TcpUnreachable");
    assertThat(first(report).message()).contains("TCP port 18521 did not answer in 6s");
    assertThat(first(report).remedy()).contains("18521 to 18648");
  }

  @Test
  void aPortWithoutAnAddressStillRunsRdma() {
    hosts.network.shell("client", "ip address flush dev ib1");

    Report report = hosts.run("tests: [{transport: TCP}, %s]".formatted(RDMA)).run().report();

    assertThat(report.phase()).isEqualTo(Phase.Error);
    assertThat(first(report).message()).contains("On client/paced0: The port has no IP address");
    assertThat(report.measurements()).extracting(Measurement::test).containsOnly("write-bw");
  }
}
