package io.rdmabench.cli.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmabench.analysis.cabling.CablingChecks;
import io.rdmabench.analysis.cabling.PlannedCable;
import io.rdmabench.cli.dump.Dump;
import io.rdmabench.cli.dump.PrintedForm;
import io.rdmabench.cli.dump.RandomSubnet;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.input.InvalidInputException;
import io.rdmabench.model.topology.Topology;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlanFileTest {
  private static final PlannedCable.End LEAF = new PlannedCable.End("leaf1", "", "", "7");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "node,port,peer,peerPort\nleaf1,7,gpu1,1",
        "Peer Port;Port;Peer;Node\r\n1;7;gpu1;leaf1\r\n",
        "Source Device\tSource Port\tSource Rack\tDestination Device\tDestination Port\tCable"
            + " length\n"
            + "leaf1\t7\tA9\tgpu1\t1\t3 m",
        "Hall 2, cabling\n\n"
            + "\"Switch\",\"Port\",\"Host name\",\"Port\",\"Description\"\n"
            + "\"leaf1\",\" 7 \",\"gpu1\",\"1\",\"new, blue\"\n"
            + ",,,,\n",
        "sep=;\n"
            + "A-side;A port;Z-side;Z port\n"
            + "leaf1;7;gpu1;1\n"
            + "leaf1;8;;\n"
            + "A-side;A port;Z-side;Z port",
        "host,port,switch,switch_port\ngpu1,1,leaf1,7",
        "Source,Source Intf,Target,Target Intf,Port speed\nleaf1,7,gpu1,1,NDR",
        "Port,Switch,Port,Host\n7,leaf1,1,gpu1",
        "from,from_port,to,to_port\nleaf1,7,gpu1,1"
      })
  void headersAndSeparatorsMayVary(String text) throws IOException {
    PlannedCable cable = only(text);

    assertThat(List.of(cable.one(), cable.other()))
        .containsExactlyInAnyOrder(LEAF, new PlannedCable.End("gpu1", "", "", "1"));
  }

  @Test
  void anEndMayBeAHostsDeviceOrAGuid() throws IOException {
    assertThat(only("Host,HCA,Switch,Port\ngpu1,mlx5_0,leaf1,7"))
        .isEqualTo(new PlannedCable(2, new PlannedCable.End("gpu1", "mlx5_0", "", ""), LEAF));
    assertThat(only("Port,Switch,HCA,Host\n7,leaf1,mlx5_0,gpu1"))
        .isEqualTo(new PlannedCable(2, LEAF, new PlannedCable.End("gpu1", "mlx5_0", "", "")));
    assertThat(only("Switch,Port,Peer GUID\n\nleaf1,7,0xb0"))
        .isEqualTo(new PlannedCable(3, LEAF, new PlannedCable.End("", "", "0xb0", "")));
  }

  @Test
  void aColumnThatMayHoldTheMissingPortsIsNotSkipped() throws IOException {
    assertThatThrownBy(() -> only("Host,HCA,Switch,Port (physical)\ngpu1,mlx5_0,leaf1,7"))
        .hasMessageContaining("\"Port (physical)\"");
    assertThatThrownBy(() -> only("Host,Host port,Switch,Switch port used\ngpu1,1,leaf1,7"))
        .hasMessageContaining("\"Switch port used\"");
    assertThat(only("Host,Switch,Port,Port speed\ngpu1,leaf1,7,NDR").other()).isEqualTo(LEAF);
  }

  @Test
  void mistakesAreRefusedWithTheirLines() {
    String start = "node,port,peer,peerPort\nleaf1,7,gpu1,1\n";

    assertThatThrownBy(() -> only(start + ",8,gpu2,1")).hasMessageContaining("line 3, has no node");
    assertThatThrownBy(() -> only(start + "leaf1,8,\"gpu2,1\n"))
        .hasMessageContaining("line 3, is not CSV");
    assertThatThrownBy(() -> only("leaf1,7,gpu1,1\n"))
        .hasMessageContainingAll("no header", "node,port,peer,peerPort");
    assertThatThrownBy(() -> only("node,port,peer,peerPort\n"))
        .hasMessageContaining("lists no cable");
  }

  @Test
  void aWrittenPlanHasNoFormulaAndReadsBackWithNoDifference() throws IOException {
    for (int seed = 0; seed < 100; seed++) {
      Topology topology = topology(seed);
      String text = planOf(topology);

      assertThat(text).as("seed " + seed).doesNotContainPattern("(?m)(^\"?|;)[=+@]|\\x1b");
      assertThat(CablingChecks.against(PlanFile.parse("plan", text), topology, null))
          .as("seed " + seed)
          .noneMatch(finding -> finding.reason().startsWith("Cable"))
          .anyMatch(finding -> finding.message().matches("The plan covers (\\d+) of the \\1 .*"));
    }
  }

  @Test
  void aDamagedPlanIsRefusedOrCompared() throws IOException {
    for (int seed = 0; seed < 300; seed++) {
      var random = new Random(seed);
      Topology topology = topology(seed);
      var text = new StringBuilder(planOf(topology));
      random
          .ints(3, 0, text.length())
          .forEach(at -> text.setCharAt(at, "\",;\n1x\0 ".charAt(random.nextInt(8))));
      text.setLength(text.length() - random.nextInt(20));
      try {
        assertThat(CablingChecks.against(PlanFile.parse("plan", text.toString()), topology, null))
            .extracting(Finding::reason)
            .contains("PlanCoverage");
      } catch (InvalidInputException e) {
        assertThat(e).hasMessageFindingMatch("(?i)line \\d|no cable");
      }
    }
  }

  private static Topology topology(int seed) throws IOException {
    byte[] dump = PrintedForm.IBNETDISCOVER.print(new RandomSubnet(seed)).getBytes(UTF_8);
    return new Topology(Dump.read("dump", new ByteArrayInputStream(dump)).nodes());
  }

  private static String planOf(Topology topology) throws IOException {
    var out = new ByteArrayOutputStream();
    PlanFile.write(topology, out);
    return out.toString(UTF_8);
  }

  private static PlannedCable only(String text) throws IOException {
    List<PlannedCable> cables = PlanFile.parse("plan", text);
    assertThat(cables).hasSize(1);
    return cables.getFirst();
  }
}
