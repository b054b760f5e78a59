package io.rdmabench.acceptance.subnet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmabench.acceptance.Command;
import io.rdmabench.crds.status.Finding;
import io.rdmabench.model.results.Report;
import io.rdmabench.model.topology.Topology;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** rdmabench topology on ibsim with opensm. A leaf has hosts on ports 1 to 4, and then uplinks. */
@Tag("programs")
class LiveTopologyTest {
  private static final int GET = 1;

  private final FatTree tree = new FatTree(3, 4, 4);
  @TempDir Path folder;

  @Test
  void aHealthyFabricPassesWithTheCablesThatIbnetdiscoverFinds() throws IOException {
    try (var subnet = managed(tree)) {
      Command.Result live = topology(subnet).run();
      String dump = subnet.tool("host3", "ibnetdiscover").run().ok();
      Report saved =
          Command.rdmabench("topology", "--from", "-", "-o", "json").input(dump).run().report();

      assertThat(live.exitCode()).as(live.out()).isZero();
      assertThat(live.report().findings()).isEmpty();
      assertThat(cables(live.report()))
          .hasSize(28)
          .containsExactlyInAnyOrderElementsOf(cables(saved));
    }
  }

  @Test
  void aNarrowLinkIsNamed() throws IOException {
    try (var subnet = managed(tree.withRate("leaf3", 6, "1xNDR"))) {
      Report report = topology(subnet).run().report();

      assertThat(places(report)).containsExactly("LinkDegraded leaf3[6]");
      assertThat(report.findings().getFirst().message()).contains("1X NDR", "spine2[3]");
    }
  }

  @Test
  void aPulledUplinkIsNamed() throws IOException {
    try (var subnet = managed(tree)) {
      subnet.unlink("leaf2", 7);

      assertThat(places(topology(subnet).run().report())).containsExactly("UplinkMissing leaf2[7]");
    }
  }

  @Test
  void aRisingErrorCounterIsNamed() throws IOException {
    try (var subnet = managed(tree);
        Command.Running run = topology(subnet, "3s").start()) {
      for (int errors = 0; run.process().isAlive(); errors += 10) {
        subnet.setCounter("leaf4", 5, "SymbolErrorCounter", errors);
      }
      Command.Result result = run.finish(Duration.ofSeconds(10));

      assertThat(places(result.report())).containsExactly("CableErrors leaf4[5]");
      assertThat(result.exitCode()).isOne();
    }
  }

  @Test
  void nothingButGetsReachesTheSubnetAndNoCounterIsCleared() throws IOException {
    try (var subnet = managed(tree)) {
      subnet.stopManager();
      subnet.setCounter("leaf1", 5, "SymbolErrorCounter", 3);

      assertThat(subnet.methodsSentBy(() -> topology(subnet).run().ok()))
          .hasSizeGreaterThan(1000)
          .containsOnly(GET);
      String lid =
          String.valueOf(
              topology(subnet).run().report().topology().stream()
                  .filter(node -> node.description().equals("leaf1"))
                  .findFirst()
                  .orElseThrow()
                  .lid());
      assertThat(subnet.tool("host3", "perfquery", lid, "5").run().ok())
          .containsPattern("SymbolErrorCounter:\\.+3\n");
      assertThat(
              subnet.methodsSentBy(
                  () -> subnet.tool("host3", "perfquery", "--Reset_only", lid, "5").run().ok()))
          .as("the methods of a tool that does clear counters")
          .contains(GET + 1);
    }
  }

  @Test
  void withoutASubnetManagerTheCablesAreShownAndTheCauseIsNamed() throws IOException {
    try (var subnet = new SimulatedSubnet(folder, tree.text())) {
      Command.Result result = topology(subnet).run();

      assertThat(result.exitCode()).isNotZero();
      assertThat(cables(result.report())).hasSize(28);
      assertThat(result.report().findings())
          .map(Finding::remedy)
          .anyMatch(remedy -> remedy.contains("start a subnet manager"));
    }
  }

  @Test
  void aSwitchThatAnswersNothingHidesTheSubnet() throws IOException {
    try (var subnet = managed(tree)) {
      subnet.silence("leaf1");

      Command.Result result = topology(subnet).run();

      assertThat(result.exitCode()).isNotZero();
      assertThat(result.report().findings())
          .singleElement()
          .satisfies(finding -> assertThat(finding.remedy()).contains("M_Key"));
    }
  }

  private SimulatedSubnet managed(FatTree fabric) throws IOException {
    return SimulatedSubnet.managedFrom("host1", folder, fabric.text());
  }

  private static Command topology(SimulatedSubnet subnet) {
    return topology(subnet, "10ms");
  }

  private static Command topology(SimulatedSubnet subnet, String interval) {
    return subnet.on("host2", Command.rdmabench("topology", "--interval", interval, "-o", "json"));
  }

  private static List<String> places(Report report) {
    return report.findings().stream()
        .map(each -> "%s %s[%s]".formatted(each.reason(), each.switchName(), each.switchPort()))
        .toList();
  }

  private static List<String> cables(Report report) {
    return new Topology(report.topology())
        .cables()
        .map(cable -> cable.label() + " " + cable.link().label())
        .toList();
  }
}
