package io.rdmabench.cli.dump;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmabench.analysis.cabling.CablingChecks;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.host.PortLink.Speed;
import io.rdmabench.model.topology.LinkRate;
import io.rdmabench.model.topology.Topology;
import io.rdmabench.model.topology.TopologyNode;
import io.rdmabench.model.topology.TopologyNode.Kind;
import io.rdmabench.model.topology.TopologyPort;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DumpTest {
  private static final String PLAIN =
      """
      #
      # Topology file: generated on Mon Jan  4 10:00:00 2027
      #

      vendid=0x2c9
      devid=0xd2f2
      sysimgguid=0xa0
      switchguid=0xa1(a1)
      Switch\t65 "S-00000000000000a1"\t\t# "MF0;leaf1:MQM9700/U1" enhanced port 0 lid 3 lmc 0
      [1]\t"H-00000000000000b0"[2](b2) \t\t# "gpu1 mlx5_0" lid 7 4xNDR
      [2]\t"R-00000000000000c0"[1](c1) \t\t# "gateway" lid 8 4xNDR

      vendid=0x2c9
      devid=0x1021
      caguid=0xb0
      Ca\t2 "H-00000000000000b0"\t\t# "gpu1 mlx5_0"
      [2](b2) \t"S-00000000000000a1"[1]\t\t# lid 7 lmc 0 "MF0;leaf1:MQM9700/U1" lid 3 4xNDR

      vendid=0x2c9
      devid=0x1
      rtguid=0xc0
      Rt\t1 "R-00000000000000c0"\t\t# "gateway"
      [1](c1) \t"S-00000000000000a1"[2]\t\t# lid 8 lmc 0 "MF0;leaf1:MQM9700/U1" lid 3 4xNDR
      """;

  @Test
  void nodesKeepTheirGuidsChipsAndKinds() {
    List<TopologyNode> nodes = parse(PLAIN).nodes();

    assertThat(nodes)
        .extracting(TopologyNode::kind)
        .containsExactly(Kind.Switch, Kind.Adapter, Kind.Router);
    assertThat(nodes.getFirst())
        .extracting(
            TopologyNode::id,
            TopologyNode::systemImageGuid,
            TopologyNode::deviceId,
            TopologyNode::portCount)
        .containsExactly("00000000000000a1", "00000000000000a0", 0xd2f2, 65);
    assertThat(nodes.get(1).ports())
        .containsExactly(
            TopologyPort.to("2", "00000000000000a1", "1", new LinkRate(4, Speed.NDR))
                .withAddress("00000000000000b2", 7));
  }

  @Test
  void aCopiedScreenInAnyEncodingIsTheSameDump() throws IOException {
    String screen =
        "Last login: Monday\n"
            + "[root@ufm ~]# ibnetdiscover --show\n"
            + "DR path slid 0; dlid 0; 0 -> new Switch\n"
            + PLAIN.replace("\t", " \u00a0 ")
            + "root@ufm:~# ";
    for (Charset charset : List.of(UTF_8, UTF_16LE)) {
      byte[] bytes = ("\ufeff" + screen.replace("\n", "\r\n")).getBytes(charset);

      assertThat(Dump.read("dump", new ByteArrayInputStream(bytes))).isEqualTo(parse(PLAIN));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"$", "bash-5.1#", "(base) root@n1:~#", "(venv) [me@n1 ~]$", "n1:~#"})
  void promptsAreSkipped(String prompt) {
    assertThat(parse(prompt + " ibnetdiscover\n" + PLAIN + prompt + " ")).isEqualTo(parse(PLAIN));
  }

  @Test
  void aFileMayHoldSeveralSubnetsOrOneTwice() {
    assertThat(parse(PLAIN + PLAIN)).isEqualTo(parse(PLAIN));
    for (PrintedForm form : PrintedForm.values()) {
      var one = new RandomSubnet(1);
      var other = new RandomSubnet(2);

      assertThat(RandomSubnet.cablesOf(parse(form.print(one) + form.print(other))))
          .as(form.name())
          .isEqualTo(
              Stream.concat(one.cables().stream(), other.cables().stream()).sorted().toList());
    }
  }

  @Test
  void twoDumpsThatDisagreeAreRefused() {
    assertThatThrownBy(() -> parse(PLAIN + PLAIN.replace("0b0", "0d0")))
        .hasMessageContainingAll("line 33", "a second cable");
  }

  @Test
  void aWarningOfAFailedQueryIsReportedAndANoteIsNot() {
    assertThat(parse("ibwarn: [42] sim_connect: attached as client 1\n" + PLAIN).findings())
        .isEmpty();
    assertThat(
            parse(
                    "\n"
                        + "src/query_smp.c:197; umad (DR path slid 0; dlid 0; 0,1,9 Attr 0x11:0)"
                        + " bad status 110; Connection timed out\n"
                        + PLAIN)
                .findings())
        .singleElement()
        .extracting(Finding::message)
        .asString()
        .contains("1 warning", "line 2");
  }

  @Test
  void aFailedToolIsQuoted() {
    assertThatThrownBy(
            () -> parse("ibwarn: [42] mad_rpc_open_port: can't open UMAD port ((null):0)\n"))
        .hasMessageContainingAll("line 1", "can't open", "as root");
  }

  @ParameterizedTest
  @ValueSource(strings = {"4xGDR", "4x???", "??SDR"})
  void anUnknownRateIsSaidAndNotGuessed(String rate) {
    Dump dump = parse(PLAIN.replace("4xNDR", rate));

    assertThat(dump.nodes().getFirst().ports()).extracting(TopologyPort::link).containsOnlyNulls();
    assertThat(dump.findings())
        .singleElement()
        .extracting(Finding::message)
        .asString()
        .contains("4 of the 4 cabled ports");
  }

  @Test
  void theOldestVersionsPrintNeitherQuotesNorRates() {
    Dump dump =
        parse(
            """
            switchguid=0xa1
            Switch\t24 "S-00000000000000a1"\t\t# ISR9024 Voltaire port 0 lid 6
            [22]\t"H-00000000000000b0"[1]

            hcaguid=0xb0
            Hca\t2 "H-00000000000000b0"\t\t# MT23108 InfiniHost
            [1]\t"S-00000000000000a1"[22]\t\t# lid 4 lmc 0
            """);

    assertThat(RandomSubnet.cablesOf(dump))
        .contains(
            "switch <ISR9024 Voltaire> lid 6 port 22 | other <MT23108 InfiniHost> lid 4 port 1 |"
                + " ?");
  }

  @Test
  void iblinkinfoGivesStatesAndWhatALinkCouldBe() {
    List<TopologyPort> ports =
        parse(
                """
                Switch: 0x00000000000000a1 leaf1:
                   3  1[  ] ==( 1X 25.78125 Gbps Active/  LinkUp)==>  7  1[  ] "a" (Could be 4X Could be 53.125 Gbps)
                   3  2[ 9] ==( 4X 10.0 Gbps Active/  LinkUp)==>  8  1[  ] "b" ( Could be FDR10 (Found link at QDR but expected speed is FDR10))
                   3  3[  ] ==( 4X 53.125 Gbps Active/  LinkUp)==>  9  1[  ] "c" (Could be 2X )
                   3  4[  ] ==( 4X 53.125 Gbps Initialize/  LinkUp)==>  0  1[  ] "d" ( )
                   3  5[  ] ==( 4X 53.125 Gbps Initialize/  LinkUp)==>      "Port not available"
                   3  6[  ] ==(                Down/Disabled)==>             [  ] "" ( )
                """)
            .nodes()
            .getFirst()
            .ports();

    assertThat(ports)
        .extracting(TopologyPort::enabled)
        .containsExactly(
            new LinkRate(4, Speed.HDR), new LinkRate(4, Speed.FDR10), null, null, null, null);
    assertThat(ports)
        .extracting(TopologyPort::state)
        .containsExactly(
            null, null, null, Port.State.Initializing, Port.State.Initializing, Port.State.Down);
    assertThat(ports.getLast().physicalState()).isEqualTo("Disabled");
  }

  @Test
  void anAdapterWithFourPlanesIsNoSwitch() {
    var text = new StringBuilder();
    String line =
        "0x%016x \"%s\" %d %d[  ] ==( 1X 212.5 Gbps Active/  LinkUp)==>  0x%016x %d %d[  ] \"%s\" ("
            + " )\n";
    for (int plane = 1; plane <= 4; plane++) {
      String chip = "MF0;leaf1:Q3400/U" + plane;
      text.append(line.formatted(0xb0, "gpu1 mlx5_0", 9, plane, 0xa0 + plane, plane, 5, chip));
      text.append(line.formatted(0xa0 + plane, chip, plane, 5, 0xb0, 9, plane, "gpu1 mlx5_0"));
      text.append(
          "0x%016x \"%s\" %d 6[  ] ==(  Down/ Polling)==>  [  ] \"\" ( )\n"
              .formatted(0xa0 + plane, chip, plane));
    }
    var topology = new Topology(parse(text.toString()).nodes());

    assertThat(topology.switches()).hasSize(4);
    assertThat(topology.cables())
        .hasSize(4)
        .allMatch(cable -> cable.near().nodeName().equals("gpu1 mlx5_0"));
    assertThat(CablingChecks.of(topology, _ -> true, Duration.ofMinutes(1))).isEmpty();
  }

  @Test
  void aForeignLineIsQuotedWithItsNumber() {
    assertThatThrownBy(() -> parse(PLAIN.replace("caguid=0xb0", "see attachment")))
        .hasMessageStartingWith(
            "dump, line 15, is not as ibnetdiscover prints it: \"see attachment\"");
    assertThatThrownBy(() -> parse("\nCA 'mlx5_0'\n\tCA type: MT4129\n"))
        .hasMessageContainingAll("line 2", "CA 'mlx5_0'", "iblinkinfo");
    assertThatThrownBy(() -> parse("[".repeat(100_000))).hasMessageContaining("line 1, is longer");
    assertThatThrownBy(() -> parse("")).hasMessageContaining("lists no node");
  }

  @Test
  void aLastLineThatIsCutInItsCommentIsRefused() {
    assertThatThrownBy(() -> parse(PLAIN.substring(0, PLAIN.length() - 2)))
        .hasMessageContaining("line 23, is cut short");
    assertThat(parse(PLAIN.strip())).isEqualTo(parse(PLAIN));
  }

  @Test
  void readingStopsAtTheLimit() {
    var endless =
        new InputStream() {
          @Override
          public int read() {
            return '\n';
          }
        };

    assertThatThrownBy(() -> Dump.read("dump", endless)).hasMessageContaining("more than 64 MiB");
  }

  private static Dump parse(String text) {
    return Dump.parse("dump", text);
  }
}
