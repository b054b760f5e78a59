package io.rdmabench.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.analysis.fabric.Fabric;
import io.rdmabench.analysis.judge.Inspection;
import io.rdmabench.analysis.judge.Reports;
import io.rdmabench.analysis.plan.Plan;
import io.rdmabench.analysis.simulation.MadeUp;
import io.rdmabench.analysis.simulation.Simulation;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.crds.status.Phase;
import io.rdmabench.model.finding.NodeFaults;
import io.rdmabench.model.host.Host;
import io.rdmabench.model.host.Port;
import io.rdmabench.model.protocol.RunCheckpoint;
import io.rdmabench.model.results.Report;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeFaultsTest {
  /**
   * Each word is a node, and each letter a port: A is active, D down, I waits for a subnet manager,
   * S has trained low, and O is on another model of card.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          one cable is out                  | AA AD AA                      | n1
          two cables of five                | AD AA AD AA AA                | n0 n2
          one link is slow                  | AA AA SA                      | n2
          one card of four is gone          | AAAA AAA AAAA                 | n1
          a lone host is cut off            | DD                            | n0
          two hosts differ                  | AA AD                         | ''
          the switch is off                 | D D D D                       | ''
          one leaf is off                   | A A A A A A D D D D           | ''
          a few nodes have a spare cabled   | AA AA AD AD AD                | ''
          a node has other cards            | AA AD AA OO                   | n1
          a node is built with one card     | AAAA AAAA A                   | ''
          no subnet manager, and a spare    | ID                            | ''
          a shared fault beside a lone one  | AD AD AD SA AA                | n3
          a declared port is down           | AD                            | n0
          """)
  void onlyWhatSetsANodeApartIsItsFault(String story, String layout, String faulty) {
    var hosts = new ArrayList<Host>();
    for (String ports : layout.split(" ")) {
      hosts.add(host("n" + hosts.size(), ports));
    }
    String rails = "\nrails: [{match: {device: mlx5_0}}, {match: {device: mlx5_1}}]";
    Plan plan = MadeUp.plan("mode: Inspect" + (story.contains("declared") ? rails : ""));
    Report report =
        Reports.of(
            null,
            Inspection.of(
                plan,
                Fabric.of(plan, hosts, MadeUp.selection(hosts)),
                RunCheckpoint.start(Simulation.START, Duration.ZERO, MadeUp.selection(hosts))),
            List.of(),
            hosts);

    assertThat(report.phase()).as(story).isEqualTo(Phase.Failed);
    Stream<String> nodes =
        NodeFaults.in(report.phase(), report.findings(), hosts).map(Finding::node).distinct();
    assertThat(String.join(" ", nodes.toList())).as(story).isEqualTo(faulty);
  }

  private static Host host(String node, String letters) {
    MadeUp.PortDraft[] ports = MadeUp.cards(letters.length());
    for (int i = 0; i < ports.length; i++) {
      switch (letters.charAt(i)) {
        case 'D' -> ports[i].state = Port.State.Down;
        case 'I' -> ports[i].state = Port.State.Initializing;
        case 'S' -> ports[i].rateGbps = 200;
        case 'O' -> ports[i].model = "2c9:101b";
        default -> {}
      }
    }
    return MadeUp.host(node, ports);
  }
}
